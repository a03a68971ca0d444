// Swipes, keys and arrow buttons.

import { iconButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { ARROWS, isShortcut, swipes } from "../../ui/gestures.js";
import { redraw } from "../../ui/redraw.js";
import { phrases } from "../text/phrases.js";
import { DIRECTIONS } from "./tiles.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { Direction } from "../../ui/gestures.js" */

/** @type {Record<string, Direction | undefined>} by position, so that they work while typing Korean */
const WASD = { KeyA: "left", KeyW: "up", KeyS: "down", KeyD: "right" };

const MOST_UNANSWERED = 8;

/**
 * One player's moves. They may run a little ahead of the broker. Past that, none is taken until the board
 * has caught up, since a move that follows a lost one would act on a board that its player never meant.
 */
export class Controls {
  /** @type {Direction} */
  lastPush = "left";
  isStalled = false;
  #room;
  #unanswered = 0;

  /** @param {Room} room */
  constructor(room) {
    this.#room = room;
  }

  boardProps() {
    const gestures = swipes((direction) => this.#push(direction));
    return { ...gestures, tabindex: 0, "data-next": true, "aria-busy": this.isStalled };
  }

  arrows() {
    /** @param {Direction} direction */
    const arrow = (direction) =>
      iconButton("arrow", phrases().twenty48.directions[direction], () => this.#push(direction), {
        "data-direction": direction,
        "data-repeat": true,
        "aria-disabled": this.isStalled,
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
  async #push(direction) {
    if (this.isStalled) return;
    this.lastPush = direction;
    this.isStalled = ++this.#unanswered === MOST_UNANSWERED;
    redraw();
    await this.#room.send("move", { direction });
    if (--this.#unanswered === 0) this.isStalled = false;
    redraw();
  }
}
