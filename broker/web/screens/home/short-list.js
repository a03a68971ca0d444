// A list on the home screen that shows only its first rows until asked, so the games stay in sight.

import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */

const ROWS_SHOWN = 3;

/** @type {Set<string>} */
const expanded = new Set();

/**
 * @param {string} name
 * @param {string} title
 * @param {Child[]} rows
 */
export function shortList(name, title, rows) {
  // The button takes a row itself, so it never hides just one.
  const isLong = rows.length > ROWS_SHOWN + 1;
  const isExpanded = expanded.has(name);
  const toggle = () => expanded.delete(name) || expanded.add(name);
  const label = isExpanded ? words.home.showFewer : words.home.showAll(rows.length);
  return (
    rows.length > 0 &&
    h(
      "section.short-list",
      { key: name, "aria-label": title || null },
      title && h("h2", {}, title),
      isLong && !isExpanded ? rows.slice(0, ROWS_SHOWN) : rows,
      isLong && button(label, toggle, { "aria-expanded": isExpanded }, "button.button.quiet"),
    )
  );
}
