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

export const isDialogOpen = () => shown !== null;

/**
 * @param {string} title
 * @param {string} question
 * @param {{label: string, chosen: () => void, isMain?: boolean}[]} choices
 */
export function ask(title, question, choices) {
  const buttons = choices.map(({ label, chosen, isMain }) => {
    const choose = () => {
      closeDialog();
      chosen();
    };
    return button(label, choose, {}, isMain ? "button.button.primary" : "button.button");
  });
  openDialog(title, () => [question && h("p", {}, question), h("div.actions", {}, buttons)]);
}

/**
 * @param {string} question
 * @param {string} answer the label of the button that goes ahead
 * @param {() => void} proceed
 */
export const askFirst = (question, answer, proceed) =>
  ask(answer, question, [
    { label: words.cancel, chosen: () => {} },
    { label: answer, chosen: proceed, isMain: true },
  ]);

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
