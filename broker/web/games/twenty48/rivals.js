// The boards of everyone else in a race.

import { avatar } from "../../ui/avatar.js";
import { h } from "../../ui/dom.js";
import { absenceOf } from "../players.js";
import { phrases } from "../text/phrases.js";
import { tileBoard } from "./board.js";
import { leaderOf } from "./results.js";
import { followMove } from "./tiles.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { Lane, RaceBoard } from "./game.js" */
/** @import { Tile } from "./tiles.js" */

const BOARDS_IN_A_ROW = 4;

export class Rivals {
  #room;
  /** @type {Map<string, Tile[]>} by user id, as last drawn */
  #tiles = new Map();

  /** @param {Room<RaceBoard>} room */
  constructor(room) {
    this.#room = room;
  }

  draw() {
    const lanes = this.#lanes(false);
    return lanes.length > 0 && h("ul.rivals", {}, lanes);
  }

  drawShared() {
    const lanes = this.#lanes(true);
    const rows = Math.ceil(lanes.length / BOARDS_IN_A_ROW);
    return h(
      "ul.lanes",
      { "data-rows": rows, style: { "--columns": Math.ceil(lanes.length / rows) } },
      lanes,
    );
  }

  /** @param {boolean} hasAvatars */
  #lanes(hasAvatars) {
    const room = this.#room;
    const { players } = room.state.board;
    const leader = !room.isSolo && leaderOf(players);
    const others = Object.entries(players).filter(([userId]) => userId !== room.me);
    return others.map(([userId, lane]) => {
      const note = this.#noteOn(userId, lane);
      return h(
        "li",
        { key: userId, "data-leader": userId === leader, "data-away": room.isAway(userId) },
        this.#board(userId, lane),
        hasAvatars && avatar(room.playerOf(userId), room.state),
        h("bdi", {}, room.nameOf(userId)),
        h("b", {}, String(lane.score)),
        note && h("small", {}, note),
      );
    });
  }

  /** @type {(userId: string, lane: Lane) => string | false} */
  #noteOn = (userId, { left, status }) => {
    const text = phrases().twenty48;
    if (left) return text.left;
    return status === "GAME_OVER" ? text.stuck : absenceOf(this.#room, userId);
  };

  /**
   * @param {string} userId
   * @param {Lane} lane
   */
  #board(userId, lane) {
    const tiles = followMove(this.#tiles.get(userId) ?? [], lane.tiles.flat());
    this.#tiles.set(userId, tiles);
    const isOut = lane.left || lane.status === "GAME_OVER";
    return tileBoard(this.#room.nameOf(userId), lane.tiles, tiles, { "data-out": isOut });
  }
}
