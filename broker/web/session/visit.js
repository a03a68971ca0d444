// One stay with one group of people, as a player or a watcher: getting in, each rematch, and losing the seat.

import { explainRefusal } from "../text/explain.js";
import { words } from "../text/language.js";
import { redraw } from "../ui/redraw.js";
import { toast } from "../ui/toasts.js";
import { awaitAnswer, pause } from "../ui/waiting.js";
import { Chat } from "./chat.js";
import { enter, hasCode, isSeatGone, joining } from "./entrances.js";
import { newSeat } from "./identity.js";
import { gamesLoaded } from "./installed.js";
import { Room } from "./room.js";
import { discardTicket, saveTicket, tabTicket } from "./tickets.js";

/** @import { Client, Session, TurtleshipError } from "../turtleship.js" */
/** @import { Line } from "./chat.js" */
/** @import { Ticket } from "./tickets.js" */

/**
 * @typedef {object} VisitObserver
 * @property {(room: Room) => void} arrived
 * @property {(line: Line) => void} heard
 * @property {(error: TurtleshipError) => void} turnedAway the visit is over
 */

export class Visit {
  /** @type {Room | null} null until we are in */
  room = null;
  chat = new Chat();
  ticket;
  /** Whether we are on our way into a session. */
  isMoving = false;
  #client;
  #observer;
  #isOver = false;
  #isPreparing = false;

  /**
   * @param {Client} client
   * @param {Ticket} ticket
   * @param {VisitObserver} observer
   */
  constructor(client, ticket, observer) {
    this.#client = client;
    this.#observer = observer;
    this.ticket = ticket;
    this.#arrive();
  }

  /** Why the seat that we came with is not ours to play: "displaced", "kicked", "timed-out" or "left". */
  get seatLoss() {
    const { room, ticket } = this;
    if (!room || !ticket.seat || (room.me && !room.state.result)) return null;
    if (ticket.displaced) return "displaced";
    const former = room.state.formerMembers?.find(({ userId }) => userId === ticket.seat?.userId);
    return former?.reason ?? null;
  }

  /**
   * Carry on with another ticket. The room stays on screen until the next is there.
   * @param {Ticket} ticket
   */
  async switchTo(ticket) {
    if (this.isMoving) return;
    this.ticket = ticket;
    await this.#arrive();
  }

  /** Take the seat back from the connection that displaced this one. */
  reclaim() {
    this.switchTo({ ...this.ticket, displaced: false, hadTurn: false });
  }

  /** @param {string} entryCode of a session in which we have no seat, or have lost it */
  joinAgain(entryCode) {
    const { seat } = this.ticket;
    if (seat) this.switchTo({ ...joining(entryCode), seat: newSeat(seat.name, seat.userId) });
  }

  /** End the game if it is still on, and take a seat in the next. */
  async playAgain() {
    const { room, ticket } = this;
    if (!room || this.isMoving) return;
    if (!room.me) return this.joinAgain(room.state.rematch?.entryCode ?? "");
    this.isMoving = true;
    try {
      if (!room.state.result) await awaitAnswer(room.session.send("delete"));
      const session = await awaitAnswer(room.session.rematch());
      discardTicket(ticket);
      this.ticket = { ...ticket, alone: room.isSolo ? { bots: 0 } : ticket.alone, hadTurn: false };
      this.#settle(session);
    } catch (error) {
      this.isMoving = false;
      this.#rematchRefused(room, /** @type {TurtleshipError} */ (error));
    }
  }

  end() {
    this.#isOver = true;
    tabTicket.write(null);
  }

  async #arrive() {
    this.isMoving = true;
    this.#save();
    try {
      this.#settle(await awaitAnswer(gamesLoaded.then(() => this.#open())));
    } catch (error) {
      if (!this.#isOver && !this.#client.error) this.#arrivalRefused(/** @type {TurtleshipError} */ (error));
    }
  }

  async #open() {
    const { seat, entry, sessionId, entryCode = "", displaced } = this.ticket;
    if (!sessionId)
      return seat && entry ? enter(this.#client, entry, seat) : this.#client.watch({ entryCode });
    try {
      if (seat && !displaced)
        return await this.#client.resume({ resumeToken: seat.resumeToken, userId: seat.userId });
    } catch (error) {
      if (!isSeatGone(error)) throw error;
    }
    // Without the seat, the room can still show what became of it.
    return this.#client.watch({ sessionId });
  }

  /** @param {TurtleshipError} error */
  async #arrivalRefused(error) {
    if (this.ticket.sessionId && !isSeatGone(error)) {
      // A broker's passing trouble must not cost a seat that we hold.
      toast(explainRefusal(error));
      await pause();
      if (!this.#isOver) this.#arrive();
    } else {
      discardTicket(this.ticket);
      this.#observer.turnedAway(error);
    }
  }

  /**
   * @param {Room} room
   * @param {TurtleshipError} error
   */
  #rematchRefused(room, error) {
    const { rematch } = room.state;
    if (this.#isOver) return;
    if (rematch && hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND")) {
      this.joinAgain(rematch.entryCode);
    } else if (hasCode(error, "SESSION_NOT_FOUND")) {
      this.#startAfresh(room);
    } else if (rematch && hasCode(error, "GAME_IN_PROGRESS", "SESSION_FULL", "WRONG_GAME_STATE")) {
      toast(words.result.missedRematch, { isLasting: true });
      discardTicket(this.ticket);
      this.switchTo({ sessionId: rematch.sessionId });
    } else {
      room.refused(error);
    }
  }

  /** @param {Room} room which ended so long ago that the broker has forgotten it */
  async #startAfresh({ state: { game, roomOptions, members }, isSolo }) {
    const { seat, entry, alone } = this.ticket;
    if (!seat) return;
    await this.switchTo({
      seat: newSeat(seat.name, seat.userId),
      entry: { verb: "create-session", fields: { game, roomOptions, options: entry?.fields.options } },
      alone: isSolo ? { bots: 0 } : alone,
    });
    if (this.#isOver || this.ticket.alone) return;
    // The broker can no longer bring the others along.
    if (members.filter(({ bot }) => !bot).length > 1) toast(words.result.newRoom, { isLasting: true });
    for (const { bot } of members) if (bot) this.room?.send("add-bot");
  }

  /** @param {Session} session */
  #settle(session) {
    if (this.#isOver) return session.close();
    this.room?.session.close();
    const room = new Room(this.#client, session);
    const { sessionId, entryCode, game, currentPlayer } = session.state;
    const { seat, hadTurn, displaced } = this.ticket;
    this.room = room;
    room.seatId = seat?.userId ?? null;
    this.chat.moveTo(room);
    this.isMoving = false;
    this.ticket = { ...this.ticket, sessionId, entryCode, game };
    if (seat && session.resumeToken) {
      const { name } = room.playerOf(seat.userId);
      this.ticket.seat = { userId: seat.userId, name, resumeToken: session.resumeToken };
    }
    if (hadTurn && currentPlayer?.userId !== room.me) room.missedTurn();
    this.#save();
    if (!room.me && !displaced) discardTicket(this.ticket);

    session.on("state", () => this.#isOver || this.#stateChanged(room));
    session.on("unseated", (error) => this.#isOver || this.#unseated(error));
    session.on("gone", (error) => this.#isOver || this.#arrivalRefused(error));
    session.on("notice", (event) => this.#isOver || room.noticed(event));
    session.on("event", (event) => {
      if (this.#isOver) return;
      if (event.name === "chat") this.#observer.heard(this.chat.record(room, event));
      else room.screen.announced?.(event);
      redraw();
    });
    this.#stateChanged(room);
    this.#observer.arrived(room);
    redraw();
  }

  /** @param {Room} room */
  #stateChanged(room) {
    const { state } = room;
    const { seat, alone, hadTurn } = this.ticket;
    if (room.me && room.hasTurn !== Boolean(hadTurn)) {
      this.ticket = { ...this.ticket, hadTurn: room.hasTurn };
      this.#save();
    }
    if (!seat && state.rematch) this.switchTo({ sessionId: state.rematch.sessionId });
    if (alone && room.me && state.gameState === "WAITING_ROOM") {
      if (state.members.length <= alone.bots) this.#prepare(room, "add-bot");
      else if (!room.game.description.startsByItself) this.#prepare(room, "start-game");
    }
  }

  /**
   * A step towards a game that needs no waiting room. If it is refused, the waiting room is shown after all.
   * @param {Room} room
   * @param {string} verb
   */
  async #prepare(room, verb) {
    if (this.#isPreparing) return;
    this.#isPreparing = true;
    try {
      await awaitAnswer(room.session.send(verb));
    } catch {
      this.ticket = { ...this.ticket, alone: undefined };
    }
    this.#isPreparing = false;
    if (!this.#isOver) this.#stateChanged(room);
  }

  /** @param {TurtleshipError} error */
  #unseated({ code, reason }) {
    const displaced = code === "CONNECTION_LOST" && reason !== "kicked";
    this.ticket = { ...this.ticket, displaced };
    tabTicket.write(this.ticket);
    if (!displaced) discardTicket(this.ticket);
    redraw();
  }

  #save() {
    tabTicket.write(this.ticket.seat ? this.ticket : null);
    if (!this.ticket.displaced) saveTicket(this.ticket);
  }
}
