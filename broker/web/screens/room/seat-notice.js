// What someone without a seat is told, and the ways to get one.

import { joining } from "../../session/entrances.js";
import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/** @param {Room} room */
export function canBeJoined({ state, game }) {
  const isOpen = state.gameState === "WAITING_ROOM" || (state.roomOptions.lateJoin && !state.result);
  return Boolean(isOpen) && state.members.length < game.description.maxPlayers;
}

/**
 * @param {Visit} visit
 * @param {Room} room
 */
export function seatLossNotice(visit, room) {
  const loss = visit.seatLoss;
  const text = lookUp(words.seatLoss, loss ?? "");
  const canRejoin = loss !== "displaced" && loss !== "kicked" && canBeJoined(room);
  return (
    text &&
    h(
      "div.notice",
      { role: "alert", mounted: () => scrollTo(0, 0) },
      h("p", {}, text),
      loss === "displaced" && button(words.room.reclaim, () => visit.reclaim()),
      canRejoin && button(words.room.joinAgain, () => visit.joinAgain(room.state.entryCode)),
    )
  );
}

/**
 * @param {App} app
 * @param {Room} room that we watch
 */
export function watcherButton(app, room) {
  const { entryCode, members, result } = room.state;
  if (result) return null;
  const [ticket] = app.ticketsFor(entryCode);
  if (ticket) return button(words.home.returnAs(ticket.seat.name), () => app.open(ticket));
  const signedIn = members.find(({ userId }) => userId === app.client.userId);
  if (signedIn)
    return button(words.home.returnAs(signedIn.name), () => app.enter(joining(entryCode), signedIn.name));
  const askForName = () => {
    app.goHome();
    app.invitation = entryCode;
  };
  return canBeJoined(room) && button(words.room.takeSeat, askForName);
}
