// 2048, alone or as a race.

import { stored } from "../../storage.js";
import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { countdown, figure } from "../../ui/figures.js";
import { phrases } from "../text/phrases.js";
import { tileBoard } from "./board.js";
import { Controls } from "./controls.js";
import { explainResult, placeOf, raceRanking } from "./results.js";
import { followMove } from "./tiles.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */
/** @import { Props } from "../../ui/dom.js" */
/** @import { Tile } from "./tiles.js" */

/** @typedef {{tiles: number[][], score: number, status: "RUNNING" | "WIN" | "GAME_OVER", left?: boolean}} Lane */
/** @typedef {{players: Record<string, Lane>}} RaceBoard */

const bestScore = stored("localStorage", "best-score", Number.isInteger, 0);

/** @type {Game} */
export const twenty48 = {
  title: () => "2048",
  summary: () => phrases().twenty48.summary,
  starts: () => [{ label: phrases().twenty48.alone, alone: true }, { label: phrases().twenty48.create }],
  graceSeconds: 86_400,
  screen,
};

/**
 * @param {Room<RaceBoard>} room
 * @returns {Screen<RaceBoard>}
 */
function screen(room) {
  const controls = new Controls(room);
  /** @type {Map<string, Tile[]>} */
  const drawnTiles = new Map();

  /**
   * @param {string} userId
   * @param {Lane} lane
   * @param {Props} [props]
   */
  function board(userId, lane, props) {
    const tiles = followMove(drawnTiles.get(userId) ?? [], lane.tiles.flat(), controls.lastPush);
    drawnTiles.set(userId, tiles);
    const isOut = lane.left || lane.status === "GAME_OVER";
    return tileBoard(room.nameOf(userId), lane.tiles, tiles, { "data-out": isOut, ...props });
  }

  /** @param {[string, Lane]} own */
  function ownLane([userId, lane]) {
    const {
      isMyTurn,
      board: { players },
    } = room.state;
    const text = phrases().twenty48;
    if (lane.score > bestScore.read()) bestScore.write(lane.score);
    return [
      h(
        "div.figures",
        {},
        figure(text.score, lane.score),
        !room.isSolo && figure(text.place, `${placeOf(lane, players)} / ${Object.keys(players).length}`),
        timeLeft(room) ?? figure(text.best, bestScore.read()),
      ),
      h("div.board", {}, board(userId, lane, isMyTurn ? controls.boardProps() : {})),
      isMyTurn && controls.arrows(),
    ];
  }

  /** @param {[string, Lane]} rival */
  const rivalLane = ([userId, lane]) =>
    h(
      "li",
      { key: userId },
      board(userId, lane),
      h("bdi", {}, room.nameOf(userId)),
      h("b", {}, String(lane.score)),
      lane.left && h("small", {}, phrases().twenty48.left),
    );

  return {
    headline({ isMyTurn, remainingMs }) {
      const text = phrases().twenty48;
      if (remainingMs !== null) return isMyTurn ? text.moveNow : text.ending;
      if (room.me === null) return text.race;
      return isMyTurn ? text.help : text.waiting;
    },
    standing({ board: { players } }, { userId }) {
      const lane = lookUp(players, userId);
      return lane && [lane.status === "GAME_OVER" && `${phrases().twenty48.stuck} · `, String(lane.score)];
    },
    draw({ board: { players }, result }) {
      const lanes = Object.entries(players);
      const own = lanes.find(([userId]) => userId === room.me);
      const rivals = lanes.filter((lane) => lane !== own);
      const rivalList = rivals.length > 0 && h("ul.rivals", {}, rivals.map(rivalLane));
      return h(
        "div.race",
        {},
        result && lanes.length > 1 && raceRanking(room),
        own ? h("div.play", {}, ownLane(own), rivalList) : [h("div.figures", {}, timeLeft(room)), rivalList],
      );
    },
    keyPressed: (event) => controls.keyPressed(event),
    // A blocked move is plain to see, and a key pressed just as the game ends is no mistake.
    explainError: ({ reason, errorType }) =>
      reason === "no-change" || (errorType === "WRONG_GAME_STATE" && room.state.result) ? "" : undefined,
    explainResult: () => explainResult(room),
  };
}

/** @param {Room} room */
const timeLeft = ({ state, stateAgeMs }) => countdown(words.room.timeLeft, state.remainingMs, stateAgeMs);
