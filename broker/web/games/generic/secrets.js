// What only this player may know. It stays in a closed card, since a neighbour can see the phone.

import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";

/** @import { Child } from "../../ui/dom.js" */

/**
 * A seat's board as two, each null if it has nothing.
 * @param {any} board
 * @param {string[]} privateFields
 */
export function splitBoard(board, privateFields) {
  const hasFields = board !== null && typeof board === "object" && !Array.isArray(board);
  if (!hasFields)
    return privateFields.length > 0 ? { open: null, secret: board } : { open: board, secret: null };
  /** @param {boolean} isPrivate */
  const part = (isPrivate) => {
    const fields = Object.entries(board).filter(([key]) => privateFields.includes(key) === isPrivate);
    return fields.length > 0 ? Object.fromEntries(fields) : null;
  };
  return { open: part(false), secret: part(true) };
}

/**
 * Closed, it looks the same whatever it holds.
 * @param {string} title
 * @param {Child[]} parts
 * @param {Child[]} news
 */
export const closedCard = (title, parts, news) =>
  h(
    "details.secrets",
    {},
    h("summary", {}, title),
    h(
      "div.facts",
      {},
      parts,
      news.length > 0 && h("ol.announcements", {}, news),
      !parts.some(Boolean) && news.length === 0 && h("p.help", {}, phrases().generic.nothingYet),
    ),
  );
