// How the game ended, and where to go from here.

import { lookUp } from "../text/explain.js";
import { words } from "../text/language.js";
import { button, mainButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { ignoreTapsBriefly } from "../ui/double-tap.js";

/** @import { App } from "../app.js" */
/** @import { Result } from "../session/dto.js" */
/** @import { Room } from "../session/room.js" */
/** @import { Visit } from "../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 * @param {Result} result
 */
export function resultCard(app, visit, room, { reason, winnerIds, loserIds }) {
  const us = visit.ticket.seat?.userId ?? "";
  const winners = winnerIds.map((id) => room.nameOf(id)).join(", ");
  const hasWon = winnerIds.includes(us);
  const othersTitle = winners ? words.result.winner(winners) : words.result.over;
  const ourTitle = hasWon ? words.result.won : loserIds.includes(us) && winners && words.result.lost;
  const general = lookUp(words.result.reasons, reason) ?? reason;
  const explanation = room.hasBoard
    ? (room.screen.explainResult?.(room.state) ?? (!room.isSolo && general))
    : general;
  /** @param {HTMLElement} card it can come up under a finger or a key that is still playing */
  const mounted = (card) => {
    card.focus({ preventScroll: true });
    scrollTo(0, 0);
    ignoreTapsBriefly();
  };
  return h(
    "section.card.result",
    { role: "alert", tabindex: -1, "data-won": hasWon, mounted },
    h("h2", {}, ourTitle || othersTitle),
    h("p", {}, explanation),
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
  );
}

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
