// Saved seats: what gets a page back into its room after a reload, or after its tab is gone.

import { isText, storedForBroker } from "../storage.js";

/** @import { Client, RoomOptions } from "../turtleship.js" */

/** @typedef {{userId: string, name: string, resumeToken: string}} Seat */

/**
 * @typedef {object} Entry
 * @property {"create-session" | "join-session" | "quick-match"} verb
 * @property {{entryCode?: string, game?: string, options?: object, roomOptions?: RoomOptions}} fields
 */

/**
 * @typedef {object} Ticket
 * @property {Seat} [seat] a watcher has none
 * @property {Entry} [entry] the request that asks for the seat
 * @property {{from: Ticket, game?: string, options?: object}} [rematch] asks for it in place of `entry`
 * @property {string} [sessionId] known once that request is answered
 * @property {string} [entryCode]
 * @property {string} [game]
 * @property {{bots: number}} [alone] no other person is expected, so the page starts the game
 * @property {boolean} [hadTurn] in the last state received
 * @property {boolean} [displaced] another connection took the seat: never resume unasked
 * @property {boolean} [pausing] the game was kept for later: see pausing.js
 * @property {boolean} [leaving] the player has left or cancelled: see leaving.js
 * @property {number} [leftAt] when the broker first had no such seat
 */

/** @typedef {Ticket & {seat: Seat, savedAt: number}} SavedTicket */

// A ticket goes once the broker says that its seat is gone. This clears those that nobody asks about.
const LIFE_MS = 90 * 24 * 60 * 60 * 1000;

/** @param {any} ticket */
const holdsSeat = (ticket) =>
  [ticket.seat.userId, ticket.seat.name, ticket.seat.resumeToken, ticket.entry.verb].every(isText);

/** This tab's own ticket, which it uses without asking. */
export const tabTicket = storedForBroker(
  "sessionStorage",
  "ticket",
  (value) => value === null || holdsSeat(value),
  /** @type {Ticket | null} */ (null),
);

const saved = storedForBroker(
  "localStorage",
  "spare-tickets",
  (value) => value.every(holdsSeat),
  /** @type {SavedTicket[]} */ ([]),
);

/**
 * With a JWT, the seats of this browser's other users are neither offered nor touched.
 * @param {Client} client
 * @param {Ticket} ticket
 */
export const isOwn = ({ userId }, { seat }) => userId === null || !seat || userId === seat.userId;

/**
 * The tickets of all tabs, newest first.
 * @param {Client} client
 */
export const savedTickets = (client) => saved.read().filter((ticket) => isOwn(client, ticket));

/** @param {Ticket} ticket */
export function saveTicket({ seat, displaced: _, ...ticket }) {
  if (seat) saved.write([{ ...ticket, seat, savedAt: Date.now() }, ...otherTickets({ ...ticket, seat })]);
}

/** @param {Ticket} ticket */
export function discardTicket(ticket) {
  if (ticket.seat) saved.write(otherTickets(ticket));
}

/** @param {Ticket} ticket */
function otherTickets({ seat, sessionId }) {
  /** @param {SavedTicket} other */
  const isSameSeat = (other) =>
    other.seat.resumeToken === seat?.resumeToken ||
    (sessionId && other.sessionId === sessionId && other.seat.userId === seat?.userId);
  return saved.read().filter((other) => !isSameSeat(other) && Date.now() - other.savedAt < LIFE_MS);
}
