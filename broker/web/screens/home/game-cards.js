// A card for each installed game, with its ways to start.

import { newGame } from "../../seat/entrances.js";
import { installedGames } from "../../session/installed.js";
import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { askForOptions } from "../game-options.js";

/** @import { InstalledGame } from "../../session/installed.js" */
/** @import { Ticket } from "../../seat/tickets.js" */
/** @import { Start } from "../game.js" */

let isListed = false;

/**
 * @param {(proceed: (name: string) => void) => void} withName
 * @param {(request: Ticket, name: string) => void} enter
 */
export function gameCards(withName, enter) {
  /** @type {(game: InstalledGame, start: Start) => void} */
  const chosen = (game, start) =>
    withName((name) =>
      askForOptions(game, start, start.alone ? words.lobby.start : words.home.create, (options) =>
        enter(newGame(game, { ...start, options }, isListed), name),
      ),
    );
  const toggle = () => {
    isListed = !isListed;
  };
  return [
    h(
      "header.start",
      {},
      h("h2", {}, words.home.host),
      h(
        "label.check",
        {},
        h("input", { type: "checkbox", checked: isListed, onchange: toggle }),
        words.home.listed,
      ),
    ),
    h(
      "div.game-cards",
      {},
      installedGames.map((game) => card(game, (start) => chosen(game, start))),
    ),
  ];
}

/**
 * @param {InstalledGame} game
 * @param {(start: Start) => void} chosen
 */
function card(game, chosen) {
  const { name, minPlayers, maxPlayers } = game.description;
  return h(
    "section.card.game-card",
    { "aria-label": game.title(), "data-game": name },
    h("div.cover", {}),
    h(
      "div.blurb",
      {},
      h("h3", {}, game.title()),
      h("small", {}, words.home.seats(minPlayers, maxPlayers)),
      h("p", {}, game.summary()),
    ),
    h(
      "div.actions",
      {},
      game.starts().map((start) => button(start.label, () => chosen(start))),
    ),
  );
}
