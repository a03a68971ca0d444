// Our own board runs ahead of the broker's: a move slides at once, and its new tile follows with the answer.

import { redraw } from "../../ui/redraw.js";
import { afterMove, followMove, pointsFor, shows, slide } from "./tiles.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { Direction } from "../../ui/gestures.js" */
/** @import { Lane, RaceBoard } from "./game.js" */
/** @import { Tile } from "./tiles.js" */

export class OwnMoves {
  unanswered = 0;
  #room;
  /** @type {Tile[]} the broker's latest board */
  #confirmed = [];
  /** @type {{direction: Direction}[]} the moves that it does not show yet */
  #ahead = [];

  /** @param {Room<RaceBoard>} room */
  constructor(room) {
    this.#room = room;
  }

  /** @param {Direction} direction */
  async make(direction) {
    this.#catchUp();
    // While an answer is due, a tile that we have not seen may make a blocked move possible.
    if (this.unanswered === 0 && slide(this.#confirmed, direction) === this.#confirmed) return;
    const move = { direction };
    this.#ahead.push(move);
    this.unanswered++;
    redraw();
    await this.#room.sendAhead("move", move);
    this.unanswered--;
    this.#catchUp();
    this.#ahead = this.#ahead.filter((other) => other !== move);
    redraw();
  }

  /**
   * The board as it will be after all our moves, but for the tiles that they add.
   * @param {Lane} lane
   */
  expected({ score, status }) {
    this.#catchUp();
    let tiles = this.#confirmed;
    for (const { direction } of status === "RUNNING" ? this.#ahead : []) {
      const slid = slide(tiles, direction);
      if (slid !== tiles) score += pointsFor(slid);
      tiles = slid;
    }
    return { tiles, score };
  }

  /** A state can come long before its answer, as after a reconnect. So the board itself tells what was played. */
  #catchUp() {
    const { state, me } = this.#room;
    const [before, values] = [this.#confirmed, state.board.players[me ?? ""]?.tiles.flat()];
    if (!values || shows(before, values)) return;
    // Any moves before this one were blocked.
    const index = this.#ahead.findIndex(({ direction }) => slide(before, direction) !== before);
    const moved = index >= 0 && afterMove(before, this.#ahead[index].direction, values);
    this.#confirmed = moved || followMove(before, values);
    // After a leap of several moves we cannot tell how many, and show the rest as they are answered.
    this.#ahead = moved ? this.#ahead.slice(index + 1) : [];
  }
}
