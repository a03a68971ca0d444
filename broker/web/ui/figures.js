// Labelled numbers: scores, counters and clocks.

import { h } from "./dom.js";

/** @import { Props } from "./dom.js" */

/**
 * @param {string} label
 * @param {string | number} value
 * @param {Props} props
 */
export const figure = (label, value, props = {}) =>
  h(
    "div.figure",
    { role: "group", "aria-label": label, ...props },
    h("small", { "aria-hidden": true }, label),
    h("b", {}, String(value)),
  );

/**
 * @param {string} label
 * @param {number} seconds
 * @param {Props} props
 */
export const clock = (label, seconds, props = {}) =>
  figure(label, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`, {
    role: "timer",
    ...props,
  });
