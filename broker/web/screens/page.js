// The frame around every screen, and the choice of screen.

import { switchLanguage, words } from "../text/language.js";
import { button, iconButton } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { switchTheme, theme } from "../ui/theme.js";
import { toastList } from "../ui/toasts.js";
import { home } from "./home.js";
import { inspector, inspectorButton } from "./inspector.js";
import { login } from "./login.js";
import { room } from "./room.js";

/** @import { App } from "../app.js" */

/** @param {App} app */
export const page = (app) => [
  h("div.page", {}, topBar(), h("div.link-state", { role: "alert" }, linkTrouble(app)), screen(app)),
  inspector(app),
  dialog(),
  toastList(),
];

/** @param {App} app */
export function pageTitle({ visit }) {
  const isOurTurn = visit?.state?.currentPlayer && visit.state.isMyTurn;
  return isOurTurn ? `${words.room.yourTurn} · Turtleship` : "Turtleship";
}

/** @param {App} app */
function screen(app) {
  if (app.link.refused) return login(app.link);
  if (!app.visit) return home(app);
  if (app.visit.state) return room(app, app.visit);
  return h(
    "main.arriving",
    {},
    h("p", { role: "status" }, words.home.returning),
    button(words.cancel, () => app.goHome()),
  );
}

const topBar = () =>
  h(
    "header.top-bar",
    {},
    h("span.brand", {}, h("img", { src: "/static/art/ship.svg", alt: "" }), "Turtleship"),
    button(words.bar.otherLanguage, switchLanguage, { lang: words.bar.otherTag }, "button.button.quiet"),
    iconButton("moon", words.bar.dark, switchTheme, { "aria-pressed": theme() === "dark" }),
    inspectorButton(),
  );

/**
 * The broker hangs up after a duel that someone left, which is no trouble.
 * @param {App} app
 */
const linkTrouble = ({ link, visit }) =>
  link.status === "offline" && !visit?.state?.result && h("p", {}, words.link.offline);
