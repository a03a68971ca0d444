// One session as the page shows it: its state, its game's screen, and news of what happens in it.

import { hasCode } from "../seat/entrances.js";
import { explainEvent, explainRefusal } from "../text/explain.js";
import { words } from "../text/language.js";
import { redraw } from "../ui/redraw.js";
import { toast } from "../ui/toasts.js";
import { awaitAnswer, isOverdue } from "../ui/waiting.js";
import { gameNamed } from "./installed.js";
import { RoomView } from "./room-view.js";

/** @import { Client, GameError, GameState, Session, TurtleshipError } from "../turtleship.js" */

/** The Room of screens/game.js, and what the page's own screens need besides. */
export class Room extends RoomView {
  isReplay = false;
  session;
  /** Our user id, also once the seat is lost. */
  seatId;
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
   * @param {string | null} seatId
   */
  constructor(client, session, seatId) {
    super(session.state);
    this.#client = client;
    this.session = session;
    this.seatId = seatId;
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

  /** Whether the others are waiting for us. */
  get hasTurn() {
    const { gameState, currentPlayer } = this.state;
    return gameState === "GAME_PLAYING" && currentPlayer?.userId === this.session.userId;
  }

  /** Whether the game has something for this player to do or see now. */
  get needsMe() {
    const { gameState, currentPlayer, isMyTurn, availableMoves = {}, paused } = this.state;
    if (!this.me || !this.hasBoard || this.state.result || paused) return false;
    if (gameState === "LEE_SOON_SIN") return true; // a forfeit is for everyone to see
    return currentPlayer ? isMyTurn : Object.keys(availableMoves).length > 0;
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
    const { sessionId } = this.state;
    /** @type {GameError} */
    const refusal = { errorType, message, reason, kind: "refusal", sessionId, userId: this.me };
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

  /** The games were listed again, and this one may have changed. */
  gamesReloaded() {
    if (this.game !== gameNamed(this.state.game)) this.resetScreen();
    redraw();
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
    // The host has switched games, or the store has gone back.
    if (state.game !== before.game || state.version < before.version) this.resetScreen();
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
