// The Lee Soon Sin screen: who pays, and what.

import { isText, storedForViewer } from "../../storage.js";
import { avatar } from "../../ui/avatar.js";
import { mainButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { phrases } from "../text/phrases.js";
import { mustWait } from "./coin.js";

/** @import { CoinRoom } from "./game.js" */

/** @typedef {{loserId: string, timeExpired: boolean, loserWent: boolean}} Forfeit */

const UNATTENDED_MS = 6000;

/** Only the page knows of a forfeit whose loser has gone, so the tab keeps it through a reload. */
const saved = storedForViewer(
  "forfeit",
  (value) => value === null || isText(value.loserId),
  /** @type {Forfeit | null} */ (null),
);

/** @param {CoinRoom["state"]} state */
export const loserOf = ({ gameState, currentPlayer, board }) =>
  gameState === "LEE_SOON_SIN" ? (board.loserId ?? currentPlayer?.userId ?? null) : null;

/**
 * The forfeit on show. The broker plays on when the loser's seat goes, but nobody has said that the forfeit
 * is paid. So it stays until this page's player continues, or until someone tosses a coin.
 * @param {CoinRoom} room
 */
export function verdict(room) {
  const forfeit = room.isReplay ? forfeitOnShow(room.state, null) : rememberedForfeit(room);
  if (!forfeit) return null;
  const { loserId, timeExpired, loserWent } = forfeit;
  const text = phrases().coin;
  const { board, isMyTurn, isPresident } = room.state;
  const carryOn = () => {
    if (loserWent) saved.write(room, null);
    else room.send("continue-lee-soon-sin");
  };
  const canCarryOn = room.me !== null && !room.isReplay && (loserWent || isMyTurn || isPresident);
  return h(
    "section.verdict",
    { "aria-label": text.shout, "data-time-up": timeExpired },
    h(
      "div.portraits",
      {},
      timeExpired ? icon("clock") : [h("i"), h("i")],
      avatar(room.playerOf(loserId), room.state),
    ),
    h("small", {}, timeExpired ? text.timeUp : text.twoHeads),
    h("h2", {}, text.shout),
    h("p", {}, whoPays(room, loserId)),
    board.forfeit &&
      h("blockquote", { dir: "auto", style: { "--length": board.forfeit.length } }, board.forfeit),
    canCarryOn && mainButton(text.carryOn, carryOn, { "aria-disabled": mustWait(room) }),
  );
}

/**
 * @param {CoinRoom} room
 * @param {string} loserId
 */
function whoPays(room, loserId) {
  const { members, formerMembers = [] } = room.state;
  const [text, name] = [phrases().coin, room.nameOf(loserId)];
  if (loserId === room.me) return text.youPay;
  if (members.some(({ userId }) => userId === loserId) && !room.isAway(loserId)) return text.pays(name);
  const { reason = "" } = formerMembers.findLast(({ userId }) => userId === loserId) ?? {};
  return (text.stillPays[reason] ?? text.stillPays.offline)(name);
}

/** @param {CoinRoom} room */
function rememberedForfeit(room) {
  const before = saved.read(room);
  // A watcher has no button, and must not be kept from the game.
  const hasLingered = room.me === null && room.stateAgeMs > UNATTENDED_MS;
  const forfeit = forfeitOnShow(room.state, hasLingered ? null : before);
  if (JSON.stringify(forfeit) !== JSON.stringify(before)) saved.write(room, forfeit);
  return forfeit;
}

/**
 * @param {CoinRoom["state"]} state
 * @param {Forfeit | null} before
 * @returns {Forfeit | null}
 */
function forfeitOnShow(state, before) {
  const { currentPlayer, firstCoinState, players, members, board, roomOptions } = state;
  const loserId = loserOf(state);
  if (loserId) return { loserId, timeExpired: board.timeExpired, loserWent: false };
  if (!before) return null;
  // A kept room holds the forfeit of a loser who is only offline, so there somebody has ended it.
  const staying = roomOptions.keepSeconds ? members : players;
  const loserWent = before.loserWent || !staying.some(({ userId }) => userId === before.loserId);
  const isPersonsTurn = members.some(({ userId, bot }) => userId === currentPlayer?.userId && !bot);
  return loserWent && !(isPersonsTurn && firstCoinState) ? { ...before, loserWent } : null;
}
