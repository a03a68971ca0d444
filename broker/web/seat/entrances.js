// The requests that get a ticket its session.

import { TurtleshipError } from "../turtleship.js";
import { newSeat } from "./identity.js";

/** @import { Start } from "../screens/game.js" */
/** @import { InstalledGame } from "../session/installed.js" */
/** @import { Client, Session } from "../turtleship.js" */
/** @import { Entry, Seat, Ticket } from "./tickets.js" */

const DAY_SECONDS = 24 * 60 * 60;
const SOLO_KEEP_SECONDS = 30 * DAY_SECONDS;
const MATCH_KEEP_SECONDS = 60 * 60; // for the score between two strangers
const DROP_DELAY_SECONDS = 10;

/** @type {(error: unknown, ...codes: string[]) => boolean} */
export const hasCode = (error, ...codes) => error instanceof TurtleshipError && codes.includes(error.code);

/** @type {(error: unknown, reason: string) => boolean} */
export const hasReason = (error, reason) => error instanceof TurtleshipError && error.reason === reason;

/** @param {unknown} error */
export const isSeatGone = (error) =>
  hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND", "INVALID_REQUEST");

/**
 * The room options that depend on the game, and so change when a party switches.
 * @param {InstalledGame} game
 */
export const roomOptionsFor = ({ description, graceSeconds }) => ({
  graceSeconds: graceSeconds ?? null,
  lateJoin: description.lateJoin,
});

/**
 * @param {InstalledGame} game
 * @param {Omit<Start, "label">} start
 * @param {boolean} listed
 * @returns {Ticket}
 */
export function newGame(game, { options, quickMatch, alone, bots = 0 }, listed) {
  const common = { dropDelaySeconds: DROP_DELAY_SECONDS };
  const solo = { ...common, keepSeconds: SOLO_KEEP_SECONDS };
  const strangers = { ...common, ...roomOptionsFor(game), handover: true, keepSeconds: MATCH_KEEP_SECONDS };
  const friends = { ...strangers, keepSeconds: DAY_SECONDS, listed };
  const roomOptions = alone ? solo : quickMatch ? strangers : friends;
  const fields = { game: game.description.name, options, roomOptions };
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
 * @param {Ticket & {seat: Seat}} ticket of a finished session
 * @param {{game?: string, options?: object}} choices
 * @returns {Ticket}
 */
export function nextGame({ rematch: _, ...from }, choices = {}) {
  const { seat, entry, entryCode, alone } = from;
  return { seat: newSeat(seat.name, seat.userId), entry, entryCode, alone, rematch: { from, ...choices } };
}

/**
 * Every request here can be repeated: the ticket's token makes a second try resume the seat of the first.
 * @param {Client} client
 * @param {Ticket} ticket
 * @param {boolean} takeOver whether to take a seat that another device is playing
 * @returns {Promise<Session>}
 */
export function enter(client, ticket, takeOver) {
  const { seat, entry, rematch, sessionId, entryCode = "", displaced } = ticket;
  if (!seat || !entry || displaced) return client.watch(sessionId ? { sessionId } : { entryCode });
  if (sessionId) return returnTo(client, sessionId, seat, takeOver);
  return rematch ? playAgain(client, rematch, seat) : takeSeat(client, entry, seat);
}

/**
 * @param {Client} client
 * @param {string} sessionId
 * @param {Seat} seat
 * @param {boolean} takeOver
 */
async function returnTo(client, sessionId, { resumeToken, userId }, takeOver) {
  try {
    return await client.resume({ resumeToken, userId, takeOver });
  } catch (error) {
    if (!isSeatGone(error) || hasReason(error, "kicked") || hasReason(error, "replaced")) throw error;
  }
  // Without the seat, the room can still show what became of it.
  const watched = await client.watch({ sessionId });
  const { members, entryCode, result } = watched.state;
  // A seat keeps few tokens, so other devices can wear ours out. A signed-in player needs none.
  if (result || !members.some((member) => member.userId === client.userId)) return watched;
  watched.close();
  return client.resume({ entryCode, takeOver });
}

/**
 * @param {Client} client
 * @param {NonNullable<Ticket["rematch"]>} rematch
 * @param {Seat} seat
 */
async function playAgain(client, { from, ...choices }, { resumeToken, userId }) {
  const finished = await client.resume({ resumeToken: from.seat?.resumeToken ?? "", userId });
  try {
    return await finished.rematch({ ...choices, resumeToken });
  } finally {
    finished.close();
  }
}

/**
 * @param {Client} client
 * @param {Entry} entry
 * @param {Seat} seat
 * @returns {Promise<Session>}
 */
async function takeSeat(client, { verb, fields }, seat) {
  const { entryCode = "", game = "", options, roomOptions } = fields;
  const { name, ...credentials } = seat;
  try {
    if (verb === "join-session") return await client.join(entryCode, name, credentials);
    const request = { game, options, roomOptions, ...credentials };
    return await (verb === "quick-match" ? client.quickMatch(name, request) : client.create(name, request));
  } catch (error) {
    if (hasReason(error, "too-many-kept") && roomOptions?.keepSeconds) {
      const forADay = { ...roomOptions, keepSeconds: undefined, aloneGraceSeconds: DAY_SECONDS };
      return takeSeat(client, { verb, fields: { ...fields, roomOptions: forADay } }, seat);
    }
    // A signed-in player may have taken their seat on another device.
    const mayBeSeated = hasCode(error, "PLAYER_ALREADY_JOINED", "GAME_IN_PROGRESS", "SESSION_FULL");
    if (!mayBeSeated || client.userId === null) throw error;
    return client.resume({ entryCode }).catch(() => Promise.reject(error));
  }
}
