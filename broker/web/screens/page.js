// The choice of screen, and what lies over it.

import { replayScreen } from "../replay/screen.js";
import { words } from "../text/language.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { isOverdue } from "../ui/waiting.js";
import { homeHeader } from "./header.js";
import { home } from "./home/home.js";
import { inspector } from "./inspector.js";
import { login } from "./login.js";
import { bigScreen } from "./room/big-screen.js";
import { roomScreen } from "./room/room.js";

/** @import { App } from "../app.js" */

/** A watcher gets the shared screen on these. */
export const isWideScreen = matchMedia("(width >= 900px)");

/** @param {App} app */
export const page = (app) => [h("div.page", {}, screen(app)), inspector(app), dialog()];

/** @param {App} app */
export function pageTitle({ visit }) {
  const state = visit?.room.state;
  return state?.currentPlayer && state.isMyTurn ? `${words.room.yourTurn} · Turtleship` : "Turtleship";
}

/** @param {App} app */
function screen(app) {
  const { visit, replay, seat, signInError } = app;
  if (signInError) return [homeHeader(app), login(app, signInError)];
  if (replay) return replayScreen(app, replay);
  if (visit && !visit.ticket.seat && isWideScreen.matches) return bigScreen(app, visit);
  const isStarting = visit?.ticket.alone && visit.room.me && visit.room.isWaiting;
  if (visit && !isStarting) return roomScreen(app, visit);
  // Home stays while its own request is answered, so that a refusal finds the keyboard still open.
  const isAtHome = seat.phase === "home" || (!seat.ticket?.sessionId && !isOverdue());
  return [homeHeader(app), isAtHome ? home(app) : arriving(app)];
}

/** @param {App} app */
const arriving = (app) =>
  h(
    "main.arriving",
    {},
    h("p", { role: "status" }, words.home.arriving),
    button(words.cancel, () => app.goHome()),
  );
