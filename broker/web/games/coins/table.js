// The round table: the players in turn order, the direction of play, the clock and the coins.

import { words } from "../../text/language.js";
import { avatar } from "../../ui/avatar.js";
import { h } from "../../ui/dom.js";
import { clock } from "../../ui/figures.js";
import { coin, coinsOf } from "./coin.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

const ROOM_FOR_NAMES = 10;
const URGENT_SECONDS = { game: 30, turn: 5 };

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export function roundTable(visit, state) {
  const direction = state.isClockWise ? words.coin.clockwise : words.coin.anticlockwise;
  const { turnRemainingMs } = state.board;
  return h(
    "div.round-table",
    { inert: state.gameState === "LEE_SOON_SIN" },
    h(
      "div.felt",
      {},
      h("div.direction", { "data-clockwise": state.isClockWise }),
      countdown(visit, state, words.room.timeLeft, state.remainingMs, URGENT_SECONDS.game),
      h("div.coins", {}, coinsOf(state).map(coin)),
      h("small", {}, direction),
    ),
    seats(visit, state),
    countdown(visit, state, words.coin.turnLeft, turnRemainingMs, URGENT_SECONDS.turn),
  );
}

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 * @param {string} label
 * @param {number | null} remainingMs when the state was made
 * @param {number} urgentSeconds
 */
function countdown(visit, state, label, remainingMs, urgentSeconds) {
  if (typeof remainingMs !== "number") return null;
  const passedMs = state.currentPlayer ? visit.stateAgeMs : 0;
  const seconds = Math.max(0, Math.ceil((remainingMs - passedMs) / 1000));
  return clock(label, seconds, { "data-urgent": seconds <= urgentSeconds });
}

/**
 * Each player sees themselves at the bottom, as at a real table.
 * @param {Visit} visit
 * @param {CoinGame} state
 */
function seats(visit, state) {
  const { players, members, currentPlayer } = state;
  const places = state.gameState === "ORDER_REGISTER" ? members.length : players.length;
  const bottom = Math.max(
    0,
    players.findIndex(({ userId }) => userId === visit.me),
  );
  return h(
    "ol.seats",
    {
      "aria-label": words.coin.table,
      "data-crowded": places > ROOM_FOR_NAMES,
      style: { "--places": places },
    },
    players.map((player, place) =>
      h(
        "li",
        {
          key: player.userId,
          "aria-current": player.userId === currentPlayer?.userId,
          style: { "--place": place - bottom },
        },
        avatar(player, state),
        h("bdi", {}, player.name),
      ),
    ),
  );
}
