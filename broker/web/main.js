// Starts the page, and ties it to the browser's events.

import { App } from "./app.js";
import { stageOf } from "./games/catalog.js";
import { page, pageTitle } from "./screens/page.js";
import { words } from "./text/language.js";
import { render } from "./ui/dom.js";
import { ignoreDoubleTaps } from "./ui/double-tap.js";
import { keepingFocus } from "./ui/focus.js";
import { drawWith, redraw } from "./ui/redraw.js";
import { systemIsDark, theme } from "./ui/theme.js";

const CLOCK_TICK_MS = 250;

const app = new App();
const root = /** @type {HTMLElement} */ (document.getElementById("app"));
app.start();
ignoreDoubleTaps();

drawWith(() => {
  document.documentElement.lang = words.tag;
  document.documentElement.dataset.theme = theme();
  if (document.title !== pageTitle(app)) document.title = pageTitle(app);
  keepingFocus(() => render(root, page(app)));
});

setInterval(
  () => app.visit?.state?.gameState === "GAME_PLAYING" && !document.hidden && redraw(),
  CLOCK_TICK_MS,
);
systemIsDark.addEventListener("change", redraw);
addEventListener("online", () => app.link.wake());
document.addEventListener("visibilitychange", () => document.hidden || app.link.wake());
document.addEventListener("keydown", (event) => {
  const isElsewhere = event.target instanceof Element && event.target.closest("input, dialog, .inspector");
  if (app.visit?.state && !isElsewhere) stageOf(app.visit).keyPressed?.(event);
});
