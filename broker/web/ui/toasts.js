// Passing news and refusals.

import { h } from "./dom.js";
import { redraw } from "./redraw.js";

const SHOWN_MS = 4000;
const MOST = 2;

/** @type {{text: string}[]} */
let toasts = [];

/** @param {string} text */
export function toast(text) {
  const added = { text };
  toasts = [...toasts.filter((shown) => shown.text !== text), added].slice(-MOST);
  redraw();
  setTimeout(() => {
    toasts = toasts.filter((shown) => shown !== added);
    redraw();
  }, SHOWN_MS);
}

export function clearToasts() {
  toasts = [];
}

export const toastList = () =>
  h(
    "div.toasts",
    { "aria-live": "polite" },
    toasts.map(({ text }) => h("p.toast", { key: text }, text)),
  );
