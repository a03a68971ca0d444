// 2048, alone or as a race.

import { stored } from "../../storage.js";
import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { iconButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { figure } from "../../ui/figures.js";
import { ARROWS, isShortcut, swipes } from "../../ui/gestures.js";
import { tileBoard } from "./board.js";
import { DIRECTIONS, followMove } from "./tiles.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { Props } from "../../ui/dom.js" */
/** @import { Direction } from "../../ui/gestures.js" */
/** @import { Stage } from "../catalog.js" */
/** @import { Tile } from "./tiles.js" */

/** @typedef {{tiles: number[][], score: number, status: "RUNNING" | "WIN" | "GAME_OVER"}} Lane */

/** @type {Record<string, Direction | undefined>} by position, so that they work while typing Korean */
const WASD = { KeyA: "left", KeyW: "up", KeyS: "down", KeyD: "right" };

const bestScore = stored("localStorage", "best-score", Number.isInteger, 0);

/**
 * @param {Visit} visit
 * @returns {Stage<{players: Record<string, Lane>}>}
 */
export function raceStage(visit) {
  /** @type {Map<string, Tile[]>} */
  const drawnTiles = new Map();
  /** @type {Direction} */
  let lastPush = "left";

  /** @param {Direction} direction */
  function push(direction) {
    lastPush = direction;
    if (visit.state?.isMyTurn) visit.act("move", { direction });
  }

  /**
   * @param {string} userId
   * @param {Lane} lane
   * @param {Props} [props]
   */
  function board(userId, lane, props) {
    const tiles = followMove(drawnTiles.get(userId) ?? [], lane.tiles.flat(), lastPush);
    drawnTiles.set(userId, tiles);
    return tileBoard(visit.nameOf(userId), lane.tiles, tiles, { "data-status": lane.status, ...props });
  }

  /**
   * @param {string} userId
   * @param {Lane} lane
   * @param {boolean} canMove
   */
  function ownLane(userId, lane, canMove) {
    if (lane.score > bestScore.read()) bestScore.write(lane.score);
    /** @param {Direction} direction */
    const arrow = (direction) =>
      iconButton("arrow", words.twenty48.directions[direction], () => push(direction), {
        "data-direction": direction,
      });
    return h(
      "div.own-lane",
      {},
      h(
        "div.figures",
        {},
        figure(words.twenty48.score, lane.score),
        figure(words.twenty48.best, bestScore.read()),
      ),
      board(userId, lane, canMove ? { ...swipes(push), tabindex: 0, "data-next": true } : {}),
      canMove && h("div.arrows", {}, DIRECTIONS.map(arrow)),
    );
  }

  /** @param {[string, Lane]} rival */
  const rivalLane = ([userId, lane]) =>
    h(
      "li",
      { key: userId },
      board(userId, lane),
      h("bdi", {}, visit.nameOf(userId)),
      h("b", {}, String(lane.score)),
    );

  return {
    isContest: ({ members }) => members.length > 1,
    headline({ isMyTurn }) {
      if (!visit.me) return words.twenty48.race;
      return isMyTurn ? words.twenty48.help : words.twenty48.waiting;
    },
    standing({ board: { players } }, { userId }) {
      const lane = lookUp(players, userId);
      return lane && [lane.status === "GAME_OVER" && `${words.twenty48.stuck} · `, String(lane.score)];
    },
    draw({ board: { players }, isMyTurn }) {
      const lanes = Object.entries(players);
      const own = lanes.find(([userId]) => userId === visit.me);
      const rivals = lanes.filter((lane) => lane !== own);
      return h(
        "div.race",
        {},
        own && ownLane(...own, isMyTurn),
        rivals.length > 0 && h("ul.rivals", {}, rivals.map(rivalLane)),
      );
    },
    keyPressed(event) {
      const direction = ARROWS[event.key] ?? WASD[event.code];
      if (!direction || isShortcut(event) || !visit.state?.isMyTurn) return;
      event.preventDefault();
      if (!(event.repeat && visit.busy)) push(direction);
    },
  };
}
