// Entering and leaving a session.

import { TurtleshipError } from "../turtleship.js";
import { redraw } from "../ui/redraw.js";
import { discardTicket, saveTicket } from "./tickets.js";

/** @import { Start } from "../screens/game.js" */
/** @import { Client, Session } from "../turtleship.js" */
/** @import { InstalledGame } from "./installed.js" */
/** @import { Entry, Seat, Ticket } from "./tickets.js" */

const DAY_SECONDS = 24 * 60 * 60;
const DROP_DELAY_SECONDS = 10;

/** @type {(error: unknown, ...codes: string[]) => boolean} */
export const hasCode = (error, ...codes) => error instanceof TurtleshipError && codes.includes(error.code);

/** @param {unknown} error */
export const isSeatGone = (error) =>
  hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND", "INVALID_REQUEST");

/**
 * @param {InstalledGame} game
 * @param {Omit<Start, "label">} start
 * @param {boolean} listed
 * @returns {Ticket}
 */
export function newGame({ description, graceSeconds }, { options, quickMatch, alone, bots = 0 }, listed) {
  const waits = { aloneGraceSeconds: DAY_SECONDS, dropDelaySeconds: DROP_DELAY_SECONDS, graceSeconds };
  const roomOptions = alone ? waits : { ...waits, handover: true, lateJoin: description.lateJoin, listed };
  const fields = { game: description.name, options, roomOptions };
  return {
    entry: { verb: quickMatch ? "quick-match" : "create-session", fields },
    alone: alone ? { bots } : undefined,
  };
}

/**
 * @param {string} entryCode
 * @returns {Ticket}
 */
export const joining = (entryCode) => ({ entry: { verb: "join-session", fields: { entryCode } }, entryCode });

/**
 * @param {Client} client
 * @param {Entry} entry
 * @param {Seat} seat
 */
export async function enter(
  client,
  { verb, fields: { entryCode = "", game = "", ...fields } },
  { name, ...seat },
) {
  if (verb === "create-session") return client.create(name, { ...fields, ...seat, game });
  if (verb === "quick-match") return client.quickMatch(name, { ...fields, ...seat, game });
  try {
    return await client.join(entryCode, name, seat);
  } catch (error) {
    // A signed-in player may have taken their seat on another device.
    const mayBeSeated = hasCode(error, "PLAYER_ALREADY_JOINED", "GAME_IN_PROGRESS", "SESSION_FULL");
    if (!mayBeSeated || client.userId === null) throw error;
    return client.resume({ entryCode }).catch(() => Promise.reject(error));
  }
}

/**
 * The ticket stays saved until the broker has confirmed the leave, so that a later connection can finish this.
 * @param {Client} client
 * @param {Ticket} ticket
 * @param {Session} [session] if this connection holds the seat
 */
export async function giveUp(client, ticket, session) {
  if (!ticket.seat) return;
  saveTicket({ ...ticket, leaving: true });
  try {
    await (session ?? (await client.resume({ resumeToken: ticket.seat.resumeToken }))).leave();
  } catch (error) {
    if (!isSeatGone(error)) return;
  }
  discardTicket(ticket);
  redraw();
}
