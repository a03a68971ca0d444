// How everyone stands after the room's games so far.

import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";
import { phrases } from "./text/phrases.js";

/** @import { Room } from "../screens/game.js" */

/** @typedef {{wins: number, losses: number}} Tally */

/** @type {(room: Room, userId: string) => Tally} */
export const tallyOf = ({ state }, userId) =>
  state.standings?.find((row) => row.userId === userId) ?? { wins: 0, losses: 0 };

/** @param {Tally} tally */
export const tallyInWords = ({ wins, losses }) =>
  `${phrases().standings.wins(wins)} · ${phrases().standings.losses(losses)}`;

/**
 * Null until someone has won or lost a game. Equal tallies share a place.
 * @param {Room} room
 */
export function standings(room) {
  const rows = room.state.standings ?? [];
  if (rows.length < 2 || !rows.some(({ wins, losses }) => wins || losses)) return null;
  const items = rows.map(({ userId, wins, losses }) => {
    const place = 1 + rows.findIndex((other) => other.wins === wins && other.losses === losses);
    return h(
      "li",
      { key: userId, "data-leader": place === 1 && wins > 0, "data-own": userId === room.seatId },
      h("b", {}, String(place)),
      avatar(room.playerOf(userId), room.state),
      h("bdi", {}, room.nameOf(userId)),
      h("small", {}, tallyInWords({ wins, losses })),
    );
  });
  const { title } = phrases().standings;
  return h(
    "section.standings",
    { "aria-label": title, style: { "--rows": rows.length } },
    h("h3", {}, title),
    h("ol", {}, items),
  );
}
