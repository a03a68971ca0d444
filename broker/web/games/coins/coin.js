// The two coins.

import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";

/** @import { CoinState } from "../../session/dto.js" */
/** @import { CoinRoom } from "./game.js" */

/** @typedef {{coinType: "first" | "second", side: CoinState}} Coin */

const FLIP_MS = 700; // as --flip in coin.css

const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * When time runs out the state shows two heads, which nobody threw.
 * @param {CoinRoom["state"]} state
 * @returns {Coin[]}
 */
export const coinsOf = ({ board, firstCoinState, secondCoinState }) => [
  { coinType: "first", side: board.timeExpired ? null : firstCoinState },
  { coinType: "second", side: board.timeExpired ? null : secondCoinState },
];

/**
 * What the toss means once both coins are down, unless it is a forfeit.
 * @param {CoinRoom["state"]} state
 */
export function luckOf(state) {
  const [first, second] = coinsOf(state).map(({ side }) => side);
  if (!first || !second || state.gameState !== "GAME_PLAYING") return null;
  return first === second ? "reversed" : "safe";
}

/**
 * Whether buttons must wait, so that a turn does not pass before anyone has seen the coins land.
 * @param {CoinRoom} room
 */
export function mustWait({ state, stateAgeMs, busy }) {
  return busy || (!prefersCalm.matches && coinsOf(state).every(({ side }) => side) && stateAgeMs < FLIP_MS);
}

/** @param {Coin} coin */
export const coin = ({ coinType, side }) =>
  h(
    "div.coin",
    {
      role: "img",
      "aria-label": `${phrases().coin[coinType]}: ${phrases().coin[side ?? "untossed"]}`,
      "data-side": side,
    },
    h("i.head"),
    h("i.tail"),
  );
