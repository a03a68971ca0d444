// The games that this browser has played, with the tokens that open their histories.

import { isText, storedForBroker } from "../storage.js";

/** @import { Seat } from "../seat/tickets.js" */
/** @import { Client, GameState } from "../turtleship.js" */

/**
 * @typedef {object} RecentGame
 * @property {string} sessionId
 * @property {string} game
 * @property {Seat} seat
 * @property {number} playedAt
 * @property {string[]} others their names
 * @property {"won" | "lost" | "over" | "unknown"} outcome unknown until we have seen the end
 */

const GAMES_KEPT = 20;

const saved = storedForBroker(
  "localStorage",
  "recent-games",
  (games) =>
    games.every(
      (/** @type {RecentGame} */ { sessionId, game, seat, others, playedAt }) =>
        [sessionId, game, seat.userId, seat.resumeToken, ...others].every(isText) &&
        Number.isFinite(playedAt),
    ),
  /** @type {RecentGame[]} */ ([]),
);

let lastNoted = "";

/**
 * Newest first. With a JWT, only its user's.
 * @param {Client} client
 */
export const recentGames = ({ userId }) =>
  saved.read().filter(({ seat }) => userId === null || userId === seat.userId);

/**
 * A game is listed from its start, so one that ends while we are away can be replayed too.
 * @param {Seat} seat
 * @param {GameState} state
 */
export function noteRecentGame(seat, { sessionId, game, members, result }) {
  const outcome = outcomeOf(seat.userId, result);
  const note = `${seat.resumeToken} ${outcome}`;
  if (note === lastNoted) return;
  lastNoted = note;
  const games = saved.read();
  const known = games.find((other) => other.sessionId === sessionId && other.seat.userId === seat.userId);
  if (known) return saved.write(games.map((other) => (other === known ? { ...known, outcome } : other)));
  if (result) return; // we saw none of it, or it never began
  const others = members.filter(({ userId }) => userId !== seat.userId).map(({ name }) => name);
  saved.write(
    [{ sessionId, game, seat, playedAt: Date.now(), others, outcome }, ...games].slice(0, GAMES_KEPT),
  );
}

/** @param {string} sessionId */
export const forgetRecentGame = (sessionId) =>
  saved.write(saved.read().filter((game) => game.sessionId !== sessionId));

/**
 * @param {string} userId
 * @param {GameState["result"]} result
 * @returns {RecentGame["outcome"]}
 */
function outcomeOf(userId, result) {
  if (!result) return "unknown";
  if (result.winnerIds.includes(userId)) return "won";
  return result.loserIds.includes(userId) ? "lost" : "over";
}
