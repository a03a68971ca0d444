// Lee Soon Sin, the coin game: what is said and shown in each phase.

import { turnHeadline } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { moves, unplaced } from "./moves.js";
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
  standing({ board }, { userId }) {
    return Object.hasOwn(board.losses, userId) && words.coin.forfeits(board.losses[userId]);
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
  if (gameState === "ORDER_REGISTER") {
    const names = unplaced(state).map(({ name }) => name);
    return names.length ? words.coin.unplaced(names.join(", ")) : words.coin.allPlaced;
  }
  if (gameState === "LEE_SOON_SIN") return h("span.spoken", {}, `${words.coin.shout} ${whoPays(state)}`);
  if (first && second)
    return h("span.once-landed", {}, first === second ? words.coin.reversed : words.coin.safe);
  return turnHeadline(state) ?? words.coin.nobody;
}
