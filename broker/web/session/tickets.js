// What gets a page back to its table after a reload, or after its tab is gone.

import { isText, stored } from "../storage.js";

/** @typedef {{userId: string, name: string, resumeToken: string}} Seat */

/**
 * @typedef {object} Entry
 * @property {"create-session" | "join-session" | "quick-match"} verb
 * @property {{entryCode?: string, game?: string, options?: object}} fields
 */

/**
 * @typedef {object} Ticket
 * @property {Seat} [seat] a watcher has none
 * @property {Entry} [entry] the request that asks for the seat
 * @property {string} [sessionId] known once that request is answered
 * @property {string} [entryCode]
 * @property {string} [game]
 * @property {string} [rematchOf] the session whose players are to be offered this one
 * @property {boolean} [displaced] another connection took the seat: never resume unasked
 */

/** @typedef {Required<Omit<Ticket, "displaced" | "rematchOf">> & {savedAt: number}} SpareTicket */

const SPARES_KEPT = 3;
const SPARE_LIFE_MS = 6 * 60 * 60 * 1000;

/** @param {any} ticket */
const holdsSeat = (ticket) =>
  [ticket.seat.userId, ticket.seat.name, ticket.seat.resumeToken, ticket.entry.verb].every(isText);

/** This tab's own ticket, which it uses without asking. */
export const tabTicket = stored(
  "sessionStorage",
  "ticket",
  (value) => value === null || holdsSeat(value),
  /** @type {Ticket | null} */ (null),
);

// Every tab sees the spares, so they are only ever offered: two tabs are two players.
const spares = stored(
  "localStorage",
  "spare-tickets",
  (value) => value.every((/** @type {any} */ spare) => holdsSeat(spare) && isText(spare.entryCode)),
  /** @type {SpareTicket[]} */ ([]),
);

export const spareTickets = () => spares.read().filter(({ savedAt }) => Date.now() - savedAt < SPARE_LIFE_MS);

/** @param {Seat} seat */
const sparesOtherThan = (seat) =>
  spareTickets().filter((spare) => spare.seat.resumeToken !== seat.resumeToken);

/** @param {Ticket} ticket */
export function keepTicket(ticket) {
  const { seat, entry, sessionId, entryCode, game } = ticket;
  if (!seat || !entry) return;
  tabTicket.write(ticket);
  if (!sessionId || !entryCode || !game) return;
  const spare = { seat, entry, sessionId, entryCode, game, savedAt: Date.now() };
  spares.write([spare, ...sparesOtherThan(seat)].slice(0, SPARES_KEPT));
}

/** @param {Ticket} ticket */
export function discardSpare({ seat }) {
  if (seat) spares.write(sparesOtherThan(seat));
}
