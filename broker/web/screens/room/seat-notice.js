// What someone without a seat is told, and the ways to get one.

import { joining } from "../../seat/entrances.js";
import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { canBeJoined } from "./invitation.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 */
export function seatLossNotice(app, visit) {
  const { room, seatLoss: loss } = visit;
  const text = lookUp(words.seatLoss, loss ?? "");
  // After the end, the result has the button.
  const canRejoin = loss !== "displaced" && !room.state.result && canBeJoined(room);
  return (
    text &&
    h(
      "div.notice",
      { role: "alert", mounted: () => scrollTo(0, 0) },
      h("p", {}, text),
      loss === "displaced" && button(words.room.reclaim, () => app.seat.reclaim()),
      canRejoin && button(words.room.joinAgain, () => visit.joinAgain()),
    )
  );
}

/**
 * @param {App} app
 * @param {Room} room that we watch
 */
export function watcherButton(app, room) {
  const { entryCode, members, result } = room.state;
  const [ticket] = app.ticketsFor(entryCode);
  const isOpen = canBeJoined(room);
  if (ticket && (isOpen || ticket.sessionId === room.state.sessionId))
    return button(words.home.returnAs(ticket.seat.name), () => app.rejoin(ticket));
  const signedIn = !result && members.find(({ userId }) => userId === app.client.userId);
  if (signedIn)
    return button(words.home.returnAs(signedIn.name), () => app.enter(joining(entryCode), signedIn.name));
  return isOpen && button(result ? words.room.joinNext : words.room.takeSeat, () => app.invite(entryCode));
}
