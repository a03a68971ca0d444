// The Minesweeper duel.

import { lookUp } from "../../text/explain.js";
import { h } from "../../ui/dom.js";
import { absenceOf, playerItem } from "../players.js";
import { tallyOf } from "../standings.js";
import { phrases } from "../text/phrases.js";
import { explainError, Minefield } from "./minefield.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */
/** @import { MineBoard } from "./minefield.js" */

/** @type {Game} */
export const duel = {
  title: () => phrases().duel.title,
  summary: () => phrases().duel.summary,
  rules: () => phrases().duel.rules,
  optionLines: () => [],
  starts: () => [
    { label: phrases().duel.friend },
    { label: phrases().duel.quickMatch, quickMatch: true },
    { label: phrases().duel.bot, alone: true, bots: 1 },
  ],
  graceSeconds: 60,
  screen,
};

/**
 * @param {Room<MineBoard>} room
 * @returns {Screen<MineBoard>}
 */
function screen(room) {
  const minefield = new Minefield(room);
  return {
    headline({ board: { lastMove } }) {
      if (!lastMove) return phrases().minefield.begin;
      return [
        phrases().duel.moves[lastMove.move](room.nameOf(lastMove.userId)),
        h("span.spoken", {}, `: ${phrases().minefield.place(lastMove.x + 1, lastMove.y + 1)}`),
      ];
    },
    draw: ({ result }) => minefield.draw({ above: !result && versus(room) }),
    drawShared: ({ result }) => [!result && versus(room), minefield.drawShared()],
    explainError,
    explainResult({ result }) {
      if (!result) return undefined;
      const [winner, loser] = [result.winnerIds, result.loserIds].map(([id]) => id && room.nameOf(id));
      return lookUp(phrases().duel.results, result.reason)?.({ winner, loser });
    },
  };
}

/**
 * The two players, we on the left, and the games that each has won if the room keeps count.
 * @param {Room<MineBoard>} room
 */
function versus(room) {
  const { members, formerMembers = [], board, roomOptions } = room.state;
  const seated = [...members, ...formerMembers.toReversed()].slice(0, 2).map(({ userId }) => userId);
  const userIds = seated[1] === room.seatId ? seated.toReversed() : seated;
  /** @param {string} userId */
  const side = (userId) =>
    playerItem(room, userId, {
      note: absenceOf(room, userId),
      wins: roomOptions.keepSeconds ? tallyOf(room, userId).wins : undefined,
      "aria-current": userId === board.lastMove?.userId,
    });
  return h("ul.versus", { "aria-label": phrases().standings.gamesWon }, userIds.map(side));
}
