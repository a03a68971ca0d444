// Lee Soon Sin, the coin game: what is said and shown in each phase.

import { lookUp, turnHeadline } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { moves, unplacedNews } from "./moves.js";
import { roundTable } from "./table.js";
import { tally } from "./tally.js";
import { verdict, whoPays } from "./verdict.js";

/** @import { GameState } from "../../session/dto.js" */
/** @import { Visit } from "../../session/visit.js" */
/** @import { Stage } from "../catalog.js" */

/**
 * @typedef {object} CoinBoard
 * @property {string | null} forfeit
 * @property {boolean} timeExpired
 * @property {Record<string, number>} losses
 * @property {boolean} serverCoins
 * @property {number | null} turnRemainingMs
 */

/** @typedef {GameState<CoinBoard>} CoinGame */

/**
 * @param {Visit} visit
 * @returns {Stage<CoinBoard>}
 */
export const coinStage = (visit) => ({
  isContest: () => false,
  headline,
  standing({ board, result }, { userId }) {
    const count = lookUp(board.losses, userId);
    return (
      !result && count !== undefined && h("span.once-landed", { key: count }, words.coin.forfeits(count))
    );
  },
  draw(state) {
    if (state.result) return tally(visit, state);
    return h(
      "div.coin-game",
      {},
      roundTable(visit, state),
      state.gameState === "LEE_SOON_SIN" ? verdict(visit, state) : h("div.moves", {}, moves(visit, state)),
    );
  },
});

/** @param {CoinGame} state */
function headline(state) {
  const { gameState, firstCoinState: first, secondCoinState: second } = state;
  if (gameState === "ORDER_REGISTER") return unplacedNews(state);
  if (gameState === "LEE_SOON_SIN") return h("span.spoken", {}, `${words.coin.shout} ${whoPays(state)}`);
  if (first && second)
    return h("span.once-landed", {}, first === second ? words.coin.reversed : words.coin.safe);
  return turnHeadline(state) ?? words.coin.nobody;
}
