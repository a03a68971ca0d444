// What the home screen can offer: this browser's seats that still exist, and the open rooms.

import { noteRecentGame } from "../replay/recent.js";
import { isSeatGone } from "../seat/entrances.js";
import { discardTicket, savedTickets } from "../seat/tickets.js";
import { redraw } from "../ui/redraw.js";

/** @import { SavedTicket } from "../seat/tickets.js" */
/** @import { Client, GameState, ListedSession } from "../turtleship.js" */

export class Directory {
  /** @type {ListedSession[]} */
  openRooms = [];
  /** @type {Set<string>} the games that were kept for later, and that the broker no longer has */
  lostGames = new Set();
  /** @type {Map<string | undefined, GameState>} by session id */
  #states = new Map();
  /** @type {Client | null} the one with which a refresh is under way */
  #asking = null;

  /** @param {Client} client */
  seats(client) {
    return savedTickets(client).flatMap((ticket) => {
      const state = this.#states.get(ticket.sessionId);
      return state && !ticket.leaving ? [{ ticket, state }] : [];
    });
  }

  /** @param {GameState} state of a room that we are coming from, which is offered even while offline */
  remember(state) {
    this.#states.set(state.sessionId, state);
  }

  /** @param {Client} client */
  async refresh(client) {
    if (this.#asking === client) return;
    this.#asking = client;
    const checks = savedTickets(client).map((ticket) => this.#check(client, ticket));
    const [listing] = await Promise.allSettled([client.list(), ...checks]);
    if (listing.status === "fulfilled") this.openRooms = listing.value;
    if (this.#asking === client) this.#asking = null;
    redraw();
  }

  /**
   * @param {Client} client
   * @param {SavedTicket} ticket
   */
  async #check(client, ticket) {
    const { sessionId, seat, leaving } = ticket;
    if (!sessionId || leaving) return;
    try {
      const session = await client.watch({ sessionId });
      session.close();
      this.remember(session.state);
      const { members, result } = session.state;
      if (result) noteRecentGame(seat, session.state);
      if (!members.some(({ userId }) => userId === seat.userId)) this.#lose(ticket);
    } catch (error) {
      if (isSeatGone(error)) this.#lose(ticket);
    }
  }

  /** @param {SavedTicket} ticket */
  #lose(ticket) {
    if (ticket.alone && ticket.game) this.lostGames.add(ticket.game);
    discardTicket(ticket);
  }
}
