// Labelled numbers: scores, counters and clocks.

import { minutesAndSeconds } from "../text/explain.js";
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
 * @param {number} ms
 * @param {Props} props
 */
export const clock = (label, ms, props = {}) =>
  figure(label, minutesAndSeconds(ms), { role: "timer", ...props });

/**
 * @param {string} label
 * @param {number | null} remainingMs when the state was made, or null if nothing is being timed
 * @param {number} passedMs since then
 */
export function countdown(label, remainingMs, passedMs, urgentSeconds = 10) {
  if (remainingMs === null) return null;
  const leftMs = remainingMs - passedMs;
  return clock(label, leftMs, { "data-urgent": leftMs <= urgentSeconds * 1000 });
}
