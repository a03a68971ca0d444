// The games that the broker has installed.

import { BUILT_IN, gameFor } from "../games/catalog.js";
import { redraw } from "../ui/redraw.js";
import { pause } from "../ui/waiting.js";

/** @import { Description, Game } from "../screens/game.js" */

/** @typedef {Game & {description: Description}} InstalledGame */

const FETCH_MS = 10_000;

/** @type {InstalledGame[]} the built-in ones first */
export let installedGames = [];

let listing = "";

export const gamesLoaded = loadGames();

/** @param {string} name */
export const gameNamed = (name) =>
  installedGames.find(({ description }) => description.name === name) ?? install(bareDescription(name));

/** A broker that has restarted may have other games, or other moves in them. */
export async function loadGames() {
  for (;;) {
    try {
      const response = await fetch("games.json", { signal: AbortSignal.timeout(FETCH_MS) });
      const text = await response.text();
      /** @type {{games: Description[]}} */
      const { games } = JSON.parse(text);
      if (text !== listing) installedGames = games.sort((a, b) => rank(a) - rank(b)).map(install);
      listing = text;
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
 * For a game that is not in the listing, such as one that has been uninstalled.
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
