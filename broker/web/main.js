// Starts the page, and ties it to the browser's events.

import { App } from "./app.js";
import { keepingFocus } from "./browser/focus.js";
import { matchHistory } from "./browser/history.js";
import { systemIsDark, theme } from "./browser/theme.js";
import { replayKeyPressed } from "./replay/screen.js";
import { isInspecting } from "./screens/inspector.js";
import { isWideScreen, page, pageTitle } from "./screens/page.js";
import { callPlayer } from "./screens/room/call.js";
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
  // Setting the language restyles the whole page, even if it is the same one.
  if (document.documentElement.lang !== words.tag) document.documentElement.lang = words.tag;
  document.documentElement.dataset.theme = theme();
  if (document.title !== pageTitle(app)) document.title = pageTitle(app);
  keepingFocus(() => render(root, page(app)));
  callPlayer(app.visit?.room);
  const waysBack = [
    app.seat.phase !== "home" && (() => app.goHome()),
    app.replay && (() => app.closeReplay()),
    isDialogOpen() && closeDialog,
  ];
  matchHistory(
    waysBack.filter((way) => typeof way === "function"),
    app.query,
  );
});

setInterval(() => app.visit && !document.hidden && redraw(), CLOCK_TICK_MS);
setInterval(() => {
  const isAtHome = app.seat.phase === "home" && !app.replay;
  if (isAtHome && !document.hidden && !isInspecting()) app.directory.refresh(app.client);
}, DIRECTORY_TICK_MS);
systemIsDark.addEventListener("change", redraw);
isWideScreen.addEventListener("change", redraw);
// A page that comes back from the browser's cache has heard no storage event.
for (const type of ["storage", "pageshow"]) addEventListener(type, () => app.followSignOut());
document.addEventListener("keydown", (event) => {
  const room = app.visit?.room;
  const [target] = event.composedPath();
  if (target instanceof Element && target.closest("input, dialog, .inspector")) return;
  if (app.replay) {
    replayKeyPressed(app.replay, event);
    redraw();
  } else if (room?.hasBoard && !room.state.paused) {
    room.screen.keyPressed?.(event);
  }
});
