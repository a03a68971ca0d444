// The room's chat, merged from the lines that arrive and those that the broker has stored.

import { words } from "../text/language.js";

/** @import { ChatLine } from "../turtleship.js" */

/**
 * @typedef {object} Line
 * @property {string} id
 * @property {number} atMs
 * @property {string | null} userId
 * @property {string} speaker
 * @property {string} text
 * @property {boolean} isPrivate only some seats got it
 */

const LINES_KEPT = 100;

export class Chat {
  /** @type {Line[]} */
  lines = [];
  unread = 0;

  /**
   * @param {ChatLine[]} received
   * @returns {Line[]} those that are new
   */
  merge(received) {
    const known = new Set(this.lines.map(({ id }) => id));
    const added = received.filter(({ id, name }) => name === "chat" && !known.has(id)).map(lineOf);
    this.lines = [...this.lines, ...added].sort((a, b) => a.atMs - b.atMs).slice(-LINES_KEPT);
    return added;
  }
}

/**
 * @param {ChatLine} line
 * @returns {Line}
 */
const lineOf = ({ id, atMs, userId, userName, data, private: isPrivate }) => ({
  id,
  atMs,
  userId,
  speaker: userName ?? words.room.someone,
  text: String(data?.text ?? ""),
  isPrivate: Boolean(isPrivate),
});
