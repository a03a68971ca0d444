// Swipes, keys and arrow buttons.

import { iconButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { ARROWS, isShortcut, swipes } from "../../ui/gestures.js";
import { phrases } from "../text/phrases.js";
import { DIRECTIONS } from "./tiles.js";

/** @import { Direction } from "../../ui/gestures.js" */
/** @import { OwnMoves } from "./own-moves.js" */

/** @type {Record<string, Direction | undefined>} by position, so that they work while typing Korean */
const WASD = { KeyA: "left", KeyW: "up", KeyS: "down", KeyD: "right" };

// A held key must not run far ahead of the new tiles.
const MOST_REPEATS_AHEAD = 3;

/** The ways to make a move. */
export class Controls {
  #moves;

  /** @param {OwnMoves} moves */
  constructor(moves) {
    this.#moves = moves;
  }

  boardProps() {
    const gestures = swipes((direction) => this.#moves.make(direction));
    return { ...gestures, tabindex: 0, "data-next": true };
  }

  arrows() {
    /** @param {Direction} direction */
    const arrow = (direction) =>
      iconButton("arrow", phrases().twenty48.directions[direction], () => this.#moves.make(direction), {
        "data-direction": direction,
        "data-repeat": true,
      });
    return h("div.arrows", {}, DIRECTIONS.map(arrow));
  }

  /** @param {KeyboardEvent} event */
  keyPressed(event) {
    const direction = ARROWS[event.key] ?? WASD[event.code];
    if (!direction || isShortcut(event)) return;
    event.preventDefault();
    if (!event.repeat || this.#moves.unanswered < MOST_REPEATS_AHEAD) this.#moves.make(direction);
  }
}
