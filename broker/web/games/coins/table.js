// The table: the players in turn order, the direction of play, the clocks and the coins.
// It is round for a few players. More sit along a long table, which has room for every name.
// The shared screen has an oval one.

import { lookUp } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { countdown } from "../../ui/figures.js";
import { absenceOf, playerItem, seatedIds } from "../players.js";
import { phrases } from "../text/phrases.js";
import { coin, luckOf } from "./coin.js";

/** @import { Coin } from "./coin.js" */
/** @import { CoinRoom } from "./game.js" */

const ROUND_TABLE_SEATS = 8;
const URGENT_SECONDS = { game: 30, turn: 5 };
const OVAL_RIM = ovalRim(2.4);

/**
 * @param {CoinRoom} room
 * @param {Coin[]} coins
 * @param {{isCovered: boolean, isShared?: boolean}} how it is covered by the forfeit screen
 */
export function table(room, coins, { isCovered, isShared = false }) {
  const { state } = room;
  const text = phrases().coin;
  const expected = state.gameState === "ORDER_REGISTER" ? state.members.filter((each) => each.connected) : [];
  const places = Math.max(expected.length, seatedIds(room).length);
  const luck = luckOf(state);
  // The state turns round only when the turn passes, but the table shows it as soon as the tails land.
  const isClockwise = state.isClockWise !== (luck === "reversed");
  const passedMs = state.gameState === "GAME_PLAYING" && state.currentPlayer ? room.stateAgeMs : 0;
  const phoneShape = places > ROUND_TABLE_SEATS ? "long" : "round";
  return h(
    "div.board.coin-table",
    {
      inert: isCovered,
      "data-shape": isShared ? "oval" : phoneShape,
      style: { "--places": places, "--rows": Math.ceil(places / 2) },
    },
    h(
      "div.felt",
      {},
      h("div.direction", { "data-clockwise": isClockwise }),
      countdown(words.room.timeLeft, state.remainingMs, passedMs, URGENT_SECONDS.game),
      h("div.coins", {}, coins.map(coin)),
      isShared && luck
        ? h("strong.splash", { "data-luck": luck }, text.splash[luck])
        : h(
            "small.once-landed",
            { key: Number(isClockwise) },
            isClockwise ? text.clockwise : text.anticlockwise,
          ),
    ),
    seats(room, places, isShared),
    countdown(text.turnLeft, state.board.turnRemainingMs, passedMs, URGENT_SECONDS.turn),
  );
}

/**
 * At a round table each player sees themselves at the bottom. A long one runs down its right side first.
 * @param {CoinRoom} room
 * @param {number} places
 * @param {boolean} isShared
 */
function seats(room, places, isShared) {
  const userIds = seatedIds(room);
  const ownPlace = Math.max(0, userIds.indexOf(room.me ?? ""));
  const rows = Math.ceil(places / 2);
  return h(
    "ol.seats",
    { "aria-label": phrases().coin.table },
    userIds.map((userId, place) =>
      playerItem(room, userId, {
        note: isShared && (absenceOf(room, userId) || forfeitCount(room, userId)),
        style: {
          "--place": place - ownPlace,
          "--row": place < rows ? place + 1 : 2 * rows - place,
          "--column": place < rows ? 3 : 1,
          ...(isShared && onTheOval(place, places)),
        },
      }),
    ),
  );
}

/**
 * Angles at equal distances along an oval, clockwise from the bottom. Equal angles would crowd its ends.
 * @param {number} aspect its width over its height
 */
function ovalRim(aspect) {
  const step = 0.01;
  const angles = [];
  for (
    let angle = 0;
    angle < 2 * Math.PI;
    angle += step / Math.hypot(aspect * Math.cos(angle), Math.sin(angle))
  ) {
    angles.push(angle);
  }
  return angles;
}

/**
 * Two players take the ends.
 * @param {number} place
 * @param {number} places
 */
function onTheOval(place, places) {
  const share = place / places + (places <= 2 ? 0.25 : 0);
  const angle = OVAL_RIM[Math.floor(share * OVAL_RIM.length)];
  return { "--x": -Math.sin(angle), "--y": Math.cos(angle) };
}

/**
 * @param {CoinRoom} room
 * @param {string} userId
 */
export function forfeitCount({ state }, userId) {
  const count = lookUp(state.board.losses, userId);
  return !!count && h("span.once-landed", { key: count }, phrases().coin.forfeits(count));
}
