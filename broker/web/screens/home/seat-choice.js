// The question for a browser that comes to a room in which it already has a seat.

import { words } from "../../text/language.js";
import { ask } from "../../ui/dialog.js";

/** @import { SavedTicket } from "../../seat/tickets.js" */

/**
 * @param {SavedTicket[]} tickets
 * @param {(ticket: SavedTicket) => void} resume
 * @param {string} otherLabel
 * @param {() => void} [other] what the player set out to do
 */
export const askWhichSeat = (tickets, resume, otherLabel, other = () => {}) =>
  ask(words.home.seatedTitle, words.home.seated, [
    { label: otherLabel, chosen: other },
    ...tickets.map((ticket) => ({
      label: words.home.returnAs(ticket.seat.name),
      chosen: () => resume(ticket),
      isMain: true,
    })),
  ]);
