// Makes content of any size as large as its frame allows.

import { h } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */

/** @param {Child} content */
export const fitted = (content) => h("div.fitted", { mounted: keepFitted }, h("div", {}, content));

/** @param {HTMLElement} frame */
function keepFitted(frame) {
  const content = /** @type {HTMLElement} */ (frame.firstElementChild);
  const observer = new ResizeObserver(() => {
    const scale = Math.min(
      frame.clientWidth / content.scrollWidth,
      frame.clientHeight / content.scrollHeight,
    );
    content.style.setProperty("--fit", String(scale || 1));
  });
  observer.observe(frame);
  observer.observe(content);
}
