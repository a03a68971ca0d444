// The buttons under the table.

import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { askFirst } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { coinsOf, isFlipping } from "./coin.js";

/** @import { Visit } from "../../session/visit.js" */
/** @import { CoinGame } from "./stage.js" */

/** @param {CoinGame} state */
const unplaced = ({ members, players }) =>
  members.filter((member) => member.connected && !players.some(({ userId }) => userId === member.userId));

/** @param {CoinGame} state */
export function unplacedNews(state) {
  const names = unplaced(state).map(({ name }) => name);
  return names.length ? words.coin.unplaced(names.join(", ")) : words.coin.allPlaced;
}

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
export function moves(visit, state) {
  if (state.gameState === "ORDER_REGISTER") return h("div.actions", {}, orderingMoves(visit, state));
  return state.isMyTurn && turnMoves(visit, state);
}

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
function orderingMoves(visit, state) {
  const late = unplaced(state);
  const wait = { "aria-disabled": visit.busy };
  if (late.some(({ userId }) => userId === visit.me)) {
    return mainButton(words.coin.register, () => visit.act("register-order"), wait);
  }
  if (!state.isPresident) return h("p.help", {}, words.lobby.waitingFor(visit.nameOf(state.presidentId)));
  const force = () =>
    askFirst(unplacedNews(state), words.coin.playAnyway, () => visit.act("start-playing", { force: true }));
  return late.length
    ? button(words.coin.playAnyway, force, wait)
    : mainButton(words.coin.play, () => visit.act("start-playing"), wait);
}

/**
 * @param {Visit} visit
 * @param {CoinGame} state
 */
function turnMoves(visit, state) {
  const { serverCoins } = state.board;
  const untossed = coinsOf(state)
    .filter(({ side }) => !side)
    .map(({ coinType }) => coinType);
  // A second tap must not pass the turn before anyone has seen the coins land.
  const wait = { "aria-disabled": visit.busy || isFlipping(visit, state) };
  const toss = () => {
    for (const coinType of untossed) visit.act("coin", { coinType });
  };
  return [
    h(
      "div.actions",
      {},
      untossed.length === 2 && button(words.coin.skip, () => visit.act("skip-turn"), wait),
      untossed.length
        ? mainButton(words.coin.toss, toss, wait)
        : mainButton(words.coin.next, () => visit.act("next-turn"), wait),
    ),
    !serverCoins && untossed.length > 0 && realCoin(visit, untossed[0]),
  ];
}

/**
 * @param {Visit} visit
 * @param {"first" | "second"} coinType
 */
function realCoin(visit, coinType) {
  /** @param {"head" | "tail"} state */
  const call = (state) => button(words.coin[state], () => visit.act("coin", { coinType, state }));
  const label = words.coin[coinType];
  return h(
    "div.real-coin",
    { role: "group", "aria-label": label },
    h("small", {}, label),
    call("head"),
    call("tail"),
  );
}
