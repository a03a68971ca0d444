// What has been said during a visit. The broker keeps none of it.

/** @import { GameEvent } from "./dto.js" */
/** @import { Room } from "./room.js" */

/** @typedef {{id: number, speaker: string, text: string, isOurs: boolean}} Line */

const LINES_KEPT = 100;

export class Chat {
  /** @type {Line[]} */
  lines = [];
  unread = 0;
  #lastId = 0;

  /**
   * @param {Room} room
   * @param {GameEvent} event
   */
  record(room, { userId, data }) {
    const text = String(data?.text ?? "");
    const line = { id: ++this.#lastId, speaker: room.nameOf(userId), text, isOurs: userId === room.me };
    this.lines = [...this.lines, line].slice(-LINES_KEPT);
    return line;
  }
}
