// The board that both Minesweeper games are played on, and its controls.

import { lookUp } from "../../text/explain.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { clock, figure } from "../../ui/figures.js";
import { ARROWS, isShortcut, tapOrHold } from "../../ui/gestures.js";
import { icon } from "../../ui/icons.js";
import { phrases } from "../text/phrases.js";

/** @import { Room } from "../../screens/game.js" */
/** @import { GameError } from "../../session/dto.js" */
/** @import { Child } from "../../ui/dom.js" */

/** @typedef {{x: number, y: number}} Cell */

/**
 * @typedef {object} MineBoard
 * @property {number} width
 * @property {number} height
 * @property {number} mines
 * @property {number} flagsLeft
 * @property {number} elapsedMs
 * @property {Cell & {userId: string, move: string} | null} lastMove
 * @property {string[]} rows
 * @property {Cell} [exploded]
 * @property {Cell[]} [wrongFlags]
 */

const STEPS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };
const COLUMNS_ON_A_PHONE = 9;

const isTouched = matchMedia("(pointer: coarse)");
const isSmall = matchMedia("(width < 40rem) or (height < 40rem)");

/** @param {GameError} error */
export const explainError = ({ reason }) => lookUp(phrases().minefield.refusals, reason ?? "");

/** A minefield. One that is too wide for fingers is drawn larger than its frame, and scrolls. */
export class Minefield {
  #room;
  #tapFlags = false;
  #showsWhole = !isTouched.matches;
  /** @type {Cell | undefined} */
  #lastVisited;

  /** @param {Room<MineBoard>} room */
  constructor(room) {
    this.#room = room;
  }

  /** The one cell that Tab stops at. */
  get #cursor() {
    const { lastMove, width, height } = this.#room.state.board;
    this.#lastVisited ??= { x: lastMove?.x ?? width >> 1, y: lastMove?.y ?? height >> 1 };
    return this.#lastVisited;
  }

  /** @param {Child} [moreFigures] */
  draw(moreFigures) {
    const { board, result, isMyTurn } = this.#room.state;
    const text = phrases().minefield;
    const elapsedMs = board.elapsedMs + (result ? 0 : this.#room.stateAgeMs);
    const canZoom = isMyTurn && board.width > COLUMNS_ON_A_PHONE && isSmall.matches;
    const isZoomed = canZoom && !this.#showsWhole;
    const switchFlags = () => {
      this.#tapFlags = !this.#tapFlags;
    };
    const switchZoom = () => {
      this.#showsWhole = !this.#showsWhole;
    };
    return h(
      "div.play.minesweeper",
      {},
      h(
        "div.figures",
        {},
        figure(text.flagsLeft, board.flagsLeft),
        clock(text.elapsed, elapsedMs),
        moreFigures,
      ),
      this.#grid(isZoomed),
      isMyTurn && [
        h(
          "div.actions",
          {},
          button([icon("flag"), text.flagMode], switchFlags, { "aria-pressed": this.#tapFlags }),
          canZoom && button(text.wholeBoard, switchZoom, { "aria-pressed": !isZoomed }),
        ),
        h("p.help", {}, isZoomed && `${text.drag} `, isTouched.matches ? text.touchHelp : text.mouseHelp),
      ],
    );
  }

  /** @param {boolean} isZoomed */
  #grid(isZoomed) {
    const { rows, width } = this.#room.state.board;
    const grid = h(
      "div.minefield",
      {
        role: "grid",
        "aria-label": phrases().minefield.board,
        onkeydown: (event) => this.#keyPressed(event),
      },
      rows.map((row, y) =>
        h(
          "div",
          { role: "row" },
          Array.from(row, (_, x) => this.#cell({ x, y })),
        ),
      ),
    );
    /** @param {HTMLElement} frame */
    const centreOnCursor = (frame) =>
      frame.scrollTo(
        ((this.#cursor.x + 0.5) / width) * frame.scrollWidth - frame.clientWidth / 2,
        ((this.#cursor.y + 0.5) / rows.length) * frame.scrollHeight - frame.clientHeight / 2,
      );
    return h(
      "div.board",
      {
        key: Number(isZoomed),
        "data-zoomed": isZoomed,
        style: { "--columns": width },
        mounted: centreOnCursor,
      },
      grid,
    );
  }

  /** @param {Cell} at */
  #cell(at) {
    const { board, isMyTurn } = this.#room.state;
    const text = phrases().minefield;
    /** @param {Cell | null} [other] */
    const isHere = (other) => other?.x === at.x && other.y === at.y;
    const mark = board.rows[at.y][at.x];
    const mistake = (isHere(board.exploded) && "exploded") || (board.wrongFlags?.some(isHere) && "wrong");
    const content = lookUp(text.cells, mistake || mark) ?? text.near(Number(mark));
    const props = {
      ...tapOrHold(
        () => this.#press(this.#tapFlags ? "flag" : "open", at),
        () => this.#press("flag", at),
      ),
      type: "button",
      id: cellId(at.x, at.y),
      role: "gridcell",
      tabindex: isHere(this.#cursor) ? 0 : -1,
      "aria-label": `${text.place(at.x + 1, at.y + 1)}: ${content}`,
      "data-mark": mark,
      "data-mistake": mistake,
      "data-last": isHere(board.lastMove),
      "data-next": isHere(this.#cursor) && isMyTurn,
      onfocus: () => {
        this.#lastVisited = at;
      },
    };
    return h(
      "button.cell",
      props,
      mark === "F" && icon("flag"),
      mark === "*" && icon("mine"),
      mistake === "wrong" && icon("close"),
      /[1-8]/.test(mark) && mark,
    );
  }

  /**
   * @param {"open" | "flag"} verb for a cell that is not open; a number is chorded
   * @param {Cell} at
   */
  #press(verb, at) {
    const { board, isMyTurn } = this.#room.state;
    const mark = board.rows[at.y][at.x];
    if (!isMyTurn || mark === "0") return;
    this.#lastVisited = at;
    if (/\d/.test(mark)) this.#room.send("chord", at);
    // `on` says what the player meant, so two flags planted at once do not cancel out.
    else this.#room.send(verb, verb === "flag" ? { ...at, on: mark !== "F" } : at);
  }

  /** @param {KeyboardEvent} event */
  #keyPressed(event) {
    if (isShortcut(event)) return;
    const direction = ARROWS[event.key];
    if (direction) {
      event.preventDefault();
      const [across, down] = STEPS[direction];
      document.getElementById(cellId(this.#cursor.x + across, this.#cursor.y + down))?.focus();
    } else if (!event.repeat && (event.code === "KeyF" || event.key === "f")) {
      this.#press("flag", this.#cursor);
    }
  }
}

/** @type {(x: number, y: number) => string} */
const cellId = (x, y) => `cell-${x}-${y}`;
