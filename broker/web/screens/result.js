// How the game ended, and where to go from here.

import { lookUp } from "../text/explain.js";
import { words } from "../text/language.js";
import { button, mainButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { App } from "../app.js" */
/** @import { Result } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Result} result
 */
export function resultCard(app, visit, { reason, winnerIds, loserIds }) {
  const [winners, losers] = [winnerIds, loserIds].map((ids) => ids.map((id) => visit.nameOf(id)).join(", "));
  const hasWon = winnerIds.some((id) => id === visit.me);
  const hasLost = loserIds.some((id) => id === visit.me);
  const othersTitle = winners ? words.result.winner(winners) : words.result.over;
  const ourTitle = hasWon ? words.result.won : hasLost && winners && words.result.lost;

  return h(
    "section.card.result",
    // It takes the focus itself, so that a last hurried key press does not land on a button.
    { role: "alert", tabindex: -1, "data-won": hasWon, mounted: (card) => card.focus() },
    h("h2", {}, ourTitle || othersTitle),
    h("p", {}, lookUp(words.result.reasons, reason)?.({ winners, losers }) ?? reason),
    h(
      "div.actions",
      {},
      button(words.result.home, () => app.goHome()),
      nextGameButton(app, visit),
    ),
  );
}

/**
 * @param {App} app
 * @param {Visit} visit
 */
function nextGameButton(app, { ticket: { seat, entry, sessionId }, rematchCode: entryCode }) {
  if (!seat || !entry) return null;
  if (entry.verb !== "join-session") {
    const rematchOf = entry.verb === "create-session" ? sessionId : undefined;
    return mainButton(words.result.again, () => app.enter(entry, seat.name, rematchOf));
  }
  return (
    entryCode &&
    mainButton(words.result.rematch, () => app.enter({ ...entry, fields: { entryCode } }, seat.name))
  );
}
