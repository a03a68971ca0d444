// The page's seat and its connection, as one state machine. It needs no document.
//
//   phase      enter(ticket)   goHome()              leave()               the broker
//   home       → entering
//   entering   → entering      → home, cancelled     → home, cancelled     → inside, or home if it refuses
//   inside     → entering      → home, seat kept     → home, seat left     → home if the session is gone
//
// Three rules give a person one seat, however their taps and the network cross:
// 1. One job talks to the broker at a time. A tap that overtakes a job ends it, by replacing the connection.
// 2. A ticket is saved before its request is sent, and stays saved until its seat is surely gone.
// 3. Seats that were left or cancelled are given up before another is asked for.

import { redraw } from "../ui/redraw.js";
import { awaitAnswer } from "../ui/waiting.js";
import { enter, hasCode, hasReason, isSeatGone } from "./entrances.js";
import { newClientId, newSeat, newUserId } from "./identity.js";
import { giveUp, leavingTickets, markLeaving, withCancelledSeat } from "./leaving.js";
import { pauseKeptGames } from "./pausing.js";
import { discardTicket, isOwn, saveTicket, tabTicket } from "./tickets.js";

/** @import { Client, Session, TurtleshipError } from "../turtleship.js" */
/** @import { Ticket } from "./tickets.js" */

/**
 * @typedef {object} SeatObserver
 * @property {Promise<unknown>} ready no session is entered before this
 * @property {(session: Session) => void} arrived
 * @property {(error: TurtleshipError, ticket: Ticket) => void} turnedAway we are at home again
 * @property {(error: TurtleshipError) => void} delayed we are still entering, and will try again
 */

const RETRY_MS = 1500;
const SOONEST_CHECK_MS = 1000;
const LATEST_CHECK_MS = 60_000;

export class SeatMachine {
  /** @type {"home" | "entering" | "inside"} */
  phase = "home";
  /** @type {Ticket | null} null at home */
  ticket = null;
  /** @type {Session | null} while inside */
  session = null;
  client;
  #connect;
  #observer;
  #hasJob = false;
  #nextJob = 0;

  /**
   * Begin with `enter` or `goHome`.
   * @param {() => Client} connect
   * @param {SeatObserver} observer
   */
  constructor(connect, observer) {
    this.#connect = connect;
    this.#observer = observer;
    this.client = connect();
  }

  /**
   * @param {Ticket} ticket
   * @param {boolean} takeOver false unless the player has asked for this seat just now
   */
  enter(ticket, takeOver = true) {
    this.#letGo();
    this.phase = "entering";
    this.#keep({ ...withCancelledSeat(this.client, ticket), pausing: false });
    this.#startJob(() => this.#enter(takeOver));
  }

  goHome() {
    this.#letGo();
    this.#startJob(() => this.#tidyUp());
  }

  leave() {
    // The leave tells the others, so the connection can stay.
    if (this.ticket && !this.ticket.displaced) markLeaving(this.ticket);
    this.session?.close();
    this.session = null;
    this.goHome();
  }

  /** Take the seat back from the connection that displaced this one. */
  reclaim() {
    if (!this.ticket?.displaced) return;
    // A duplicated tab has our id and a later connection, so the broker would take ours for a dead one.
    newClientId();
    this.client.close();
    this.enter({ ...this.ticket, displaced: false, hadTurn: false });
  }

  /** Carry on over a new connection, as after a sign-in. Another user's ticket stays saved for them. */
  reconnect() {
    const { ticket } = this;
    this.client.close();
    this.#letGo();
    if (ticket && isOwn(this.client, ticket)) this.enter(ticket, false);
    else this.goHome();
  }

  /** @param {Partial<Ticket>} notes to keep with the present ticket */
  note(notes) {
    if (this.ticket) this.#keep({ ...this.ticket, ...notes });
  }

  /** From any phase to home, with no job running and no live seat on the connection. */
  #letGo() {
    const { ticket, session } = this;
    if (ticket && !ticket.sessionId) markLeaving(ticket);
    // The others must see that we have gone, and only the end of a connection tells them.
    if (this.#hasJob || (session?.resumeToken && !session.state.result)) this.client.close();
    session?.close();
    if (this.client.status === "closed") this.client = this.#connect();
    clearTimeout(this.#nextJob);
    this.#hasJob = false;
    this.phase = "home";
    this.ticket = null;
    this.session = null;
    tabTicket.write(null);
  }

  /** @param {() => Promise<(() => void) | undefined>} job resolves to what follows, if nothing overtakes it */
  async #startJob(job) {
    const { client } = this;
    this.#hasJob = true;
    const conclude = await awaitAnswer(job());
    if (client.status === "closed") return;
    this.#hasJob = false;
    this.#planNextCheck();
    conclude?.();
    redraw();
  }

  /** @param {boolean} takeOver */
  async #enter(takeOver) {
    const { client } = this;
    const ticket = /** @type {Ticket} */ (this.ticket);
    await this.#observer.ready;
    for (const left of leavingTickets(client)) if (!left.leftAt) await giveUp(client, left);
    try {
      const session = await enter(client, ticket, takeOver).catch(async (error) => {
        if (!hasCode(error, "PLAYER_ALREADY_JOINED")) throw error;
        await this.#giveUpAll(client); // a cancelled request may have arrived meanwhile
        return enter(client, ticket, takeOver);
      });
      return () => this.#arrived(ticket, session);
    } catch (error) {
      return () => this.#refused(ticket, /** @type {TurtleshipError} */ (error), takeOver);
    }
  }

  /** @returns {Promise<undefined>} */
  async #tidyUp() {
    const { client } = this;
    await this.#giveUpAll(client);
    await pauseKeptGames(client);
  }

  /** @returns {Promise<undefined>} */
  async #giveUpAll(client = this.client) {
    for (const ticket of leavingTickets(client)) await giveUp(client, ticket);
  }

  /** Each wait for a cancelled request's late arrival is as long as all the waits before it. */
  #planNextCheck() {
    const ages = leavingTickets(this.client).map(({ savedAt }) => Date.now() - savedAt);
    if (!ages.length) return;
    const waitMs = Math.max(SOONEST_CHECK_MS, Math.min(...ages, LATEST_CHECK_MS));
    this.#nextJob = setTimeout(() => this.#startJob(() => this.#giveUpAll()), waitMs);
  }

  /**
   * @param {Ticket} ticket
   * @param {Session} session
   */
  #arrived(ticket, session) {
    const { sessionId, entryCode, game, members } = session.state;
    const { resumeToken } = session;
    const member = members.find(({ userId }) => userId === ticket.seat?.userId);
    const seat =
      member && resumeToken ? { userId: member.userId, name: member.name, resumeToken } : ticket.seat;
    if (ticket.rematch) discardTicket(ticket.rematch.from);
    if (seat?.resumeToken !== ticket.seat?.resumeToken) discardTicket(ticket); // it was resumed by code
    this.phase = "inside";
    this.session = session;
    this.#keep({ ...ticket, seat, sessionId, entryCode, game });
    session.on("unseated", (error) => this.#unseated(error));
    session.on("gone", (error) => this.#turnAway(error));
    this.#observer.arrived(session);
  }

  /**
   * @param {Ticket} ticket
   * @param {TurtleshipError} error
   * @param {boolean} takeOver
   */
  #refused(ticket, error, takeOver) {
    const { seat, sessionId } = ticket;
    if (sessionId && hasReason(error, "replaced")) {
      this.enter({ ...ticket, displaced: true });
    } else if (sessionId && !isSeatGone(error)) {
      // A broker's passing trouble must not cost a seat that we hold.
      clearTimeout(this.#nextJob);
      this.#nextJob = setTimeout(() => this.enter(ticket, takeOver), RETRY_MS);
      this.#observer.delayed(error);
    } else if (seat && hasCode(error, "PLAYER_ALREADY_JOINED") && this.#isIdTakenByAnother(ticket)) {
      this.enter({ ...ticket, seat: newSeat(seat.name, newUserId(seat.name)) });
    } else {
      this.#turnAway(error);
    }
  }

  /** @param {Ticket} ticket whose id has a seat. Anyone who has seen an id can join with it. */
  #isIdTakenByAnother({ rematch, entryCode }) {
    const mayBeOurs = leavingTickets(this.client).some(
      (left) => left.entryCode === entryCode && !left.leftAt,
    );
    return !rematch && !mayBeOurs && this.client.userId === null;
  }

  /** @param {TurtleshipError} error */
  #unseated(error) {
    if (hasReason(error, "kicked")) return this.#turnAway(error);
    this.note({ displaced: error.code === "CONNECTION_LOST" || hasReason(error, "replaced") });
    redraw();
  }

  /** @param {TurtleshipError} error */
  #turnAway(error) {
    const ticket = /** @type {Ticket} */ (this.ticket);
    if (ticket.sessionId) discardTicket(ticket);
    this.goHome();
    this.#observer.turnedAway(error, ticket);
    redraw();
  }

  /** @param {Ticket} ticket */
  #keep(ticket) {
    this.ticket = ticket;
    tabTicket.write(ticket.seat ? ticket : null);
    if (ticket.displaced) return; // the tab that has the seat keeps its ticket up to date
    if (this.session && !this.session.resumeToken) discardTicket(ticket);
    else saveTicket(ticket);
  }
}
