// The waiting room: how to join, what will be played, and who is here.

import { absenceOf, playerItem } from "../games/players.js";
import { isLeader, tallyOf } from "../games/standings.js";
import { phrases } from "../games/text/phrases.js";
import { h } from "../ui/dom.js";
import { closedPoster, joinPoster } from "./join.js";

/** @import { ShownRoom } from "../screens/game.js" */
/** @import { Invitation } from "./join.js" */

const SEATS_IN_A_ROW = 6;

/** @param {ShownRoom} room */
const missingPlayers = ({ game, state }) => game.description.minPlayers - state.players.length;

/** @param {ShownRoom} room */
export function lobbyHeadline(room) {
  const [text, missing] = [phrases().shared, missingPlayers(room)];
  return missing > 0 ? text.needPlayers(missing) : text.hostStarts(room.nameOf(room.state.presidentId));
}

/**
 * @param {ShownRoom} room
 * @param {Invitation | null} invitation
 */
export function lobby(room, invitation) {
  const { game, state } = room;
  const [rules, options] = [game.rules(), game.optionLines(state.options ?? {})];
  return [
    invitation ? joinPoster(invitation) : closedPoster(),
    h(
      "section.billing",
      {},
      h("div.cover"),
      h("h2", {}, game.title()),
      h(
        "ol",
        {},
        rules.map((rule) => h("li", {}, rule)),
      ),
      h(
        "ul",
        {},
        options.map((line) => h("li", { dir: "auto" }, line)),
      ),
    ),
    crowd(room),
  ];
}

/** @param {ShownRoom} room */
function crowd(room) {
  const { members, awaitedPlayers = [], roomOptions } = room.state;
  const text = phrases().shared;
  const taken = members.length + awaitedPlayers.length;
  const seatsOnOffer = roomOptions.locked ? 1 : Math.min(room.game.description.maxPlayers, SEATS_IN_A_ROW);
  const places = Math.max(taken, seatsOnOffer);
  const rows = Math.ceil(Math.sqrt(places / SEATS_IN_A_ROW));
  return h(
    "ul.crowd",
    { "aria-label": text.players, style: { "--rows": rows, "--columns": Math.ceil(places / rows) } },
    members.map(({ userId }) =>
      playerItem(room, userId, { note: noteOn(room, userId), "data-leader": isLeader(room, userId) }),
    ),
    awaitedPlayers.map(({ userId }) => playerItem(room, userId, { note: text.awaited, "data-away": true })),
    Array.from({ length: places - taken }, () => h("li.free-seat", { "aria-hidden": true })),
  );
}

/**
 * @param {ShownRoom} room
 * @param {string} userId
 */
function noteOn(room, userId) {
  const { wins, losses } = tallyOf(room, userId);
  const isHost = userId === room.state.presidentId;
  const hasPlayed = wins + losses > 0;
  return (
    absenceOf(room, userId) ||
    (hasPlayed && phrases().standings.wins(wins)) ||
    (isHost && phrases().shared.host)
  );
}
