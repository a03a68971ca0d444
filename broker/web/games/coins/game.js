// Lee Soon Sin, the coin game: what is said and shown in each phase.

import { lookUp } from "../../text/explain.js";
import { h } from "../../ui/dom.js";
import { ranking } from "../ranking.js";
import { phrases } from "../text/phrases.js";
import { turnHeadline } from "../turn.js";
import { coinsOf } from "./coin.js";
import { optionFields, readOptions } from "./options.js";
import { orderingHeadline, orderingMoves } from "./ordering.js";
import { table } from "./table.js";
import { Toss } from "./toss.js";
import { verdict } from "./verdict.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */

/**
 * @typedef {object} CoinBoard
 * @property {string | null} forfeit
 * @property {boolean} timeExpired
 * @property {Record<string, number>} losses
 * @property {boolean} serverCoins
 * @property {number | null} turnRemainingMs
 */

/** @typedef {Room<CoinBoard>} CoinRoom */

/** @type {Game} */
export const coinGame = {
  title: () => phrases().coin.title,
  summary: () => phrases().coin.summary,
  starts: () => [{ label: phrases().coin.create, fields: optionFields, read: readOptions }],
  graceSeconds: 86_400,
  screen,
};

/**
 * @param {CoinRoom} room
 * @returns {Screen<CoinBoard>}
 */
function screen(room) {
  const toss = new Toss(room);
  return {
    headline: () => headline(room),
    standing({ board, result }, { userId }) {
      const count = lookUp(board.losses, userId);
      return !result && !!count && h("span.once-landed", { key: count }, phrases().coin.forfeits(count));
    },
    draw({ result, gameState }) {
      if (result) return tally(room);
      const [forfeit, coins] = [verdict(room), toss.coins()];
      const moves = () => (gameState === "ORDER_REGISTER" ? orderingMoves(room) : toss.draw());
      return h(
        "div.play.coin-game",
        {},
        table(room, coins, !!forfeit),
        forfeit ?? h("div.moves", {}, moves()),
      );
    },
    explainError({ errorType }) {
      // The forfeit screen tells both: the time is up, or its loser has gone.
      const isForfeit = room.state.gameState === "LEE_SOON_SIN";
      if (errorType === "GAME_TIME_EXPIRED" || (errorType === "TURN_SKIPPED" && isForfeit)) return "";
      return lookUp(phrases().coin.refusals, errorType);
    },
  };
}

/** @param {CoinRoom} room */
function headline(room) {
  const { state } = room;
  const text = phrases().coin;
  if (state.gameState === "ORDER_REGISTER") return orderingHeadline(room);
  if (state.gameState === "LEE_SOON_SIN") {
    const loser = room.nameOf(state.currentPlayer?.userId ?? null);
    return h("span.spoken", {}, `${text.shout} ${state.isMyTurn ? text.youPay : text.pays(loser)}`);
  }
  const [first, second] = coinsOf(state).map(({ side }) => side);
  if (first && second) return h("span.once-landed", {}, first === second ? text.reversed : text.safe);
  return turnHeadline(room) ?? text.nobody;
}

/** @param {CoinRoom} room */
function tally(room) {
  const { board, members } = room.state;
  const everyone = new Set([...members.map(({ userId }) => userId), ...Object.keys(board.losses)]);
  const rows = Array.from(everyone, (userId) => {
    const count = lookUp(board.losses, userId) ?? 0;
    return { userId, count, label: phrases().coin.forfeits(count) };
  });
  rows.sort((a, b) => b.count - a.count);
  return ranking(room, phrases().coin.tally, rows);
}
