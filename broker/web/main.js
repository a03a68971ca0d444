// Starts the page, and ties it to the browser's events.

import { App } from "./app.js";
import { keepingFocus } from "./browser/focus.js";
import { matchHistory } from "./browser/history.js";
import { systemIsDark, theme } from "./browser/theme.js";
import { isInspecting } from "./screens/inspector.js";
import { page, pageTitle } from "./screens/page.js";
import { words } from "./text/language.js";
import { closeDialog, isDialogOpen } from "./ui/dialog.js";
import { render } from "./ui/dom.js";
import { ignoreDoubleTaps } from "./ui/double-tap.js";
import { drawWith, redraw } from "./ui/redraw.js";

const CLOCK_TICK_MS = 250;
const DIRECTORY_TICK_MS = 5000;

const app = new App();
const root = /** @type {HTMLElement} */ (document.getElementById("app"));
app.start();
ignoreDoubleTaps();

drawWith(() => {
  document.documentElement.lang = words.tag;
  document.documentElement.dataset.theme = theme();
  if (document.title !== pageTitle(app)) document.title = pageTitle(app);
  keepingFocus(() => render(root, page(app)));
  const waysBack = [app.visit && (() => app.goHome()), isDialogOpen() && closeDialog];
  matchHistory(
    waysBack.filter((way) => typeof way === "function"),
    app.query,
  );
});

setInterval(
  () => app.visit?.room && !app.visit.room.state.result && !document.hidden && redraw(),
  CLOCK_TICK_MS,
);
setInterval(
  () => app.visit || document.hidden || isInspecting() || app.directory.refresh(app.client),
  DIRECTORY_TICK_MS,
);
systemIsDark.addEventListener("change", redraw);
document.addEventListener("keydown", (event) => {
  const room = app.visit?.room;
  const [target] = event.composedPath();
  const isElsewhere = target instanceof Element && target.closest("input, dialog, .inspector");
  if (room?.hasBoard && !isElsewhere) room.screen.keyPressed?.(event);
});
