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
function label({ members, formerMembers = [], awaitedPlayers = [], standings = [] }) {
  const present = [...members, ...awaitedPlayers].sort((a, b) => (a.userId < b.userId ? -1 : 1));
  const namesakes = numbers(present.map(({ name }) => name));
  const initials = distinctInitials(present.map(({ name }) => name));
  /** @type {Map<string, Labelled>} */
  const people = new Map();
  // Those who have gone take no number, or someone who came back would be their own namesake.
  for (const { userId, name } of [...standings, ...formerMembers]) {
    people.set(userId, {
      userId,
      name,
      profileImageUrl: null,
      fullName: name,
      initials: initialsOf(name)[0],
    });
  }
  present.forEach((player, index) => {
    const fullName = namesakes[index] ? `${player.name}\u00a0(${namesakes[index]})` : player.name;
    people.set(player.userId, { ...player, fullName, initials: initials[index] });
  });
  return people;
}

/**
 * Each name's best initials that no other name shares. Numbers are the last resort.
 * @param {string[]} names
 */
function distinctInitials(names) {
  const choices = names.map(initialsOf);
  const picked = choices.map((own, index) => {
    const others = choices.filter((_, other) => other !== index).map((list) => list.map(comparable));
    const isDistinct = (/** @type {string} */ text, /** @type {number} */ rank) =>
      others.every((list) => list[0] !== comparable(text) && list[rank] !== comparable(text));
    return own.find(isDistinct) ?? own[0];
  });
  return numbers(picked).map((number, index) =>
    number ? characters(picked[index])[0] + number : picked[index],
  );
}

/**
 * 0 for a text that is the only one of its kind, and 1, 2, … for those that are alike.
 * @param {string[]} texts
 */
function numbers(texts) {
  const keys = texts.map(comparable);
  return keys.map((key, index) =>
    keys.indexOf(key) === keys.lastIndexOf(key)
      ? 0
      : keys.slice(0, index + 1).filter((k) => k === key).length,
  );
}

/**
 * The ways to shorten a name, the best first.
 * @param {string} name
 */
function initialsOf(name) {
  const parts = name.trim().split(/\s+/).map(characters);
  const [first, ...rest] = parts.flat();
  if (/^\p{Extended_Pictographic}/u.test(name)) return [first];
  const withEach = rest.map((character) => first + character);
  // A Korean name begins with the family name, which many share.
  if (/^[\p{Script=Hangul}\s]+$/u.test(name)) return [parts.flat().slice(-2).join(""), ...withEach];
  if (parts.length > 1) return [first + parts[parts.length - 1][0], ...withEach];
  return rest.length ? withEach : [first];
}

/** @param {string} text */
const comparable = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

/** @param {string} text */
const characters = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);
