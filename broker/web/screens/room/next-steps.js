// Where to go from a game that has ended.

import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 */
export const nextSteps = (app, visit, room) => [
  room.state.rematch &&
    canPlayAgain(visit, room) &&
    !visit.isMoving &&
    h("p.rematch", {}, words.result.rematchOpen),
  h(
    "div.actions",
    {},
    button(words.result.home, () => app.goHome()),
    nextGameButtons(app, visit, room),
  ),
];

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 */
function nextGameButtons(app, visit, room) {
  const { seat, entry, displaced } = visit.ticket;
  if (!seat || displaced) return null;
  const label = room.isSolo ? words.room.newGame : words.result.again;
  return [
    entry?.verb === "quick-match" && button(words.result.newOpponent, () => app.enter({ entry }, seat.name)),
    canPlayAgain(visit, room) &&
      mainButton(label, () => visit.playAgain(), { "aria-disabled": visit.isMoving }),
  ];
}

/**
 * Someone who lost their seat cannot open the next game, but can follow the others into it.
 * @param {Visit} visit
 * @param {Room} room
 */
function canPlayAgain({ ticket, seatLoss }, room) {
  if (room.me) return true;
  return Boolean(ticket.seat && room.state.rematch) && seatLoss !== "kicked" && seatLoss !== "displaced";
}
