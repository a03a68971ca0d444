// The broker's codes as sentences. What this page does not know is shown in the broker's own words.

import { words } from "./language.js";

/** @import { GameError, GameState } from "../session/dto.js" */

// Only the broker's message names the field, the verbs or the limit.
const NEEDS_DETAIL = [
  "INVALID_REQUEST",
  "INVALID_MESSAGE_TYPE",
  "RATE_LIMIT_EXCEEDED",
  "SESSION_CREATION_FAILED",
];

/**
 * @template T
 * @param {Record<string, T>} table
 * @param {string} key from the wire, so possibly "constructor"
 */
export const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/**
 * @param {GameError} error
 * @param {string} name of the player concerned
 */
export function explainError({ errorType, kind, reason, message }, name) {
  if (kind === "event") return lookUp(words.events, errorType)?.(name) ?? message;
  if (errorType === "INVALID_MOVE") return lookUp(words.invalidMoves, reason ?? "") ?? message;
  const sentence = lookUp(words.refusals, errorType) ?? message;
  return NEEDS_DETAIL.includes(errorType) ? `${sentence} ${message}` : sentence;
}

/** @param {GameState} state */
export function turnHeadline({ isMyTurn, currentPlayer }) {
  return isMyTurn ? words.room.yourTurn : currentPlayer && words.room.turnOf(currentPlayer.name);
}

/** @param {string} game */
export const gameTitle = (game) => lookUp(words.games, game)?.title ?? game;

/** @param {string} entryCode */
export const spacedCode = (entryCode) => `${entryCode.slice(0, 3)} ${entryCode.slice(3)}`;
