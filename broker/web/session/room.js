// One session as the page shows it: its state, its game's screen, and news of what happens in it.

import { explainEvent, explainRefusal, minutesAndSeconds } from "../text/explain.js";
import { words } from "../text/language.js";
import { redraw } from "../ui/redraw.js";
import { toast } from "../ui/toasts.js";
import { awaitAnswer, isOverdue } from "../ui/waiting.js";
import { hasCode } from "./entrances.js";
import { gameNamed } from "./installed.js";
import { peopleOf } from "./names.js";

/** @import { Client, GameError, GameState, Session, TurtleshipError } from "../turtleship.js" */

const COUNTED_GRACE_MS = 10 * 60 * 1000;

let lastKey = 0;

/** The Room of screens/game.js, and what the page's own screens need besides. */
export class Room {
  key = ++lastKey;
  isReplay = false;
  /** @type {string | null} */
  seatId = null;
  state;
  session;
  game;
  screen;
  #client;
  #stateTime = Date.now();
  #unanswered = 0;
  #isRefusing = false;
  #wasOffline = false;
  /** The turn moved on while a command was held up, so a refusal of it means that the turn was skipped. */
  #mayHaveMissedTurn = false;

  /**
   * @param {Client} client
   * @param {Session} session
   */
  constructor(client, session) {
    this.#client = client;
    this.session = session;
    this.state = session.state;
    this.game = gameNamed(this.state.game);
    this.screen = this.game.screen(this);
    session.on("state", (state) => this.#stateChanged(state));
  }

  get me() {
    return this.session.resumeToken ? this.session.userId : null;
  }

  get viewer() {
    return `${this.state.sessionId} ${this.session.userId}`;
  }

  get busy() {
    return this.#unanswered > 0;
  }

  get stateAgeMs() {
    return this.state.paused ? 0 : Date.now() - this.#stateTime;
  }

  get isSolo() {
    const { members, formerMembers = [], gameState, roomOptions } = this.state;
    const everyone = new Set([...members, ...formerMembers].map(({ userId }) => userId));
    return everyone.size === 1 && gameState !== "WAITING_ROOM" && !roomOptions.lateJoin;
  }

  /** Whether the game's screen has anything to show. A game that ended in an error has no board. */
  get hasBoard() {
    return this.state.gameState !== "WAITING_ROOM" && this.state.result?.reason !== "game-error";
  }

  /** Whether the others are waiting for us. */
  get hasTurn() {
    const { gameState, currentPlayer } = this.state;
    return gameState === "GAME_PLAYING" && currentPlayer?.userId === this.session.userId;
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

  /**
   * @param {string} verb
   * @param {object} [body]
   */
  async sendAhead(verb, body) {
    try {
      return await awaitAnswer(this.session.sendAhead(verb, body));
    } catch (error) {
      if (!hasCode(error, "INVALID_MOVE")) this.refused(/** @type {TurtleshipError} */ (error));
      return null;
    }
  }

  /**
   * @param {string} verb
   * @param {object} [body]
   */
  async send(verb, body) {
    // Once one is refused, so are the rest until all are answered: the player must see where they are.
    this.#isRefusing = this.#client.status !== "online" || (this.busy && (this.#isRefusing || isOverdue()));
    if (this.#isRefusing) {
      toast(words.link.notSent);
      return false;
    }
    this.#unanswered++;
    try {
      await awaitAnswer(this.session.send(verb, body));
      return true;
    } catch (error) {
      this.refused(/** @type {TurtleshipError} */ (error));
      return false;
    } finally {
      if (--this.#unanswered === 0) this.#mayHaveMissedTurn = false;
      redraw();
    }
  }

  /** @param {TurtleshipError} error */
  refused(error) {
    const { code: errorType, message, reason } = error;
    /** @type {GameError} */
    const refusal = { errorType, message, reason, kind: "refusal", userId: this.me };
    const hasLostSeat = errorType === "PLAYER_NOT_FOUND" && !this.me; // which a notice explains
    if (errorType === "closed" || hasLostSeat) return;
    if (this.#mayHaveMissedTurn) this.missedTurn();
    else if (errorType === "disconnected") toast(words.link.notSent);
    else this.#tell(this.screen.explainError?.(refusal) ?? explainRefusal(error));
  }

  /** @param {GameError} event */
  noticed(event) {
    this.#tell(this.screen.explainError?.(event) ?? explainEvent(event, this));
  }

  wentOffline() {
    this.#wasOffline = true;
  }

  missedTurn() {
    if (this.me && !this.state.result) toast(words.room.missedTurn, { isLasting: true });
  }

  /** @param {GameState} state */
  #stateChanged(state) {
    const [before, hadTurn] = [this.state, this.hasTurn];
    this.state = state;
    this.#stateTime = Date.now();
    if (state.presidentId !== before.presidentId && !state.result) {
      toast(state.isPresident ? words.room.youAreHost : words.room.newHost(this.nameOf(state.presidentId)));
    }
    if (this.#wasOffline && state.currentPlayer?.userId !== before.currentPlayer?.userId) {
      this.#turnMovedUnseen(hadTurn);
    }
    this.#wasOffline = false;
    redraw();
  }

  /** @param {boolean} wasOurs */
  #turnMovedUnseen(wasOurs) {
    if (wasOurs && this.busy) this.#mayHaveMissedTurn = true;
    else if (wasOurs) this.missedTurn();
    else if (this.me && !this.state.result) toast(words.room.wentOn);
  }

  /** @param {string} text */
  #tell(text) {
    if (text) toast(text);
  }
}
