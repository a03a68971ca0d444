// The top of every screen: a bar, and under it one line for the headline, news or trouble.

import { switchTheme, theme } from "../browser/theme.js";
import { switchLanguage, words } from "../text/language.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toastList } from "../ui/toasts.js";
import { isOverdue } from "../ui/waiting.js";
import { inspectorButton } from "./inspector.js";

/** @import { App } from "../app.js" */
/** @import { Child } from "../ui/dom.js" */

const LOGO = new URL("../art/ship.svg", import.meta.url).href;

/**
 * @param {App} app
 * @param {{title: Child, buttons: Child, headline?: Child, warning?: Child}} parts
 */
export function header(app, { title, buttons, headline, warning }) {
  const trouble = connectionTrouble(app);
  return h(
    "header.top-bar",
    {},
    title,
    headline,
    h(
      "div.news",
      {},
      toastList(),
      !trouble && warning,
      h("div.trouble", { role: "alert" }, trouble && h("p", {}, trouble)),
    ),
    h("div.buttons", {}, buttons),
  );
}

/** @param {App} app */
export const homeHeader = (app) =>
  header(app, {
    title: h("span.title.brand", {}, h("img", { src: LOGO, alt: "" }), "Turtleship"),
    buttons: preferences(),
  });

export const preferences = () => [
  button(words.bar.otherLanguage, switchLanguage, { lang: words.bar.otherTag }, "button.button.quiet"),
  iconButton("moon", words.bar.dark, switchTheme, { "aria-pressed": theme() === "dark" }),
  inspectorButton(),
];

/** @param {App} app */
export function connectionTrouble({ client, visit }) {
  // Some games close their connections as they end. After that, only a player who waits needs to know.
  const matters = !visit?.room.state.result || isOverdue();
  if (client.status === "offline" && matters) return words.link.offline;
  return isOverdue() && words.link.slow;
}
