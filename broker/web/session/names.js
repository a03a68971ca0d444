// Telling players apart, in full and in two characters. Every page at a table comes to the same answer.

/** @import { GameState, Player } from "./dto.js" */

/** @typedef {Player & {fullName: string, initials: string}} Labelled */

const segmenter = new Intl.Segmenter();

/** @type {WeakMap<GameState, Map<string, Labelled>>} */
const known = new WeakMap();

/**
 * Everyone that a state names, by user id.
 * @param {GameState} state
 */
export function peopleOf(state) {
  const people = known.get(state) ?? label(state);
  known.set(state, people);
  return people;
}

/** @param {GameState} state */
function label({ members, formerMembers = [], awaitedPlayers = [] }) {
  const byId = new Map(
    [...formerMembers, ...awaitedPlayers, ...members].map((player) => [player.userId, player]),
  );
  const players = [...byId.values()].sort((a, b) => (a.userId < b.userId ? -1 : 1));
  const namesakes = numbers(players.map(({ name }) => name));
  const initials = players.map(({ name }) => initialsOf(name));
  const lookalikes = numbers(initials);
  return new Map(
    players.map((player, index) => [
      player.userId,
      {
        ...player,
        fullName: namesakes[index] ? `${player.name} (${namesakes[index]})` : player.name,
        initials: lookalikes[index] ? characters(initials[index])[0] + lookalikes[index] : initials[index],
      },
    ]),
  );
}

/**
 * 0 for a text that is the only one of its kind, and 1, 2, … for those that are alike.
 * @param {string[]} texts
 */
function numbers(texts) {
  const keys = texts.map((text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " "));
  return keys.map((key, index) =>
    keys.indexOf(key) === keys.lastIndexOf(key)
      ? 0
      : keys.slice(0, index + 1).filter((k) => k === key).length,
  );
}

/** @param {string} name */
function initialsOf(name) {
  const parts = name.trim().split(/\s+/).map(characters);
  // A Korean name begins with the family name, which many share.
  if (/^[\p{Script=Hangul}\s]+$/u.test(name)) return parts.flat().slice(-2).join("");
  if (/^\p{Extended_Pictographic}/u.test(name)) return parts[0][0];
  return parts.length > 1 ? parts[0][0] + parts[parts.length - 1][0] : parts[0].slice(0, 2).join("");
}

/** @param {string} text */
const characters = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);
