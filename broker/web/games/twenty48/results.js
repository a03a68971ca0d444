// Who leads a race, and how it ended.

import { namesOrCount } from "../players.js";
import { ranking } from "../ranking.js";
import { phrases } from "../text/phrases.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { Lane, RaceBoard } from "./game.js" */

/** @type {(lane: Lane) => number} the 2048 tile beats any score */
const merit = ({ status, score }) => (status === "WIN" ? Infinity : score);

/**
 * Players with the same score share a place.
 * @param {Lane} lane
 * @param {Record<string, Lane>} players
 */
export const placeOf = (lane, players) =>
  1 + Object.values(players).filter((other) => merit(other) > merit(lane)).length;

/**
 * Who is in first place alone, if anyone is.
 * @param {Record<string, Lane>} players
 */
export function leaderOf(players) {
  const [first, ...others] = Object.keys(players).filter((userId) => placeOf(players[userId], players) === 1);
  return others.length === 0 ? first : undefined;
}

/** @param {Room<RaceBoard>} room */
export function raceRanking(room) {
  const { players } = room.state.board;
  const rows = Object.entries(players).map(([userId, lane]) => ({
    userId,
    count: lane.score,
    label: String(lane.score),
    place: placeOf(lane, players),
    note: lane.left && phrases().twenty48.left,
  }));
  rows.sort((a, b) => a.place - b.place);
  return ranking(room, phrases().twenty48.ranking, rows);
}

/** @param {Room<RaceBoard>} room */
export function explainResult(room) {
  const { result, board } = room.state;
  const text = phrases().twenty48;
  const winners = namesOrCount(room, result?.winnerIds ?? []);
  if (result?.reason === "reached-2048") return room.isSolo ? text.reachedAlone : text.reached(winners);
  const topScore = Math.max(...Object.values(board.players).map(({ score }) => score));
  if (winners) return text.topScore(winners, topScore);
  return result?.reason === "no-moves" ? text.noMoves(topScore) : undefined;
}
