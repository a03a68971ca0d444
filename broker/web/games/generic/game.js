// Any installed game, played from its description alone.

import { words } from "../../text/language.js";
import { Draft } from "../forms/draft.js";
import { phrases } from "../text/phrases.js";
import { genericScreen } from "./screen.js";
import { Wording } from "./wording.js";

/** @import { Description, Game, Start } from "../../screens/game.js" */

/** @param {Record<string, string>} texts by language */
const inBestLanguage = (texts) => texts[words.tag] ?? texts.en ?? Object.values(texts)[0] ?? "";

/**
 * @param {Description} description
 * @returns {Game}
 */
export const genericGame = (description) => ({
  title: () => inBestLanguage(description.title),
  summary: () => inBestLanguage(description.summary),
  rules: () => [inBestLanguage(description.summary)].filter(Boolean),
  optionLines(options) {
    const wording = new Wording(description);
    return Object.entries(options).map(([name, value]) => `${wording.label(name)}: ${wording.text(value)}`);
  },
  starts: () => starts(description),
  screen: (room) => genericScreen(description, room),
});

/**
 * @param {Description} description
 * @returns {Start[]}
 */
function starts(description) {
  const { options, minPlayers, maxPlayers, startsByItself } = description;
  const text = phrases().generic;
  const form = Object.keys(options.properties ?? {}).length > 0 && optionsForm(description);
  const canPlayAlone = startsByItself ? maxPlayers === 1 : minPlayers <= 1;
  // Strangers are paired by their options, so a quick match keeps to the defaults.
  const canMatch = startsByItself && maxPlayers > 1 && !options.required?.length;
  return [
    canPlayAlone && { label: text.alone, alone: true, ...form },
    maxPlayers > 1 && { label: text.create, ...form },
    canMatch && { label: text.quickMatch, quickMatch: true },
  ].filter((start) => start !== false);
}

/**
 * @param {Description} description
 * @returns {Pick<Start, "fields" | "read">}
 */
function optionsForm(description) {
  /** @type {Draft | undefined} */
  let draft;
  return {
    fields(options) {
      draft ??= new Draft(description.options, new Wording(description), options);
      return draft.draw();
    },
    read: () => draft?.value ?? {},
  };
}
