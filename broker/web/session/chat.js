// What has been said and announced during a visit. The broker keeps none of it.

import { redraw } from "../ui/redraw.js";

/** @import { GameEvent } from "./dto.js" */
/** @import { Room } from "./room.js" */

/** @typedef {{id: number, speaker: string | null, text: string, isOurs: boolean}} Line */

const LINES_KEPT = 100;

export class Chat {
  /** @type {Line[]} */
  lines = [];
  unread = 0;
  #lastId = 0;

  /**
   * @param {Room} room
   * @param {GameEvent} event
   * @returns {Line | null} null if there is nothing to show
   */
  record(room, event) {
    const isChat = event.name === "chat";
    const text = isChat ? String(event.data?.text ?? "") : room.screen.announced?.(event);
    redraw();
    if (!text) return null;
    const speaker = isChat ? room.nameOf(event.userId) : null;
    const line = { id: ++this.#lastId, speaker, text, isOurs: isChat && event.userId === room.me };
    this.lines = [...this.lines, line].slice(-LINES_KEPT);
    return line;
  }
}
