// Swipes, keys and arrow buttons.

import { iconButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { ARROWS, isShortcut, swipes } from "../../ui/gestures.js";
import { phrases } from "../text/phrases.js";
import { DIRECTIONS } from "./tiles.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { Direction } from "../../ui/gestures.js" */

/** @type {Record<string, Direction | undefined>} by position, so that they work while typing Korean */
const WASD = { KeyA: "left", KeyW: "up", KeyS: "down", KeyD: "right" };

/** One player's moves. The room keeps them in order, and takes none while the connection is stalled. */
export class Controls {
  /** @type {Direction} */
  lastPush = "left";
  #room;

  /** @param {Room} room */
  constructor(room) {
    this.#room = room;
  }

  boardProps() {
    const gestures = swipes((direction) => this.#push(direction));
    return { ...gestures, tabindex: 0, "data-next": true };
  }

  arrows() {
    /** @param {Direction} direction */
    const arrow = (direction) =>
      iconButton("arrow", phrases().twenty48.directions[direction], () => this.#push(direction), {
        "data-direction": direction,
        "data-repeat": true,
      });
    return h("div.arrows", {}, DIRECTIONS.map(arrow));
  }

  /** @param {KeyboardEvent} event */
  keyPressed(event) {
    const direction = ARROWS[event.key] ?? WASD[event.code];
    if (!direction || isShortcut(event) || !this.#room.state.isMyTurn) return;
    event.preventDefault();
    if (!(event.repeat && this.#room.busy)) this.#push(direction);
  }

  /** @param {Direction} direction */
  #push(direction) {
    this.lastPush = direction;
    this.#room.send("move", { direction });
  }
}
