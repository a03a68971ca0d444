// The one modal dialog.

import { words } from "../text/language.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @type {{key: number, title: string, content: () => Child} | null} */
let shown = null;
let lastKey = 0;

/**
 * @param {string} title
 * @param {() => Child} content
 */
export function openDialog(title, content) {
  shown = { key: ++lastKey, title, content };
}

export function closeDialog() {
  // Closed by the browser, a dialog gives the focus back to whatever opened it.
  document.querySelector("dialog")?.close();
  shown = null;
}

/**
 * @param {string} question
 * @param {string} answer the label of the button that goes ahead
 * @param {() => void} proceed
 */
export function askFirst(question, answer, proceed) {
  const agree = () => {
    closeDialog();
    proceed();
  };
  openDialog(answer, () => [
    h("p", {}, question),
    h(
      "div.actions",
      {},
      button(words.cancel, closeDialog),
      button(answer, agree, {}, "button.button.primary"),
    ),
  ]);
}

export const dialog = () =>
  shown &&
  h(
    "dialog.card",
    {
      key: shown.key,
      "aria-label": shown.title,
      mounted: (element) => element.showModal(),
      onclose: ({ target }) => /** @type {Node} */ (target).isConnected && closeDialog(),
    },
    h("header.heading", {}, h("h2", {}, shown.title), iconButton("close", words.close, closeDialog)),
    shown.content(),
  );
