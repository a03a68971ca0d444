// The games that can be started from the home screen.

import { askForOptions } from "../games/coins/options.js";
import { words } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Entry } from "../session/tickets.js" */
/** @import { Child } from "../ui/dom.js" */

/** @typedef {(enter: (entry: Entry) => void) => void} Choice settles the request, perhaps in a dialog */

/** @param {(choice: Choice) => void} chosen */
export function gameCards(chosen) {
  /** @type {(verb: Entry["verb"], game: string) => () => void} */
  const ask = (verb, game) => () => chosen((enter) => enter({ verb, fields: { game } }));
  return h(
    "div.game-cards",
    {},
    card("lee-soon-sin", () => chosen(askForOptions)),
    card(
      "minesweeper",
      ask("create-session", "minesweeper"),
      button(words.minesweeper.quickMatch, ask("quick-match", "minesweeper")),
    ),
    card("2048", ask("create-session", "2048")),
  );
}

/**
 * @param {"lee-soon-sin" | "minesweeper" | "2048"} game
 * @param {() => void} create
 * @param {Child} [otherWayIn]
 */
function card(game, create, otherWayIn) {
  const text = words.games[game];
  return h(
    "section.card.game-card",
    { "aria-label": text.title, "data-game": game },
    h("div.cover", {}),
    h("div.blurb", {}, h("h3", {}, text.title), h("small", {}, text.players), h("p", {}, text.pitch)),
    h("div.actions", {}, button(text.create, create), otherWayIn),
  );
}
