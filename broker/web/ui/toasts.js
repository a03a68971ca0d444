// Passing news and refusals. They are shown in the page's header, where they cover nothing.

import { h } from "./dom.js";
import { redraw } from "./redraw.js";

const SHOWN_MS = 4000;
const LASTING_MS = 10_000;
const MOST = 2;

/** @type {{text: string}[]} */
let toasts = [];

/**
 * @param {string} text
 * @param {{isLasting?: boolean}} [options] lasting, for someone who may only now be looking
 */
export function toast(text, { isLasting } = {}) {
  const added = { text };
  toasts = [...toasts.filter((shown) => shown.text !== text), added].slice(-MOST);
  redraw();
  const removeToast = () => {
    toasts = toasts.filter((shown) => shown !== added);
    redraw();
  };
  setTimeout(removeToast, isLasting ? LASTING_MS : SHOWN_MS);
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
