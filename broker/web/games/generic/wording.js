// A game's own words, from its description.

import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { phrases } from "../text/phrases.js";

/** @import { Description, Room } from "../../screens/game.js" */
/** @import { GameError, GameEvent } from "../../session/dto.js" */

// These mean the same in every game, and the page has them in both languages.
const GENERAL_ERRORS = [
  "CONNECTION_LOST",
  "GAME_IN_PROGRESS",
  "INSUFFICIENT_PLAYERS",
  "INTERNAL_SERVER_ERROR",
  "NETWORK_TIMEOUT",
  "NOT_CURRENT_TURN",
  "NOT_PRESIDENT",
  "PLAYER_DISCONNECTED",
  "PLAYER_NOT_FOUND",
  "PRESIDENT_LEFT",
  "RATE_LIMIT_EXCEEDED",
  "SESSION_NOT_FOUND",
];

/**
 * `play-card`, `play_card` and `playCard` become "Play card". Other text, such as a card's `10-H`, stays.
 * @param {string} name
 */
function spelledOut(name) {
  if (!/^[a-z][a-z\d]*([-_][a-z\d]+|[A-Z][a-z\d]+)*$/.test(name)) return name;
  const lower = name.replace(/[-_]|(?=[A-Z])/g, " ").toLowerCase();
  return lower[0].toUpperCase() + lower.slice(1);
}

/** Turns a game's verbs, field names, values and seat ids into what a player reads. */
export class Wording {
  #words;
  #room;

  /**
   * @param {Description} description
   * @param {Room} [room] there is none yet while the options are chosen
   */
  constructor(description, room) {
    this.#words = description.words;
    this.#room = room;
  }

  get seats() {
    return this.#room?.state.members.map(({ userId }) => userId) ?? [];
  }

  get hasAnnouncements() {
    const keys = Object.values(this.#words).flatMap(Object.keys);
    return keys.some((key) => key.startsWith("event."));
  }

  /** @param {string} key such as `move.play-card` */
  word(key) {
    return this.#given(key) ?? spelledOut(key.slice(key.indexOf(".") + 1));
  }

  /** @param {string} key of an object: a field's name, a seat or a value */
  label(key) {
    return this.#name(key) ?? this.#given(`field.${key}`) ?? this.word(`value.${key}`);
  }

  /**
   * A value on one line. Text with no word is left as it is, since a player may have written it.
   * @param {unknown} value
   * @returns {string}
   */
  text(value) {
    if (value === null || value === undefined) return "–";
    if (typeof value === "boolean") return value ? phrases().generic.yes : phrases().generic.no;
    if (typeof value === "string") return this.#name(value) ?? this.#given(`value.${value}`) ?? value;
    if (typeof value !== "object") return String(value);
    const parts = Array.isArray(value)
      ? value.map((item) => this.text(item))
      : Object.entries(value).map(([key, item]) => `${this.label(key)}: ${this.text(item)}`);
    return parts.join(", ") || "–";
  }

  /** @param {unknown} value one of a field's choices */
  choice(value) {
    return typeof value === "string" ? (this.#name(value) ?? this.word(`value.${value}`)) : this.text(value);
  }

  /** @param {GameEvent} event */
  announcement({ name, data }) {
    return this.#given(`event.${name}`)?.replace(/\{(\w+)\}/g, (_, field) =>
      this.text(lookUp(data ?? {}, field)),
    );
  }

  /** @param {GameError} error */
  error({ errorType, reason, message }) {
    return this.#given(`refusal.${reason}`) ?? (GENERAL_ERRORS.includes(errorType) ? undefined : message);
  }

  /** @param {string} reason */
  result(reason) {
    const key = `result.${reason}`;
    return lookUp(phrases().ending.reasons, reason) ? this.#given(key) : this.word(key);
  }

  /** @param {string} key */
  #given(key) {
    /** @param {string} tag */
    const wordIn = (tag) => lookUp(lookUp(this.#words, tag) ?? {}, key);
    return wordIn(words.tag) ?? wordIn("en");
  }

  /** @param {string} text perhaps the id of someone who has or had a seat */
  #name(text) {
    const { members = [], formerMembers = [] } = this.#room?.state ?? {};
    return [...members, ...formerMembers].some(({ userId }) => userId === text)
      ? this.#room?.nameOf(text)
      : undefined;
  }
}
