// The two coins.

import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";

/** @import { CoinState } from "../../session/dto.js" */
/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

/** @typedef {{coinType: "first" | "second", side: CoinState}} Coin */

const FLIP_MS = 700; // as --flip in coins.css

const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {CoinGame} state
 * @returns {Coin[]}
 */
export const coinsOf = (state) => [
  { coinType: "first", side: state.firstCoinState },
  { coinType: "second", side: state.secondCoinState },
];

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export const isFlipping = (visit, state) =>
  !prefersCalm.matches && coinsOf(state).every(({ side }) => side) && visit.stateAgeMs < FLIP_MS;

/** @param {Coin} coin */
export const coin = ({ coinType, side }) =>
  h(
    "div.coin",
    {
      role: "img",
      "aria-label": `${words.coin[coinType]}: ${words.coin[side ?? "untossed"]}`,
      "data-side": side,
    },
    h("i.head"),
    h("i.tail"),
  );
