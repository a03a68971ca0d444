// What has happened in a game: its announcements, and how the board changed in each step that had none.

import { isText, storedForViewer } from "../../storage.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { readable } from "./board.js";
import { splitBoard } from "./secrets.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { GameEvent, GameState } from "../../session/dto.js" */
/** @import { Wording } from "./wording.js" */

/** @typedef {{path: string[], value: unknown}} Change */
/** @typedef {{event: GameEvent} | {changes: Change[], turnOf?: string}} News */
/** @typedef {News & {key: number}} Entry */

const ENTRIES_KEPT = 50;
const CHANGES_IN_AN_ENTRY = 4;

const saved = storedForViewer(
  "announcements",
  (list) =>
    list.every((/** @type {any} */ { event, changes }) => Array.isArray(changes) || isText(event.name)),
  /** @type {Entry[]} */ ([]),
);

export class GameRecord {
  #room;
  #wording;
  /** @type {Entry[]} newest first */
  #entries;
  /** @type {GameState | undefined} */
  #lastState;
  #wasAnnounced = false;

  /**
   * @param {Room} room
   * @param {Wording} wording
   */
  constructor(room, wording) {
    this.#room = room;
    this.#wording = wording;
    this.#entries = saved.read(room);
  }

  /** @param {GameEvent} event */
  announced(event) {
    this.#wasAnnounced ||= !event.private;
    this.#add({ event });
  }

  /** Note how the board has changed since the last call. */
  followBoard() {
    const [before, state] = [this.#lastState, this.#room.state];
    if (before === state) return;
    if (before && !this.#wasAnnounced) {
      const hidden = [...(before.privateFields ?? []), ...(state.privateFields ?? [])];
      const [old, now] = [before, state].map(({ board }) => splitBoard(board, hidden).open);
      const changes = changesBetween(old, now, []).slice(0, CHANGES_IN_AN_ENTRY);
      const turnOf = state.version === before.version + 1 ? before.currentPlayer?.userId : undefined;
      if (changes.length > 0) this.#add({ changes, turnOf });
    }
    this.#lastState = state;
    this.#wasAnnounced = false;
  }

  /** @param {{isPrivate: boolean, onlyWorded: boolean}} which a game's own screen deals with the unworded */
  items({ isPrivate, onlyWorded }) {
    const wording = this.#wording;
    return this.#entries.flatMap(({ key, ...news }) => {
      if ("changes" in news) return isPrivate || onlyWorded ? [] : h("li", { key }, this.#describe(news));
      const { event } = news;
      if (Boolean(event.private) !== isPrivate) return [];
      const sentence = wording.announcement(event);
      if (sentence !== undefined) return h("li", { key }, sentence);
      const details = (event.data ?? null) !== null && readable(event.data, wording);
      return onlyWorded ? [] : h("li", { key }, h("b", {}, wording.word(`event.${event.name}`)), details);
    });
  }

  /** @param {{changes: Change[], turnOf?: string}} news */
  #describe({ changes, turnOf }) {
    const parts = changes.map(({ path, value }) =>
      [...path.map((key) => this.#wording.label(key)), `→ ${this.#wording.text(value)}`].join(" "),
    );
    return [turnOf && h("small", {}, words.room.turnOf(this.#room.nameOf(turnOf))), parts.join(", ")];
  }

  /** @param {News} news */
  #add(news) {
    const key = (this.#entries[0]?.key ?? 0) + 1;
    this.#entries = [{ key, ...news }, ...this.#entries].slice(0, ENTRIES_KEPT);
    if (!this.#room.isReplay) saved.write(this.#room, this.#entries);
  }
}

/**
 * The values that are new or different, each with the names that lead to it.
 * @param {any} before
 * @param {any} after
 * @param {string[]} path
 * @returns {Change[]}
 */
function changesBetween(before, after, path) {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (after === null || typeof after !== "object") return [{ path, value: after }];
  if (!Array.isArray(after)) {
    return Object.keys(after).flatMap((key) => changesBetween(before?.[key], after[key], [...path, key]));
  }
  // The items of a shorter list have shifted, so their places say nothing.
  if (!Array.isArray(before) || after.length < before.length) return [{ path, value: after }];
  return after.flatMap((item, index) => changesBetween(before[index], item, path));
}
