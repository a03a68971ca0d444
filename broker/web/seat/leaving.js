// Giving up seats, those included that were asked for and may or may not have been given.
//
// The ticket stays saved, marked as `leaving`, so any later connection can finish the job. It stays a
// while longer still, since a request on a connection that was cut can arrive after its cancellation.

import { isSeatGone } from "./entrances.js";
import { discardTicket, savedTickets, saveTicket } from "./tickets.js";

/** @import { Client } from "../turtleship.js" */
/** @import { SavedTicket, Ticket } from "./tickets.js" */

// Longer than the broker keeps a silent connection.
const DOUBT_MS = 45_000;

/** @param {Client} client */
export const leavingTickets = (client) => savedTickets(client).filter(({ leaving }) => leaving);

/** @param {Ticket} ticket */
export const markLeaving = (ticket) => saveTicket({ ...ticket, leaving: true });

/**
 * A request that repeats a cancelled one takes over its token. Whichever arrives first, there is one seat.
 * @param {Client} client
 * @param {Ticket} request
 * @returns {Ticket}
 */
export function withCancelledSeat(client, request) {
  const cancelled = !request.sessionId && leavingTickets(client).find((old) => isRepeatOf(old, request));
  return cancelled ? { ...request, seat: cancelled.seat } : request;
}

/**
 * @param {SavedTicket} old
 * @param {Ticket} request
 */
function isRepeatOf(old, request) {
  /** @param {Ticket} ticket */
  const asked = ({ seat, entry, rematch }) => JSON.stringify([seat?.userId, seat?.name, entry, rematch]);
  // A code names its room. Any other request, made again after its answer, is for a new one.
  const isJoin = old.entry?.verb === "join-session" && !old.rematch;
  return asked(old) === asked(request) && (isJoin || !(old.sessionId || old.leftAt));
}

/**
 * A failure leaves the ticket for the next try.
 * @param {Client} client
 * @param {SavedTicket} ticket
 */
export async function giveUp(client, ticket) {
  const { seat, leftAt = Date.now() } = ticket;
  try {
    const session = await client.resume({
      resumeToken: seat.resumeToken,
      userId: seat.userId,
      takeOver: false,
    });
    if (isWanted(client, session.state.sessionId, seat.userId)) session.close();
    else await session.leave().finally(() => session.close());
  } catch (error) {
    if (!isSeatGone(error)) return;
  }
  if (Date.now() - leftAt > DOUBT_MS) discardTicket(ticket);
  else if (!ticket.leftAt) saveTicket({ ...ticket, leftAt: Date.now() });
}

/**
 * Two tokens can hold one seat, if a rematch was asked for twice.
 * @param {Client} client
 * @param {string} sessionId
 * @param {string} userId
 */
const isWanted = (client, sessionId, userId) =>
  savedTickets(client).some(
    (ticket) => !ticket.leaving && ticket.sessionId === sessionId && ticket.seat.userId === userId,
  );
