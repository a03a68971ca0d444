// A finished game, played back from the broker's history.

import { hasReason } from "../seat/entrances.js";
import { RoomView } from "../session/room-view.js";
import { redraw } from "../ui/redraw.js";
import { forgetRecentGame } from "./recent.js";

/** @import { Seat } from "../seat/tickets.js" */
/** @import { Client, GameState, HistoryStep, TurtleshipError } from "../turtleship.js" */

// Steps keep their own pace within these bounds, so a toss can land and nobody waits for a slow player.
const SHORTEST_STEP_MS = 250;
const LONGEST_STEP_MS = 1500;

/** The Room of screens/game.js, for a screen that only shows. */
export class ReplayRoom extends RoomView {
  isReplay = true;
  busy = true;
  me;
  seatId;
  viewer;

  /**
   * @param {GameState} state
   * @param {string | null} userId
   */
  constructor(state, userId) {
    super(state);
    this.me = userId;
    this.seatId = userId;
    this.viewer = `replay ${state.sessionId} ${this.key}`;
  }

  send = async () => false;
  sendAhead = async () => null;
}

export class Replay {
  /** @type {HistoryStep[]} */
  steps = [];
  position = 0;
  /** @type {ReplayRoom | null} null until the history is here */
  room = null;
  /** @type {TurtleshipError | null} */
  error = null;
  isPlaying = false;
  #userId;
  #timer = 0;
  #isClosed = false;

  /**
   * @param {Client} client
   * @param {string} sessionId
   * @param {Seat} [seat] without one, it shows what a watcher saw
   */
  constructor(client, sessionId, seat) {
    this.#userId = seat?.userId ?? null;
    this.#load(client, sessionId, seat?.resumeToken);
  }

  get isAtEnd() {
    return this.position === this.steps.length - 1;
  }

  play() {
    if (this.isAtEnd) this.#show(0);
    this.isPlaying = !this.isAtEnd;
    if (this.isPlaying) this.#planNextStep();
  }

  pause() {
    clearTimeout(this.#timer);
    this.isPlaying = false;
  }

  /** @param {number} position */
  seek(position) {
    this.pause();
    if (position !== this.position && this.steps[position]) this.#show(position);
  }

  close() {
    this.pause();
    this.#isClosed = true;
  }

  /**
   * @param {Client} client
   * @param {string} sessionId
   * @param {string} [resumeToken]
   */
  async #load(client, sessionId, resumeToken) {
    try {
      const steps = await client.history({ sessionId, resumeToken });
      if (this.#isClosed) return;
      this.steps = steps.filter(({ state }) => state.gameState !== "WAITING_ROOM");
      this.#show(0);
      this.play();
    } catch (error) {
      this.error = /** @type {TurtleshipError} */ (error);
      if (hasReason(error, "no-history")) forgetRecentGame(sessionId);
    }
    redraw();
  }

  /** @param {number} position */
  #show(position) {
    const { state } = this.steps[position];
    // A screen may animate from one state to the next, but knows nothing of jumps.
    if (this.room && position === this.position + 1) this.room.state = state;
    else this.room = new ReplayRoom(state, this.#userId);
    this.position = position;
  }

  #planNextStep() {
    const gapMs = this.steps[this.position + 1].atMs - this.steps[this.position].atMs;
    const advance = () => {
      this.#show(this.position + 1);
      if (this.isAtEnd) this.pause();
      else this.#planNextStep();
      redraw();
    };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(advance, Math.min(Math.max(gapMs, SHORTEST_STEP_MS), LONGEST_STEP_MS));
  }
}
