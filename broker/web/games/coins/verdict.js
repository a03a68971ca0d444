// The Lee Soon Sin screen: who pays, and what.

import { mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { phrases } from "../text/phrases.js";
import { mustWait } from "./coin.js";

/** @import { CoinRoom } from "./game.js" */

/**
 * The forfeit on show. The broker plays on when the loser drops, but nobody has said that the forfeit
 * is paid. So it stays until this page's player continues, or until someone tosses a coin.
 */
export class Verdict {
  #room;
  /** @type {{loserId: string, timeExpired: boolean, loserWent?: boolean} | null} */
  #shown = null;

  /** @param {CoinRoom} room */
  constructor(room) {
    this.#room = room;
  }

  draw() {
    this.#follow(this.#room.state);
    if (!this.#shown) return null;
    const room = this.#room;
    const { loserId, timeExpired, loserWent } = this.#shown;
    const text = phrases().coin;
    const { board, isMyTurn, isPresident } = room.state;
    const pays = (loserWent ? text.stillPays : text.pays)(room.nameOf(loserId));
    const carryOn = () => {
      if (loserWent) this.#shown = null;
      else room.send("continue-lee-soon-sin");
    };
    return h(
      "section.verdict",
      { "aria-label": text.shout, "data-time-up": timeExpired },
      h("div.portraits", {}, timeExpired ? icon("clock") : [h("i"), h("i")]),
      h("small", {}, timeExpired ? text.timeUp : text.twoHeads),
      h("h2", {}, text.shout),
      h("p", {}, loserId === room.me ? text.youPay : pays),
      board.forfeit && h("blockquote", { dir: "auto" }, board.forfeit),
      (loserWent || isMyTurn || isPresident) &&
        mainButton(text.carryOn, carryOn, { "aria-disabled": mustWait(room) }),
    );
  }

  /** @param {CoinRoom["state"]} state */
  #follow({ gameState, currentPlayer, firstCoinState, players, members, board }) {
    if (gameState === "LEE_SOON_SIN" && currentPlayer) {
      this.#shown = { loserId: currentPlayer.userId, timeExpired: board.timeExpired };
    } else if (this.#shown) {
      const { loserId } = this.#shown;
      this.#shown.loserWent ||= !players.some(({ userId }) => userId === loserId);
      const isPersonsTurn = members.some(({ userId, bot }) => userId === currentPlayer?.userId && !bot);
      if (!this.#shown.loserWent || (isPersonsTurn && firstCoinState)) this.#shown = null;
    }
  }
}
