// The players, in words and as items of a list.

import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";
import { phrases } from "./text/phrases.js";

/** @import { Room } from "../screens/game.js" */
/** @import { Child, Props } from "../ui/dom.js" */

const FEW_NAMES = 3;

/** @type {(room: Room, userIds: string[]) => string} */
export const namesOf = (room, userIds) => userIds.map((userId) => room.nameOf(userId)).join(", ");

/** @param {string[]} userIds */
export const areFew = (userIds) => userIds.length <= FEW_NAMES;

/** @type {(room: Room, userIds: string[]) => string} short enough for a title */
export const namesOrCount = (room, userIds) =>
  areFew(userIds) ? namesOf(room, userIds) : phrases().ending.players(userIds.length);

/**
 * Every seat in the turn order, so that a player who drops keeps their place.
 * @param {Room} room
 */
export const seatedIds = ({ state }) => state.turnOrder ?? state.players.map(({ userId }) => userId);

/**
 * Why a seat's person is not playing it, if they are not.
 * @param {Room} room
 * @param {string} userId
 */
export function absenceOf(room, userId) {
  const hasStandIn = room.state.members.some((member) => member.userId === userId && member.standIn);
  return hasStandIn ? phrases().shared.standIn : room.isAway(userId) && phrases().shared.away;
}

/**
 * @param {Room} room
 * @param {string} userId
 * @param {{note?: Child, wins?: number} & Props} [details] and the item's attributes
 */
export const playerItem = (room, userId, { note, wins, ...props } = {}) =>
  h(
    "li.player",
    {
      key: userId,
      "aria-current": userId === room.state.currentPlayer?.userId,
      "data-own": userId === room.me,
      "data-away": room.isAway(userId),
      ...props,
    },
    avatar(room.playerOf(userId), room.state),
    h("bdi", {}, room.nameOf(userId)),
    note && h("small", {}, note),
    wins !== undefined && h("b", { title: phrases().standings.gamesWon }, String(wins)),
  );
