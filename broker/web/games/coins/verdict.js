// The Lee Soon Sin screen: who pays, and what.

import { words } from "../../text/language.js";
import { mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

/** @param {CoinGame} state */
export const whoPays = ({ isMyTurn, currentPlayer }) =>
  isMyTurn ? words.coin.youPay : words.coin.pays(currentPlayer?.name ?? "");

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export function verdict(visit, state) {
  const { forfeit, timeExpired } = state.board;
  const carryOn = () => visit.act("continue-lee-soon-sin");
  return h(
    "section.verdict",
    { "aria-label": words.coin.shout },
    h("div.portraits", {}, h("i"), h("i")),
    h("small", {}, timeExpired ? words.coin.timeUp : words.coin.twoHeads),
    h("h2", {}, words.coin.shout),
    h("p", {}, whoPays(state)),
    forfeit && h("blockquote", { dir: "auto" }, forfeit),
    (state.isMyTurn || state.isPresident) &&
      mainButton(words.coin.carryOn, carryOn, { "aria-disabled": visit.busy }),
  );
}
