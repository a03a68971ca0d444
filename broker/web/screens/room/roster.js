// Every seat in the room, with how its player stands and what the host can do about it.

import { words } from "../../text/language.js";
import { avatar } from "../../ui/avatar.js";
import { iconButton } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";

/** @import { Member, Player } from "../../session/dto.js" */
/** @import { Room } from "../../session/room.js" */

/** @param {Room} room */
export const roster = (room) => [
  h("h2", {}, `${words.room.players} · ${room.state.members.length}`),
  h(
    "ul.roster",
    {},
    room.state.members.map((member) => memberRow(room, member)),
    room.state.awaitedPlayers?.map((player) => awaitedRow(room, player)),
  ),
];

/**
 * @param {Room} room
 * @param {Member} member
 */
function memberRow(room, member) {
  const { state } = room;
  const { userId } = member;
  const isAway = room.isAway(userId);
  const roles = [
    userId === room.me && words.room.you,
    userId === state.presidentId && words.room.host,
    member.bot && words.room.bot,
    isAway && words.room.away,
    room.graceLeft(userId),
  ];
  const manage = () => ask(room.nameOf(userId), "", hostChoices(room, member));
  return h(
    "li",
    { key: userId, "data-away": isAway },
    person(room, member, roles.filter(Boolean).join(" · ")),
    h("span.standing", {}, room.hasBoard && room.screen.standing?.(state, member)),
    hostChoices(room, member).length > 0 &&
      iconButton("more", words.room.manage(room.nameOf(userId)), manage),
  );
}

/** @type {(room: Room, player: Player) => import("../../ui/dom.js").Child} */
const awaitedRow = (room, player) =>
  h("li", { key: player.userId, "data-away": true }, person(room, player, words.room.awaited));

/**
 * @param {Room} room
 * @param {Player} player
 * @param {string} note
 */
const person = (room, player, note) => [
  avatar(player, room.state),
  h("span.who", {}, h("bdi", {}, room.nameOf(player.userId)), h("small", {}, note)),
];

/**
 * @param {Room} room
 * @param {Member} member
 */
function hostChoices(room, { userId: targetId, connected, bot }) {
  const { state } = room;
  if (!state.isPresident || state.result || targetId === room.me) return [];
  return [
    connected &&
      !bot && { label: words.room.makeHost, chosen: () => room.send("make-president", { targetId }) },
    !state.isContest && { label: words.room.remove, chosen: () => room.send("kick", { targetId }) },
  ].filter((choice) => choice !== false);
}
