// One stay with one group of people, as a player or a watcher, from game to game.

import { noteRecentGame } from "../replay/recent.js";
import { hasCode, hasReason, joining, nextGame, roomOptionsFor } from "../seat/entrances.js";
import { newSeat } from "../seat/identity.js";
import { explainRefusal } from "../text/explain.js";
import { words } from "../text/language.js";
import { redraw } from "../ui/redraw.js";
import { toast } from "../ui/toasts.js";
import { awaitAnswer } from "../ui/waiting.js";
import { Chat } from "./chat.js";
import { Room } from "./room.js";

/** @import { SeatMachine } from "../seat/machine.js" */
/** @import { Ticket } from "../seat/tickets.js" */
/** @import { ChatLine, GameEvent, Session, TurtleshipError } from "../turtleship.js" */
/** @import { Line } from "./chat.js" */

export class Visit {
  /** It stays on screen until the next is there. */
  room;
  chat = new Chat();
  #machine;
  #heard;
  #isEndingGame = false;
  #isPreparing = false;
  /** Whether the chat has been fetched for this session and connection. */
  #hasChat = false;
  #isFirstFetch = true;

  /**
   * @param {SeatMachine} machine
   * @param {Session} session
   * @param {(line: Line) => void} heard someone else has said something
   */
  constructor(machine, session, heard) {
    this.#machine = machine;
    this.#heard = heard;
    this.room = this.moveTo(session);
  }

  get ticket() {
    return this.#machine.ticket ?? {};
  }

  /** Whether we are on our way into another session. */
  get isMoving() {
    return this.#machine.phase === "entering" || this.#isEndingGame;
  }

  /** Whether we wait for a stranger, whom the broker will find. */
  get isMatching() {
    const { entry, rematch } = this.ticket;
    return entry?.verb === "quick-match" && !rematch && this.room.isWaiting && Boolean(this.room.me);
  }

  /** Whether this is a room of friends, which goes on after its game. */
  get isParty() {
    const { alone, entry } = this.ticket;
    const { keepSeconds, handover } = this.room.state.roomOptions;
    return Boolean(keepSeconds && !alone && entry?.verb !== "quick-match" && (handover || !this.room.isSolo));
  }

  /** Why the seat that we came with is not ours to play: "displaced", "timed-out", "left" or "gone". */
  get seatLoss() {
    const { room, ticket } = this;
    if (!ticket.seat || this.isMoving || (room.me && !room.state.result)) return null;
    if (ticket.displaced) return "displaced";
    const former = room.state.formerMembers?.find(({ userId }) => userId === ticket.seat?.userId);
    return former?.reason ?? (room.me ? null : "gone");
  }

  /** The code that leads to a seat from here: a finished game's own is free again, unless the room is kept. */
  get openCode() {
    const { entryCode, result, rematch, roomOptions } = this.room.state;
    return !result || roomOptions.keepSeconds ? entryCode : rematch?.entryCode;
  }

  /** @param {Session} session */
  moveTo(session) {
    const { seat, hadTurn, rematch } = this.ticket;
    const room = new Room(this.#machine.client, session, seat?.userId ?? null);
    this.room = room;
    this.#hasChat = false;
    if (hadTurn && session.state.currentPlayer?.userId !== room.me) room.missedTurn();
    if (rematch?.game) this.#suitRoomToGame(rematch);
    session.on("state", () => this.#stateChanged(room));
    session.on("notice", (event) => room.noticed(event));
    session.on("event", (event) => this.#announced(room, event));
    this.#stateChanged(room);
    return room;
  }

  wentOffline() {
    this.room.wentOffline();
    this.#hasChat = false;
  }

  /** Stop the clock of a game alone. The page goes home without waiting for the answer. */
  putAway() {
    const { me, isSolo, state, session } = this.room;
    if (!me || !isSolo || state.result) return;
    this.#machine.note({ pausing: true });
    session.send("pause").catch(() => {});
  }

  /** Take a new seat, in place of one that was lost. */
  joinAgain(entryCode = this.openCode) {
    const { seat } = this.ticket;
    if (seat && entryCode)
      this.#machine.enter({ ...joining(entryCode), seat: newSeat(seat.name, seat.userId) });
  }

  /**
   * End the game if it is still on, and take a seat in the next.
   * @param {{game?: string, options?: object}} [choices] the host's
   */
  async playAgain(choices) {
    const { room } = this;
    if (this.isMoving) return;
    if (!room.me) return this.joinAgain();
    if (!room.state.result) {
      this.#isEndingGame = true;
      await room.send("delete");
      this.#isEndingGame = false;
    }
    const { seat, alone, ...ticket } = this.ticket;
    if (!seat || !room.state.result || this.#machine.session !== room.session) return;
    const isSolo = room.isSolo && !this.isParty;
    this.#machine.enter(nextGame({ ...ticket, seat, alone: isSolo ? { bots: 0 } : alone }, choices));
  }

  /**
   * @param {TurtleshipError} error
   * @param {Ticket} from the finished session's
   * @returns {boolean} whether there is a way to stay with these people
   */
  rematchRefused(error, from) {
    const { rematch } = this.room.state;
    const isTooLate =
      hasCode(error, "GAME_IN_PROGRESS", "SESSION_FULL") && !hasReason(error, "too-many-players");
    if (hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND")) {
      if (!rematch || !from.seat || hasReason(error, "kicked")) return false;
      this.#machine.enter({ ...joining(rematch.entryCode), seat: newSeat(from.seat.name, from.seat.userId) });
    } else if (rematch && isTooLate) {
      toast(words.result.missedRematch, { isLasting: true });
      this.#machine.enter({ sessionId: rematch.sessionId });
    } else {
      toast(explainRefusal(error));
      this.#machine.enter(from);
    }
    return true;
  }

  /** @param {NonNullable<Ticket["rematch"]>} rematch in which the host chose another game */
  #suitRoomToGame({ from }) {
    this.#machine.note({ rematch: { from } }); // so that it is done once
    this.room.send("set-options", { roomOptions: roomOptionsFor(this.room.game) });
  }

  /** @param {Room} room */
  #stateChanged(room) {
    const { state } = room;
    const { seat, alone, hadTurn } = this.ticket;
    if (room.me && room.hasTurn !== Boolean(hadTurn)) this.#machine.note({ hadTurn: room.hasTurn });
    if (seat && !room.isWaiting) noteRecentGame(seat, state);
    if (!seat && state.rematch) return this.#machine.enter({ sessionId: state.rematch.sessionId });
    if (!this.#hasChat && (room.me || state.roomOptions.publicChat)) this.#fetchChat(room);
    if (!room.me) return;
    if (state.paused && room.isSolo) this.#prepare(room, "unpause");
    if (alone && room.isWaiting) {
      if (state.members.length <= alone.bots) this.#prepare(room, "add-bot");
      else if (!room.game.description.startsByItself) this.#prepare(room, "start-game");
    }
  }

  /**
   * A step that someone who plays alone should not have to ask for. If it is refused, they are shown the room.
   * @param {Room} room
   * @param {string} verb
   */
  async #prepare(room, verb) {
    if (this.#isPreparing) return;
    this.#isPreparing = true;
    const isDone = await awaitAnswer(room.session.send(verb)).catch(() => false);
    this.#isPreparing = false;
    if (this.#machine.session !== room.session) return;
    if (isDone) this.#stateChanged(room);
    else this.#machine.note({ alone: undefined });
  }

  /** @param {Room} room */
  async #fetchChat(room) {
    this.#hasChat = true;
    if (this.ticket.alone) return;
    try {
      const missed = this.chat.merge(await room.session.chat());
      if (!this.#isFirstFetch) this.#tell(missed);
      this.#isFirstFetch = false;
      redraw();
    } catch {
      if (room === this.room) this.#hasChat = false; // the next state tries again
    }
  }

  /**
   * @param {Room} room
   * @param {GameEvent} event
   */
  #announced(room, event) {
    if (event.name === "chat") this.#tell(this.chat.merge([/** @type {ChatLine} */ (event)]));
    else room.screen.announced?.(event);
    redraw();
  }

  /** @param {Line[]} lines */
  #tell(lines) {
    for (const line of lines) if (line.userId !== this.room.me) this.#heard(line);
  }
}
