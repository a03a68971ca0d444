// Minesweeper alone, at three levels, against this browser's best times.

import { stored } from "../../storage.js";
import { minutesAndSeconds } from "../../text/explain.js";
import { figure } from "../../ui/figures.js";
import { phrases } from "../text/phrases.js";
import { explainError, Minefield, safeCellsLeft } from "./minefield.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */
/** @import { MineBoard } from "./minefield.js" */

/** @typedef {MineBoard & {difficulty: "easy" | "normal" | "hard"}} SoloBoard */

/** Milliseconds, by level. */
const bestTimes = stored(
  "localStorage",
  "best-times",
  (value) => Object.values(value).every(Number.isInteger),
  /** @type {Record<string, number | undefined>} */ ({}),
);

/** @type {Game} */
export const soloMinesweeper = {
  title: () => phrases().solo.title,
  summary: () => phrases().solo.summary,
  rules: () => phrases().solo.rules,
  /** @param {Partial<SoloBoard>} options */
  optionLines: ({ difficulty = "easy" }) => [phrases().solo.levels[difficulty]],
  starts: () =>
    Object.entries(phrases().solo.levels).map(([difficulty, label]) => ({
      label,
      options: { difficulty },
      alone: true,
    })),
  screen,
};

/**
 * @param {Room<SoloBoard>} room
 * @returns {Screen<SoloBoard>}
 */
function screen(room) {
  const minefield = new Minefield(room);
  return {
    headline({ board }) {
      if (!board.lastMove) return phrases().minefield.begin;
      return `${phrases().solo.levels[board.difficulty]} · ${phrases().solo.cellsLeft(safeCellsLeft(board))}`;
    },
    draw() {
      const bestMs = updatedBest(room);
      const best = figure(phrases().solo.best, bestMs === undefined ? "–" : minutesAndSeconds(bestMs));
      return minefield.draw({ moreFigures: room.me !== null && best });
    },
    drawShared: () => minefield.drawShared(),
    explainError,
    explainResult({ result, board: { elapsedMs } }) {
      const text = phrases().solo;
      if (result?.reason !== "cleared") return result?.reason === "mine" ? text.mine : undefined;
      return [
        text.cleared(minutesAndSeconds(elapsedMs)),
        updatedBest(room) === elapsedMs && ` ${text.record}`,
      ];
    },
  };
}

/**
 * The best time at this level, after saving this game's if it is better.
 * @param {Room<SoloBoard>} room
 */
function updatedBest({ me, isReplay, state: { result, board } }) {
  const times = bestTimes.read();
  const bestMs = times[board.difficulty];
  const isOurWin = me !== null && !isReplay && result?.reason === "cleared";
  if (!isOurWin || board.elapsedMs >= (bestMs ?? Infinity)) return bestMs;
  bestTimes.write({ ...times, [board.difficulty]: board.elapsedMs });
  return board.elapsedMs;
}
