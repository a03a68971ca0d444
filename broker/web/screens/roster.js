// Every seat at the table, with how its player stands.

import { words } from "../text/language.js";
import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";

/** @import { GameState, Member } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * @param {Visit} visit
 * @param {GameState} state
 * @param {(member: Member) => Child} standingOf
 */
export function roster(visit, state, standingOf) {
  /** @param {Member} member */
  const row = (member) => {
    const isAway = !member.connected && !state.result;
    const roles = [
      member.userId === visit.me && words.room.you,
      member.userId === state.presidentId && words.room.host,
      member.bot && words.room.bot,
      isAway && words.room.away,
    ];
    return h(
      "li",
      { key: member.userId, "data-away": isAway },
      avatar(member, state),
      h("span.who", {}, h("bdi", {}, member.name), h("small", {}, roles.filter(Boolean).join(" · "))),
      h("span.standing", {}, standingOf(member)),
    );
  };
  return [
    h("h2", {}, `${words.room.players} · ${state.members.length}`),
    h("ul.roster", {}, state.members.map(row)),
  ];
}
