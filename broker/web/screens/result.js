// How the game ended: who won or paid, and why.

import { areFew, namesOf, namesOrCount } from "../games/players.js";
import { standings } from "../games/standings.js";
import { phrases } from "../games/text/phrases.js";
import { lookUp } from "../text/explain.js";
import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";
import { ignoreTapsBriefly } from "../ui/double-tap.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { ShownRoom } from "./game.js" */

/** @typedef {{title: string, userIds: string[], kind: "winners" | "losers"}} Outcome */

/**
 * The ending as an onlooker would tell it, and whom it is about.
 * @param {ShownRoom} room
 * @returns {Outcome}
 */
export function outcomeOf(room) {
  const { winnerIds = [], loserIds = [] } = room.state.result ?? {};
  const text = phrases().ending;
  /** @type {(kind: Outcome["kind"], userIds: string[]) => Outcome} */
  const about = (kind, userIds) => ({
    title: text[kind](namesOrCount(room, userIds), userIds.length),
    userIds,
    kind,
  });
  if (winnerIds.length > 0) return about("winners", winnerIds);
  const featured = room.hasBoard && room.screen.featured?.(room.state);
  if (featured) return { ...featured, kind: "losers" };
  if (loserIds.length > 0 && !room.isSolo) return about("losers", loserIds);
  return { title: text.over, userIds: [], kind: "losers" };
}

/**
 * Why the game ended.
 * @param {ShownRoom} room
 */
export function explanationOf(room) {
  const reason = room.state.result?.reason ?? "";
  const general = lookUp(phrases().ending.reasons, reason) ?? reason;
  return room.hasBoard ? (room.screen.explainResult?.(room.state) ?? (!room.isSolo && general)) : general;
}

/**
 * The ending as this viewer should hear it.
 * @param {ShownRoom} room
 */
export function resultSummary(room) {
  const { winnerIds = [], loserIds = [] } = room.state.result ?? {};
  const { title, userIds, kind } = outcomeOf(room);
  const text = phrases().ending;
  const us = room.seatId ?? "";
  const hasWon = winnerIds.includes(us);
  const hasLost = loserIds.includes(us) && !room.isSolo;
  const avatars = userIds.map((userId) => avatar(room.playerOf(userId), room.state));
  const honours = avatars.length > 0 && h("span.honours", { "data-kind": kind }, avatars);
  const isNamed = hasWon ? winnerIds.length === 1 : !hasLost && areFew(winnerIds);
  const wonBy = winnerIds.length > 0 && !isNamed && text.wonBy(namesOf(room, winnerIds));
  const ourTitle = hasWon ? text.won : hasLost && text.lost;
  return h(
    "div.summary",
    {},
    h("h2", {}, !wonBy && honours, h("span", {}, ourTitle || title)),
    h("p", {}, explanationOf(room)),
    wonBy && h("p.won-by", {}, honours, h("span", {}, wonBy)),
  );
}

/**
 * @param {ShownRoom} room
 * @param {Child} actions where to go from here
 */
export function resultCard(room, actions) {
  const hasWon = room.state.result?.winnerIds.includes(room.seatId ?? "");
  /** @param {HTMLElement} card it can come up under a finger or a key that is still playing */
  const mounted = (card) => {
    card.focus({ preventScroll: true });
    scrollTo(0, 0);
    ignoreTapsBriefly();
  };
  return h(
    "section.card.result",
    { role: "alert", tabindex: -1, "data-won": hasWon, mounted },
    resultSummary(room),
    actions,
    standings(room),
  );
}
