// The evening's forfeits, most first.

import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export function tally(visit, { board }) {
  const losses = Object.entries(board.losses).sort(([, a], [, b]) => b - a);
  /** @param {[string, number]} loss */
  const row = ([userId, count]) =>
    h(
      "li",
      { style: { "--share": count / losses[0][1] } },
      h("bdi", {}, visit.nameOf(userId)),
      h("b", {}, words.coin.forfeits(count)),
    );
  return h(
    "section.card.tally",
    { "aria-label": words.coin.tally },
    h("h2", {}, words.coin.tally),
    losses.length ? h("ol", {}, losses.map(row)) : h("p.help", {}, words.coin.noForfeits),
  );
}
