// The broker's codes as sentences, and entry codes as people write them.

import { words } from "./language.js";

/** @import { Room } from "../session/room.js" */
/** @import { GameError, TurtleshipError } from "../turtleship.js" */

/**
 * @template T
 * @param {Record<string, T>} table
 * @param {string} key from the wire, so possibly "constructor"
 */
export const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/**
 * What this page has no words for is shown in the broker's own.
 * @param {TurtleshipError} error
 * @param {Record<string, string>} [better] sentences that fit the occasion
 */
export function explainRefusal({ code, message, reason }, better = {}) {
  const forReason = code === "INVALID_MOVE" ? undefined : lookUp(words.reasons, reason ?? "");
  if (forReason) return forReason;
  if (code === "INVALID_REQUEST") return words.invalidRequest(message);
  return lookUp(better, code) ?? lookUp(words.refusals, code) ?? message;
}

/**
 * @param {GameError} event
 * @param {Room} room
 */
export function explainEvent({ errorType, reason, userId, message }, room) {
  const name = room.nameOf(userId);
  const ours = userId === room.session.userId ? lookUp(words.ownEvents, errorType) : undefined;
  const departure = errorType === "PLAYER_DISCONNECTED" ? lookUp(words.departures, reason ?? "") : undefined;
  return ours ?? (departure ?? lookUp(words.events, errorType))?.(name) ?? message;
}

/** @param {string} entryCode */
export const spacedCode = (entryCode) => `${entryCode.slice(0, 3)} ${entryCode.slice(3)}`;

/** @param {string} typed a code with any spacing, or a link that holds one */
export function entryCodeIn(typed) {
  const text = typed.normalize("NFKC").replace(/[\s\p{Pd}\p{Cf}]/gu, "");
  return /(?:^|[?&]code=)(\d{6})(?:$|[&#.,)])/.exec(text)?.[1] ?? null;
}

/** @param {number} ms */
export function minutesAndSeconds(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
