// The Minesweeper duel.

import { lookUp } from "../text/explain.js";
import { words } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { clock, figure } from "../ui/figures.js";
import { ARROWS, isShortcut, tapOrHold } from "../ui/gestures.js";
import { icon } from "../ui/icons.js";

/** @import { GameState } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */
/** @import { Stage } from "./catalog.js" */

/**
 * @typedef {object} DuelBoard
 * @property {number} width
 * @property {number} flagsLeft
 * @property {number} elapsedMs
 * @property {{userId: string, move: string, x: number, y: number} | null} lastMove
 * @property {string[]} rows
 */

const STEPS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };

/**
 * @param {Visit} visit
 * @returns {Stage<DuelBoard>}
 */
export function minesweeperStage(visit) {
  let tapFlags = false;
  /** The one cell that Tab stops at. */
  let cursor = { x: 4, y: 4 };

  /** @type {(verb: string, at: {x: number, y: number}) => void} */
  const play = (verb, at) => visit.state?.isMyTurn && visit.act(verb, at);

  /**
   * @param {GameState<DuelBoard>} state
   * @param {{x: number, y: number}} at
   */
  function cell({ board, isMyTurn }, at) {
    const mark = board.rows[at.y][at.x];
    const isOpen = /\d/.test(mark);
    const isCursor = at.x === cursor.x && at.y === cursor.y;
    const isLast = at.x === board.lastMove?.x && at.y === board.lastMove.y;
    const content = lookUp(words.minesweeper.cells, mark) ?? words.minesweeper.near(Number(mark));
    /** @param {string} verb for a cell that is not open */
    const press = (verb) => mark !== "0" && play(isOpen ? "chord" : verb, at);
    const props = {
      ...tapOrHold(
        () => press(tapFlags ? "flag" : "open"),
        () => press("flag"),
      ),
      type: "button",
      id: cellId(at.x, at.y),
      role: "gridcell",
      tabindex: isCursor ? 0 : -1,
      "aria-label": `${words.minesweeper.place(at.x + 1, at.y + 1)}: ${content}`,
      "data-mark": mark,
      "data-last": isLast,
      "data-next": isCursor && isMyTurn,
      onfocus: () => {
        cursor = at;
      },
    };
    return h(
      "button.cell",
      props,
      mark === "F" && icon("flag"),
      mark === "*" && icon("mine"),
      isOpen && mark !== "0" && mark,
    );
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (isShortcut(event)) return;
    const direction = ARROWS[event.key];
    if (direction) {
      event.preventDefault();
      const [across, down] = STEPS[direction];
      document.getElementById(cellId(cursor.x + across, cursor.y + down))?.focus();
    } else if (event.code === "KeyF" || event.key === "f") {
      play("flag", cursor);
    }
  }

  /** @param {GameState<DuelBoard>} state */
  const minefield = (state) =>
    h(
      "div.minefield",
      {
        role: "grid",
        "aria-label": words.minesweeper.board,
        style: { "--columns": state.board.width },
        onkeydown,
      },
      state.board.rows.map((row, y) =>
        h(
          "div",
          { role: "row" },
          Array.from(row, (_, x) => cell(state, { x, y })),
        ),
      ),
    );

  const flagSwitch = () =>
    button(
      [icon("flag"), words.minesweeper.flagMode],
      () => {
        tapFlags = !tapFlags;
      },
      { "aria-pressed": tapFlags },
    );

  return {
    isContest: () => true,
    headline({ board: { lastMove } }) {
      if (!lastMove) return words.minesweeper.begin;
      return [
        words.minesweeper.moves[lastMove.move](visit.nameOf(lastMove.userId)),
        h("span.spoken", {}, `: ${words.minesweeper.place(lastMove.x + 1, lastMove.y + 1)}`),
      ];
    },
    draw(state) {
      const elapsedMs = state.board.elapsedMs + (state.result ? 0 : visit.stateAgeMs);
      return h(
        "div.duel",
        {},
        h(
          "div.figures",
          {},
          figure(words.minesweeper.flagsLeft, state.board.flagsLeft),
          clock(words.minesweeper.elapsed, Math.floor(elapsedMs / 1000)),
          state.isMyTurn && flagSwitch(),
        ),
        minefield(state),
        state.isMyTurn && h("p.help", {}, words.minesweeper.help),
      );
    },
  };
}

/** @type {(x: number, y: number) => string} */
const cellId = (x, y) => `cell-${x}-${y}`;
