// The games that have a screen in this page. Any other is drawn from its description.

import { lookUp } from "../text/explain.js";
import { coinGame } from "./coins/game.js";
import { genericGame } from "./generic/game.js";
import { duel } from "./minesweeper/duel.js";
import { soloMinesweeper } from "./minesweeper/solo.js";
import { twenty48 } from "./twenty48/game.js";

/** @import { Description, Game } from "../screens/game.js" */

/** @type {Record<string, Game>} */
const GAMES = {
  "lee-soon-sin": coinGame,
  minesweeper: duel,
  "minesweeper-solo": soloMinesweeper,
  2048: twenty48,
};

/** In the home screen's order. An object would put 2048 first. */
export const BUILT_IN = ["lee-soon-sin", "minesweeper", "minesweeper-solo", "2048"];

/** @param {Description} description */
export const gameFor = (description) => lookUp(GAMES, description.name) ?? genericGame(description);
