// The current player's buttons.

import { button, mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";
import { canMove } from "../turn.js";
import { coinsOf, mustWait } from "./coin.js";

/** @import { CoinState } from "../../session/dto.js" */
/** @import { Coin } from "./coin.js" */
/** @import { CoinRoom } from "./game.js" */

/** One player's toss. Real coins stay on this page, and can be changed, until they are confirmed. */
export class Toss {
  #room;
  /** @type {{first?: CoinState, second?: CoinState}} */
  #entered = {};

  /** @param {CoinRoom} room */
  constructor(room) {
    this.#room = room;
  }

  /**
   * The coins that are down, and those that this player has entered.
   * @returns {Coin[]}
   */
  coins() {
    const { state } = this.#room;
    if (!state.isMyTurn || state.gameState !== "GAME_PLAYING") this.#entered = {};
    return coinsOf(state).map(({ coinType, side }) => ({
      coinType,
      side: side ?? this.#entered[coinType] ?? null,
    }));
  }

  draw() {
    const { state } = this.#room;
    if (!canMove(this.#room)) return null;
    const text = phrases().coin;
    const untossed = coinsOf(state).flatMap(({ coinType, side }) => (side ? [] : coinType));
    const wait = { "aria-disabled": mustWait(this.#room) };
    if (untossed.length === 0) {
      return h(
        "div.actions",
        {},
        mainButton(text.next, () => this.#pass("next-turn"), wait),
      );
    }

    const skip = untossed.length === 2 && button(text.skip, () => this.#pass("skip-turn"), wait);
    const toss = () => this.#putDown(untossed, {});
    if (state.board.serverCoins) return h("div.actions", {}, skip, mainButton(text.toss, toss, wait));

    const isEntered = this.coins().every(({ side }) => side);
    const confirm = mainButton(text.confirm, () => this.#putDown(untossed, this.#entered), {
      "aria-disabled": !isEntered || this.#room.busy,
    });
    return [
      h(
        "div.real-coins",
        {},
        this.coins().map((coin) => this.#picker(coin, untossed.includes(coin.coinType))),
      ),
      h("div.actions", {}, skip, button(text.tossForMe, toss, wait), confirm),
    ];
  }

  /**
   * @param {Coin} coin
   * @param {boolean} canChange
   */
  #picker({ coinType, side }, canChange) {
    const text = phrases().coin;
    /** @param {"head" | "tail"} choice */
    const option = (choice) =>
      button(
        text[choice],
        () => {
          this.#entered[coinType] = choice;
        },
        {
          "aria-pressed": side === choice,
          "aria-disabled": !canChange || this.#room.busy,
          "data-next": !side,
        },
      );
    return h(
      "div",
      { role: "group", "aria-label": text[coinType] },
      h("small", {}, text[coinType]),
      option("head"),
      option("tail"),
    );
  }

  /**
   * @param {Coin["coinType"][]} coinTypes
   * @param {{first?: CoinState, second?: CoinState}} sides the broker tosses any that is not given
   */
  #putDown(coinTypes, sides) {
    this.#entered = sides;
    for (const coinType of coinTypes) this.#room.send("coin", { coinType, state: sides[coinType] });
  }

  /** @param {string} verb */
  #pass(verb) {
    this.#entered = {};
    this.#room.send(verb);
  }
}
