// Makes content of any size as large as its frame allows.

import { h } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */

const WIDTHS = ["14rem", "20rem", "27rem", "35rem", "44rem"];
const LARGEST_SCALE = 3;
// Content that is laid out anew at every small change is hard to follow.
const WORTH_A_CHANGE = 1.15;

/** @param {Child} content */
export const fitted = (content) => h("div.fitted", { mounted: keepFitted }, h("div", {}, content));

/** @param {HTMLElement} frame */
function keepFitted(frame) {
  const content = /** @type {HTMLElement} */ (frame.firstElementChild);
  // An observer must not resize what it observes, so that waits for the next frame.
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => frame.isConnected && fit(frame, content)),
  );
  observer.observe(frame);
  observer.observe(content);
}

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} content
 */
function fit(frame, content) {
  /** @param {string} width */
  function scaleAt(width) {
    content.style.width = width;
    const across = frame.clientWidth / content.scrollWidth;
    return Math.min(across, frame.clientHeight / content.scrollHeight, LARGEST_SCALE);
  }
  const present = content.style.width || WIDTHS[0];
  const choices = WIDTHS.map((width) => ({
    width,
    merit: scaleAt(width) * (width === present ? WORTH_A_CHANGE : 1),
  }));
  const [best] = choices.sort((a, b) => b.merit - a.merit);
  content.style.scale = String(scaleAt(best.width));
}
