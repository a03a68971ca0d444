// The board that both Minesweeper games are played on, and its controls.

import { storedForViewer } from "../../storage.js";
import { lookUp } from "../../text/explain.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { clock, figure } from "../../ui/figures.js";
import { ARROWS, isShortcut, isTouched, tapOrHold } from "../../ui/gestures.js";
import { icon } from "../../ui/icons.js";
import { phrases } from "../text/phrases.js";
import { canMove } from "../turn.js";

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
 * @property {boolean} [clockRunning] in the solo game
 * @property {Cell & {userId: string, move: string} | null} lastMove
 * @property {string[]} rows
 * @property {Cell} [exploded]
 * @property {Cell[]} [wrongFlags]
 */

const STEPS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };
const COLUMNS_ON_A_PHONE = 9;

const isSmall = matchMedia("(width < 40rem) or (height < 40rem)");

// Were a reload to forget this, the next tap would open the mine that it meant to flag.
const tapFlags = storedForViewer("tap-flags", (value) => typeof value === "boolean", false);

/** @param {MineBoard} board */
export const safeCellsLeft = ({ rows, mines }) => rows.join("").replace(/\d/g, "").length - mines;

/** @param {GameError} error */
export const explainError = ({ reason }) => lookUp(phrases().minefield.refusals, reason ?? "");

/** A minefield. One that is too wide for fingers is drawn larger than its frame, and scrolls. */
export class Minefield {
  #room;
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

  /**
   * How the field is shown at the end. The mines are defused for whoever won, and when it is cleared.
   * @returns {"won" | "lost" | undefined}
   */
  get #outcome() {
    const { state, seatId } = this.#room;
    const { reason, winnerIds = [], loserIds = [] } = state.result ?? {};
    if (loserIds.includes(seatId ?? "")) return "lost";
    if (winnerIds.includes(seatId ?? "") || reason === "cleared") return "won";
    return reason === "mine" ? "lost" : undefined;
  }

  /** @param {{above?: Child, moreFigures?: Child}} extras */
  draw({ above, moreFigures }) {
    const room = this.#room;
    const text = phrases().minefield;
    const canZoom = canMove(room) && room.state.board.width > COLUMNS_ON_A_PHONE && isSmall.matches;
    const isZoomed = canZoom && !this.#showsWhole;
    const isFlagging = tapFlags.read(room);
    const switchFlags = () => tapFlags.write(room, !isFlagging);
    const switchZoom = () => {
      this.#showsWhole = !this.#showsWhole;
    };
    return h(
      "div.play.minesweeper",
      {},
      above,
      h("div.figures", {}, this.#figures(), moreFigures),
      this.#grid(isZoomed),
      canMove(room) && [
        h(
          "div.actions",
          {},
          button([icon("flag"), text.flagMode], switchFlags, { "aria-pressed": isFlagging }),
          canZoom && button(text.wholeBoard, switchZoom, { "aria-pressed": !isZoomed }),
        ),
        h("p.help", {}, isZoomed && `${text.drag} `, isTouched.matches ? text.touchHelp : text.mouseHelp),
      ],
    );
  }

  drawShared() {
    const cellsLeft = figure(phrases().minefield.cellsLeft, safeCellsLeft(this.#room.state.board));
    return h("div.shared-field", {}, this.#grid(false), h("div.figures", {}, cellsLeft, this.#figures()));
  }

  #figures() {
    const { board, result } = this.#room.state;
    const text = phrases().minefield;
    const isRunning = !result && (board.clockRunning ?? true);
    const elapsedMs = board.elapsedMs + (isRunning ? this.#room.stateAgeMs : 0);
    return [figure(text.flagsLeft, board.flagsLeft), clock(text.elapsed, elapsedMs)];
  }

  /** @param {boolean} isZoomed */
  #grid(isZoomed) {
    const { rows, width } = this.#room.state.board;
    const outcome = this.#outcome;
    const grid = h(
      "div.minefield",
      {
        role: "grid",
        "aria-label": phrases().minefield.board,
        "data-outcome": outcome,
        onkeydown: (event) => this.#keyPressed(event),
      },
      rows.map((row, y) =>
        h(
          "div",
          { role: "row" },
          Array.from(row, (_, x) => this.#cell({ x, y }, outcome === "won")),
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

  /**
   * @param {Cell} at
   * @param {boolean} isWon
   */
  #cell(at, isWon) {
    const { board } = this.#room.state;
    const text = phrases().minefield;
    /** @param {Cell | null} [other] */
    const isHere = (other) => other?.x === at.x && other.y === at.y;
    const mark = board.rows[at.y][at.x];
    const mistake = (isHere(board.exploded) && "exploded") || (board.wrongFlags?.some(isHere) && "wrong");
    const content = lookUp(text.cells, mistake || mark) ?? text.near(Number(mark));
    const isDefused = isWon && mark === "*" && !mistake;
    const props = {
      ...tapOrHold(
        () => this.#press(tapFlags.read(this.#room) ? "flag" : "open", at),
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
      "data-next": isHere(this.#cursor) && canMove(this.#room),
      onfocus: () => {
        this.#lastVisited = at;
      },
    };
    return h(
      "button.cell",
      props,
      (mark === "F" || isDefused) && icon("flag"),
      mark === "*" && !isDefused && icon("mine"),
      mistake === "wrong" && icon("close"),
      /[1-8]/.test(mark) && mark,
    );
  }

  /**
   * @param {"open" | "flag"} verb for a cell that is not open; a number is chorded
   * @param {Cell} at
   */
  #press(verb, at) {
    const mark = this.#room.state.board.rows[at.y][at.x];
    if (!canMove(this.#room) || mark === "0") return;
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
