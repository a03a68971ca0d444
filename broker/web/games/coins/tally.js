// Everyone's forfeits, most first.

import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { avatar } from "../../ui/avatar.js";
import { h } from "../../ui/dom.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export function tally(visit, state) {
  const { board, members } = state;
  /** @param {string} userId */
  const paidBy = (userId) => lookUp(board.losses, userId) ?? 0;
  const most = Math.max(1, ...Object.values(board.losses));
  const everyone = new Set([...members.map(({ userId }) => userId), ...Object.keys(board.losses)]);
  /** @param {string} userId */
  const row = (userId) =>
    h(
      "li",
      { style: { "--share": paidBy(userId) / most } },
      avatar(visit.playerOf(userId), state),
      h("bdi", {}, visit.nameOf(userId)),
      h("b", {}, words.coin.forfeits(paidBy(userId))),
    );
  return h(
    "section.card.tally",
    { "aria-label": words.coin.tally },
    h("h2", {}, words.coin.tally),
    h("ol", {}, [...everyone].sort((a, b) => paidBy(b) - paidBy(a)).map(row)),
  );
}
