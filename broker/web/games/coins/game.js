// Lee Soon Sin, the coin game: what is said and shown in each phase.

import { lookUp } from "../../text/explain.js";
import { h } from "../../ui/dom.js";
import { namesOrCount } from "../players.js";
import { ranking } from "../ranking.js";
import { phrases } from "../text/phrases.js";
import { turnHeadline } from "../turn.js";
import { coinsOf, luckOf } from "./coin.js";
import { optionFields, optionLines, readOptions } from "./options.js";
import { orderingHeadline, orderingMoves, waitingForPlaces } from "./ordering.js";
import { forfeitCount, table } from "./table.js";
import { Toss } from "./toss.js";
import { loserOf, verdict } from "./verdict.js";

/** @import { Game, Room, Screen } from "../../screens/game.js" */

/**
 * @typedef {object} CoinBoard
 * @property {string | null} forfeit
 * @property {boolean} timeExpired
 * @property {string} [loserId] during a forfeit whose loser is offline
 * @property {Record<string, number>} losses
 * @property {boolean} serverCoins
 * @property {number | null} turnRemainingMs
 */

/** @typedef {Room<CoinBoard>} CoinRoom */

/** @type {Game} */
export const coinGame = {
  title: () => phrases().coin.title,
  summary: () => phrases().coin.summary,
  rules: () => phrases().coin.rules,
  optionLines,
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
    standing: ({ result }, { userId }) => !result && forfeitCount(room, userId),
    draw({ result, gameState }) {
      if (result) return tally(room);
      const [forfeit, coins] = [verdict(room), toss.coins()];
      const moves = () => (gameState === "ORDER_REGISTER" ? orderingMoves(room) : toss.draw());
      return h(
        "div.play.coin-game",
        {},
        table(room, coins, { isCovered: !!forfeit }),
        forfeit ?? h("div.moves", {}, moves()),
      );
    },
    drawShared(state) {
      if (state.result) return tally(room);
      const forfeit = verdict(room);
      return [
        table(room, coinsOf(state), { isCovered: !!forfeit, isShared: true }),
        state.gameState === "ORDER_REGISTER" && waitingForPlaces(room),
        forfeit,
      ];
    },
    featured: () => whoPaidMost(room),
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
    const loser = room.nameOf(loserOf(state));
    return h("span.spoken", {}, `${text.shout} ${state.isMyTurn ? text.youPay : text.pays(loser)}`);
  }
  const luck = luckOf(state);
  if (luck) return h("span.once-landed", {}, text[luck]);
  return turnHeadline(room) ?? text.nobody;
}

/** @param {CoinRoom} room */
function whoPaidMost(room) {
  const { losses } = room.state.board;
  const most = Math.max(1, ...Object.values(losses));
  const userIds = Object.keys(losses).filter((userId) => losses[userId] === most);
  const names = namesOrCount(room, userIds);
  return { userIds, title: names ? phrases().coin.paidMost(names) : phrases().coin.nobodyPaid };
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
