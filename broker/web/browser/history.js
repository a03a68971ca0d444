// Keeps one history entry for each layer over the home screen, so that Back closes the top one.

import { redraw } from "../ui/redraw.js";

/** @type {(() => void)[]} */
let layers = [];
let isRewinding = false;

// The screens decide where the page is scrolled to.
history.scrollRestoration = "manual";

/** @returns {number} */
const depth = () => history.state?.depth ?? 0;

/**
 * @param {(() => void)[]} closers one for each open layer, from the bottom up
 * @param {string} query for the address bar
 */
export function matchHistory(closers, query) {
  layers = closers;
  if (isRewinding) return;
  if (depth() > layers.length) {
    isRewinding = true;
    history.go(layers.length - depth());
    return;
  }
  while (depth() < layers.length) history.pushState({ depth: depth() + 1 }, "");
  if (location.search !== query) history.replaceState(history.state, "", location.pathname + query);
}

addEventListener("popstate", () => {
  if (!isRewinding) for (const close of layers.slice(depth()).reverse()) close();
  isRewinding = false;
  redraw();
});
