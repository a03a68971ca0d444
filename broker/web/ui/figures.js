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

/** @param {number} seconds */
export const minutesAndSeconds = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/**
 * @param {string} label
 * @param {number} seconds
 * @param {Props} props
 */
export const clock = (label, seconds, props = {}) =>
  figure(label, minutesAndSeconds(seconds), { role: "timer", ...props });

/**
 * @param {string} label
 * @param {number | null} remainingMs when the state was made, or null if nothing is being timed
 * @param {number} passedMs since then
 */
export function countdown(label, remainingMs, passedMs, urgentSeconds = 10) {
  if (remainingMs === null) return null;
  const seconds = Math.max(0, Math.ceil((remainingMs - passedMs) / 1000));
  return clock(label, seconds, { "data-urgent": seconds <= urgentSeconds });
}
