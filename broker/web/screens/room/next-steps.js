// Where to go from a game that has ended.

import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { anotherGameButton } from "./game-choice.js";
import { watcherButton } from "./seat-notice.js";

/** @import { App } from "../../app.js" */
/** @import { Entry } from "../../seat/tickets.js" */
/** @import { Visit } from "../../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 */
export function nextSteps(app, visit) {
  const { room, ticket, isMoving, isParty } = visit;
  const { seat, entry } = ticket;
  const { sessionId, rematch, isPresident } = room.state;
  const label = room.isSolo && !isParty ? words.room.newGame : words.result.again;
  const canPlay = canPlayAgain(visit);
  return [
    rematch && canPlay && !isMoving && h("p.rematch", {}, words.result.rematchOpen),
    h(
      "div.actions.next-steps",
      {},
      canPlay && mainButton(label, () => visit.playAgain(), { "aria-disabled": isMoving }),
      !seat && watcherButton(app, room),
      isParty && isPresident && room.me && anotherGameButton(visit),
      seat &&
        entry?.verb === "quick-match" &&
        button(words.result.newOpponent, () => findAnotherOpponent(app, entry, seat.name)),
      room.hasBoard &&
        button(words.replay.title, () => app.openReplay(sessionId, seat), { "aria-disabled": isMoving }),
      button(isParty && room.me ? words.result.leave : words.result.home, () => app.leave()),
    ),
  ];
}

/**
 * @param {App} app
 * @param {Entry} entry
 * @param {string} name
 */
function findAnotherOpponent(app, entry, name) {
  app.leave(); // so that the last one does not wait for a rematch
  app.enter({ entry }, name);
}

/**
 * Someone who lost their seat can follow the others into the next game.
 * @param {Visit} visit
 */
const canPlayAgain = ({ room, ticket, openCode }) =>
  Boolean(room.me || (ticket.seat && !ticket.displaced && openCode));
