// What a live room and a replay have in common: a state, the people in it, and its game's screen.

import { minutesAndSeconds } from "../text/explain.js";
import { words } from "../text/language.js";
import { gameNamed } from "./installed.js";
import { peopleOf } from "./names.js";

/** @import { Room, Screen } from "../screens/game.js" */
/** @import { GameState } from "./dto.js" */

const COUNTED_GRACE_MS = 10 * 60 * 1000;

let lastKey = 0;

/** A subclass completes the Room of screens/game.js. */
export class RoomView {
  /** A new one comes with each new screen. */
  key = ++lastKey;
  state;
  game;
  /** @type {Screen | null} */
  #screen = null;

  /** @param {GameState} state */
  constructor(state) {
    this.state = state;
    this.game = gameNamed(state.game);
  }

  /** @returns {Screen} */
  get screen() {
    this.#screen ??= this.game.screen(/** @type {Room & this} */ (this));
    return this.#screen;
  }

  get stateAgeMs() {
    return 0;
  }

  get isWaiting() {
    return this.state.gameState === "WAITING_ROOM";
  }

  get isSolo() {
    const { members, formerMembers = [], roomOptions } = this.state;
    const everyone = new Set([...members, ...formerMembers].map(({ userId }) => userId));
    return everyone.size === 1 && !this.isWaiting && !roomOptions.lateJoin;
  }

  /** Whether the game's screen has anything to show. A game that ended in an error has no board. */
  get hasBoard() {
    return !this.isWaiting && this.state.result?.reason !== "game-error";
  }

  /** Start the screen afresh, since what it remembers no longer holds. */
  resetScreen() {
    this.key = ++lastKey;
    this.game = gameNamed(this.state.game);
    this.#screen = null;
  }

  /** @param {string} userId */
  playerOf(userId) {
    return peopleOf(this.state).get(userId) ?? { userId, name: words.room.someone, profileImageUrl: null };
  }

  /** @param {string | null} userId */
  nameOf(userId) {
    return peopleOf(this.state).get(userId ?? "")?.fullName ?? words.room.someone;
  }

  /** @param {string} userId */
  isAway(userId) {
    const { members, result } = this.state;
    return !result && members.some((member) => member.userId === userId && !member.connected);
  }

  /**
   * The time until a dropped seat is removed, once that is near enough to matter.
   * @param {string} userId
   */
  graceLeft(userId) {
    const remainingMs = (this.state.graceRemainingMs?.[userId] ?? Number.NaN) - this.stateAgeMs;
    return !this.state.result && remainingMs <= COUNTED_GRACE_MS && minutesAndSeconds(remainingMs);
  }
}
