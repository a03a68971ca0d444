// The Lee Soon Sin screen: who pays, and what.

import { isText, storedForViewer } from "../../storage.js";
import { mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { phrases } from "../text/phrases.js";
import { mustWait } from "./coin.js";

/** @import { CoinRoom } from "./game.js" */

/** @typedef {{loserId: string, timeExpired: boolean, loserWent: boolean}} Forfeit */

/** Only the page knows of a forfeit whose loser has gone, so the tab keeps it through a reload. */
const saved = storedForViewer(
  "forfeit",
  (value) => value === null || isText(value.loserId),
  /** @type {Forfeit | null} */ (null),
);

/**
 * The forfeit on show. The broker plays on when the loser drops, but nobody has said that the forfeit
 * is paid. So it stays until this page's player continues, or until someone tosses a coin.
 * @param {CoinRoom} room
 */
export function verdict(room) {
  const before = saved.read(room);
  const forfeit = forfeitOnShow(room.state, before);
  if (JSON.stringify(forfeit) !== JSON.stringify(before)) saved.write(room, forfeit);
  if (!forfeit) return null;
  const { loserId, timeExpired, loserWent } = forfeit;
  const text = phrases().coin;
  const { board, isMyTurn, isPresident } = room.state;
  const pays = (loserWent ? text.stillPays : text.pays)(room.nameOf(loserId));
  const carryOn = () => {
    if (loserWent) saved.write(room, null);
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

/**
 * @param {CoinRoom["state"]} state
 * @param {Forfeit | null} before
 * @returns {Forfeit | null}
 */
function forfeitOnShow({ gameState, currentPlayer, firstCoinState, players, members, board }, before) {
  if (gameState === "LEE_SOON_SIN" && currentPlayer) {
    return { loserId: currentPlayer.userId, timeExpired: board.timeExpired, loserWent: false };
  }
  if (!before) return null;
  const loserWent = before.loserWent || !players.some(({ userId }) => userId === before.loserId);
  const isPersonsTurn = members.some(({ userId, bot }) => userId === currentPlayer?.userId && !bot);
  return loserWent && !(isPersonsTurn && firstCoinState) ? { ...before, loserWent } : null;
}
