// What has been said during a visit. The broker keeps none of it, so the tab does.

import { isText, storedForViewer } from "../storage.js";

/** @import { GameEvent } from "./dto.js" */
/** @import { Room } from "./room.js" */

/** @typedef {{id: number, speaker: string, text: string, isOurs: boolean}} Line */

const LINES_KEPT = 100;

const saved = storedForViewer(
  "chat",
  (lines) => lines.every((/** @type {Line} */ line) => isText(line.speaker) && isText(line.text)),
  /** @type {Line[]} */ ([]),
);

export class Chat {
  /** @type {Line[]} */
  lines = [];
  unread = 0;

  /**
   * Carry on in the visit's first room, or its next.
   * @param {Room} room
   */
  moveTo(room) {
    if (this.lines.length) saved.write(room, this.lines);
    else this.lines = saved.read(room);
  }

  /**
   * @param {Room} room
   * @param {GameEvent} event
   */
  record(room, { userId, data }) {
    const [id, text] = [(this.lines.at(-1)?.id ?? 0) + 1, String(data?.text ?? "")];
    const line = { id, speaker: room.nameOf(userId), text, isOurs: userId === room.me };
    this.lines = [...this.lines, line].slice(-LINES_KEPT);
    saved.write(room, this.lines);
    return line;
  }
}
