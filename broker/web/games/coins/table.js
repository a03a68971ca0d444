// The table: the players in turn order, the direction of play, the clocks and the coins.
// It is round for a few players. More sit along a long table, which has room for every name.

import { words } from "../../text/language.js";
import { avatar } from "../../ui/avatar.js";
import { h } from "../../ui/dom.js";
import { countdown } from "../../ui/figures.js";
import { phrases } from "../text/phrases.js";
import { coin, coinsOf } from "./coin.js";

/** @import { Coin } from "./coin.js" */
/** @import { CoinRoom } from "./game.js" */

const ROUND_TABLE_SEATS = 8;
const URGENT_SECONDS = { game: 30, turn: 5 };

/**
 * @param {CoinRoom} room
 * @param {Coin[]} coins
 * @param {boolean} isCovered by the forfeit screen
 */
export function table(room, coins, isCovered) {
  const { state } = room;
  const text = phrases().coin;
  const expected = state.gameState === "ORDER_REGISTER" ? state.members.filter((each) => each.connected) : [];
  const places = Math.max(expected.length, state.players.length);
  // The state turns round only when the turn passes, but the table shows it as soon as the tails land.
  const isClockwise = state.isClockWise !== coinsOf(state).every(({ side }) => side === "tail");
  const passedMs = state.gameState === "GAME_PLAYING" && state.currentPlayer ? room.stateAgeMs : 0;
  return h(
    "div.board.coin-table",
    {
      inert: isCovered,
      "data-shape": places > ROUND_TABLE_SEATS ? "long" : "round",
      style: { "--places": places, "--rows": Math.ceil(places / 2) },
    },
    h(
      "div.felt",
      {},
      h("div.direction", { "data-clockwise": isClockwise }),
      countdown(words.room.timeLeft, state.remainingMs, passedMs, URGENT_SECONDS.game),
      h("div.coins", {}, coins.map(coin)),
      h("small.once-landed", { key: Number(isClockwise) }, isClockwise ? text.clockwise : text.anticlockwise),
    ),
    seats(room, places),
    countdown(text.turnLeft, state.board.turnRemainingMs, passedMs, URGENT_SECONDS.turn),
  );
}

/**
 * At a round table each player sees themselves at the bottom. A long one runs down its right side first.
 * @param {CoinRoom} room
 * @param {number} places
 */
function seats(room, places) {
  const { state } = room;
  const ownPlace = state.players.findIndex(({ userId }) => userId === room.me);
  const rows = Math.ceil(places / 2);
  return h(
    "ol.seats",
    { "aria-label": phrases().coin.table },
    state.players.map((player, place) =>
      h(
        "li",
        {
          key: player.userId,
          "aria-current": player.userId === state.currentPlayer?.userId,
          "data-own": place === ownPlace,
          style: {
            "--place": place - Math.max(0, ownPlace),
            "--row": place < rows ? place + 1 : 2 * rows - place,
            "--column": place < rows ? 3 : 1,
          },
        },
        avatar(player, state),
        h("bdi", {}, room.nameOf(player.userId)),
      ),
    ),
  );
}
