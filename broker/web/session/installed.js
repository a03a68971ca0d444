// The games that the broker has installed.

import { BUILT_IN, gameFor } from "../games/catalog.js";
import { redraw } from "../ui/redraw.js";
import { pause } from "../ui/waiting.js";

/** @import { Description, Game } from "../screens/game.js" */

/** @typedef {Game & {description: Description}} InstalledGame */

const FETCH_MS = 10_000;

/** @type {InstalledGame[]} the built-in ones first */
export let installedGames = [];

export const gamesLoaded = load();

/** @param {string} name */
export const gameNamed = (name) =>
  installedGames.find(({ description }) => description.name === name) ?? install(bareDescription(name));

async function load() {
  for (;;) {
    try {
      const response = await fetch("games.json", { signal: AbortSignal.timeout(FETCH_MS) });
      /** @type {{games: Description[]}} */
      const { games } = await response.json();
      installedGames = games.sort((a, b) => rank(a) - rank(b)).map(install);
      return redraw();
    } catch {
      await pause();
    }
  }
}

/** @param {Description} description */
const rank = ({ name }) => (BUILT_IN.includes(name) ? BUILT_IN.indexOf(name) : BUILT_IN.length);

/** @param {Description} description */
const install = (description) => ({ ...gameFor(description), description });

/**
 * For a game that was installed after this page loaded.
 * @param {string} name
 * @returns {Description}
 */
const bareDescription = (name) => ({
  name,
  title: { en: name },
  summary: {},
  minPlayers: 1,
  maxPlayers: Number.POSITIVE_INFINITY,
  bots: false,
  startsByItself: false,
  lateJoin: false,
  options: {},
  moves: {},
  presidentOnly: [],
  words: {},
  screen: null,
});
