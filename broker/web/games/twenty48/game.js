// 2048, alone or as a race.

import { stored } from "../../storage.js";
import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { countdown, figure } from "../../ui/figures.js";
import { isTouched } from "../../ui/gestures.js";
import { phrases } from "../text/phrases.js";
import { canMove } from "../turn.js";
import { tileBoard } from "./board.js";
import { Controls } from "./controls.js";
import { OwnMoves } from "./own-moves.js";
import { explainResult, leaderOf, placeOf, raceRanking } from "./results.js";
import { Rivals } from "./rivals.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */

/** @typedef {{tiles: number[][], score: number, status: "RUNNING" | "WIN" | "GAME_OVER", left?: boolean}} Lane */
/** @typedef {{players: Record<string, Lane>}} RaceBoard */

const bestScore = stored("localStorage", "best-score", Number.isInteger, 0);

/** @type {Game} */
export const twenty48 = {
  title: () => "2048",
  summary: () => phrases().twenty48.summary,
  rules: () => phrases().twenty48.rules,
  optionLines: () => [],
  starts: () => [{ label: phrases().twenty48.alone, alone: true }, { label: phrases().twenty48.create }],
  graceSeconds: 86_400,
  screen,
};

/**
 * @param {Room<RaceBoard>} room
 * @returns {Screen<RaceBoard>}
 */
function screen(room) {
  const moves = new OwnMoves(room);
  const controls = new Controls(moves);
  const rivals = new Rivals(room);

  /** @param {Lane} lane */
  function ownLane(lane) {
    const { players } = room.state.board;
    const text = phrases().twenty48;
    const { tiles, score } = moves.expected(lane);
    if (!room.isReplay && lane.score > bestScore.read()) bestScore.write(lane.score);
    const props = { "data-out": lane.status === "GAME_OVER", ...(canMove(room) && controls.boardProps()) };
    return [
      h(
        "div.figures",
        {},
        figure(text.score, score),
        !room.isSolo && figure(text.place, `${placeOf(lane, players)} / ${Object.keys(players).length}`),
        timeLeft(room) ?? figure(text.best, bestScore.read()),
      ),
      h("div.board", {}, tileBoard(room.nameOf(room.me), lane.tiles, tiles, props)),
      canMove(room) && controls.arrows(),
    ];
  }

  return {
    headline: () => headline(room),
    standing({ board: { players } }, { userId }) {
      const lane = lookUp(players, userId);
      return lane && [lane.status === "GAME_OVER" && `${phrases().twenty48.stuck} · `, String(lane.score)];
    },
    draw({ board: { players }, result }) {
      const own = lookUp(players, room.me ?? "");
      return h(
        "div.race",
        {},
        result && !room.isSolo && raceRanking(room),
        own
          ? h("div.play", {}, ownLane(own), rivals.draw())
          : [h("div.figures", {}, timeLeft(room)), rivals.draw()],
      );
    },
    drawShared: ({ result }) =>
      result && !room.isSolo ? raceRanking(room) : h("div.race", {}, rivals.drawShared(), timeLeft(room)),
    keyPressed: (event) => canMove(room) && controls.keyPressed(event),
    // A blocked move is plain to see, and a key pressed just as the game ends is no mistake.
    explainError: ({ reason, errorType }) =>
      reason === "no-change" || (errorType === "WRONG_GAME_STATE" && room.state.result) ? "" : undefined,
    explainResult: () => explainResult(room),
  };
}

/** @param {Room<RaceBoard>} room */
function headline(room) {
  const { isMyTurn, remainingMs, board } = room.state;
  const text = phrases().twenty48;
  if (remainingMs !== null) return isMyTurn ? text.moveNow : text.ending;
  if (room.me === null || room.isReplay) {
    const leader = !room.isSolo && leaderOf(board.players);
    return leader ? text.leads(room.nameOf(leader)) : text.race;
  }
  if (!isMyTurn) return text.waiting;
  return isTouched.matches ? text.touchHelp : text.keyHelp;
}

/** @param {Room} room */
const timeLeft = ({ state, stateAgeMs }) => countdown(words.room.timeLeft, state.remainingMs, stateAgeMs);
