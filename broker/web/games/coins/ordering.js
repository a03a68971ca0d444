// Taking places in the turn order, before play begins.

import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { askFirst } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { namesOf, playerItem } from "../players.js";
import { phrases } from "../text/phrases.js";

/** @import { CoinRoom } from "./game.js" */

const NAMES_IN_HEADLINE = 2;

/** @param {CoinRoom} room */
const unplaced = ({ state: { members, players } }) =>
  members
    .filter((member) => member.connected && !players.some(({ userId }) => userId === member.userId))
    .map(({ userId }) => userId);

/** @param {CoinRoom} room */
const whoIsUnplaced = (room) => phrases().coin.unplaced(namesOf(room, unplaced(room)));

/** @param {CoinRoom} room */
export function orderingHeadline(room) {
  const { length } = unplaced(room);
  if (length > NAMES_IN_HEADLINE) return phrases().coin.manyUnplaced(length);
  return length ? whoIsUnplaced(room) : phrases().coin.allPlaced;
}

/** @param {CoinRoom} room */
export const orderingMoves = (room) =>
  room.me !== null && !room.isReplay && h("div.actions", {}, nextMove(room, room.me));

/** @param {CoinRoom} room */
export const waitingForPlaces = (room) =>
  h(
    "ul.unplaced",
    { "aria-label": whoIsUnplaced(room) },
    unplaced(room).map((userId) => playerItem(room, userId)),
  );

/**
 * @param {CoinRoom} room
 * @param {string} me
 */
function nextMove(room, me) {
  const { isPresident, presidentId } = room.state;
  const [text, late] = [phrases().coin, unplaced(room)];
  const wait = { "aria-disabled": room.busy };
  if (late.includes(me)) return mainButton(text.register, () => room.send("register-order"), wait);
  if (!isPresident) return h("p.help", {}, words.lobby.waitingFor(room.nameOf(presidentId)));
  if (late.length === 0) return mainButton(text.play, () => room.send("start-playing"), wait);
  const force = () => room.send("start-playing", { force: true });
  return button(text.playAnyway, () => askFirst(whoIsUnplaced(room), text.playAnyway, force), wait);
}
