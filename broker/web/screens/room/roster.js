// Every seat in the room, with how its player stands.

import { words } from "../../text/language.js";
import { avatar } from "../../ui/avatar.js";
import { h } from "../../ui/dom.js";

/** @import { ReplayRoom } from "../../replay/replay.js" */
/** @import { Member, Player } from "../../session/dto.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Child } from "../../ui/dom.js" */

/**
 * @param {Room | ReplayRoom} room
 * @param {(player: Player) => Child} [menuFor] what the host can do about someone
 */
export function roster(room, menuFor) {
  const { state } = room;
  /** @type {(player: Player, note: string, isDimmed: boolean, standing?: Child) => Child} */
  const row = (player, note, isDimmed, standing) =>
    h(
      "li",
      { key: player.userId, "data-away": isDimmed },
      avatar(player, state),
      h("span.who", {}, h("bdi", {}, room.nameOf(player.userId)), h("small", {}, note)),
      h("span.standing", {}, standing),
      menuFor?.(player),
    );
  /** @param {Member} member */
  const memberRow = (member) => {
    const departure = departureOf(room, member);
    const standing = room.hasBoard && room.screen.standing?.(state, member);
    return row(member, departure ?? roles(room, member), !!departure || room.isAway(member.userId), standing);
  };
  return [
    h("h2", {}, `${words.room.players} · ${state.members.length}`),
    h(
      "ul.roster",
      {},
      state.members.map(memberRow),
      state.awaitedPlayers?.map((player) => row(player, words.room.awaited, true)),
    ),
  ];
}

/**
 * @param {Room | ReplayRoom} room
 * @param {Member} member
 */
function roles(room, { userId, bot, standIn }) {
  const labels = [
    userId === room.me && words.room.you,
    userId === room.state.presidentId && words.room.host,
    standIn ? words.room.standIn : bot && words.room.bot,
    room.isAway(userId) && words.room.away,
    room.graceLeft(userId),
  ];
  return labels.filter(Boolean).join(" · ");
}

/**
 * A result names its winners and losers among the members, even those who have gone.
 * @param {Room | ReplayRoom} room
 * @param {Member} member
 */
function departureOf({ state }, { userId }) {
  const former = state.formerMembers?.find((player) => player.userId === userId);
  return former && (former.reason === "kicked" ? words.room.removed : words.room.left);
}
