// How everyone stands after the room's games so far.

import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";
import { phrases } from "./text/phrases.js";

/** @import { Room } from "../screens/game.js" */

/** @type {(room: Room, userId: string) => {wins: number, losses: number}} */
export const tallyOf = ({ state }, userId) =>
  state.standings?.find((row) => row.userId === userId) ?? { wins: 0, losses: 0 };

/** @type {(room: Room, userId: string) => boolean} */
export function isLeader(room, userId) {
  const [best, tally] = [room.state.standings?.[0], tallyOf(room, userId)];
  return tally.wins > 0 && tally.wins === best?.wins && tally.losses === best.losses;
}

/**
 * Null until someone has won or lost a game. Equal tallies share a place.
 * @param {Room} room
 */
export function standings(room) {
  const rows = room.state.standings ?? [];
  if (rows.length < 2 || !rows.some(({ wins, losses }) => wins || losses)) return null;
  const text = phrases().standings;
  const items = rows.map(({ userId, wins, losses }) => {
    const place = 1 + rows.findIndex((other) => other.wins === wins && other.losses === losses);
    return h(
      "li",
      { key: userId, "data-leader": isLeader(room, userId), "data-own": userId === room.seatId },
      h("b", {}, String(place)),
      avatar(room.playerOf(userId), room.state),
      h("bdi", {}, room.nameOf(userId)),
      h("small", {}, `${text.wins(wins)} · ${text.losses(losses)}`),
    );
  });
  return h(
    "section.standings",
    { "aria-label": text.title, style: { "--rows": rows.length } },
    h("h3", {}, text.title),
    h("ol", {}, items),
  );
}
