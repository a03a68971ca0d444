// The frame inspector: the frames on this page's connection, and a box to send a frame of your own.

import { words } from "../text/language.js";
import { button, field, form, iconButton, submitButton, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toasts.js";

/** @import { App } from "../app.js" */
/** @import { Passage } from "../session/traffic.js" */

const BUTTON_ID = "inspect";

let isOpen = false;

export const isInspecting = () => isOpen;

function toggle() {
  isOpen = !isOpen;
  if (!isOpen) document.getElementById(BUTTON_ID)?.focus();
}

export const inspectorButton = () =>
  iconButton("frames", words.bar.inspector, toggle, { id: BUTTON_ID, "aria-expanded": isOpen });

/** @param {App} app */
export const inspector = (app) =>
  isOpen &&
  h(
    "aside.inspector",
    {
      "aria-label": words.bar.inspector,
      tabindex: -1,
      mounted: (panel) => panel.focus(),
      onkeydown: ({ key }) => key === "Escape" && toggle(),
    },
    h(
      "header.heading",
      {},
      h("h2", {}, words.inspector.frames),
      button(words.inspector.clear, () => app.traffic.clear(), {}, "button.button.quiet"),
      iconButton("close", words.close, toggle),
    ),
    h("div.frames", {}, h("ol", {}, app.traffic.passages.map(frameRow))),
    composer(app),
  );

/** @param {Passage} passage */
function frameRow({ id, time, direction, text }) {
  const [head] = text.split("\n\n", 1);
  const [command] = head.split("\n", 1);
  const subject = /^(?:destination|message):(.*)/m.exec(head)?.[1] ?? "";
  const summary = h(
    "summary",
    {},
    h("time", {}, time.toTimeString().slice(0, 8)),
    h(
      "span.way",
      { role: "img", "aria-label": words.inspector[direction] },
      direction === "sent" ? "↑" : "↓",
    ),
    h("b", {}, command),
    h("span.subject", {}, subject.replace(/(?<start>\/[\da-f]{4})[\da-f-]{32}/, "$<start>…")),
  );
  return h(
    "li",
    { key: id, "data-direction": direction },
    h("details", {}, summary, h("pre", { tabindex: 0 }, text.replaceAll("\0", "^@"))),
  );
}

/** @param {App} app */
function composer({ client, seat }) {
  const sessionId = seat.ticket?.sessionId;
  const example = sessionId
    ? `SEND\ndestination:/app/session/${sessionId}/get-state`
    : "SEND\ndestination:/app/list-sessions\nreceipt:listed";
  return form(
    "form.composer",
    ({ frame }) =>
      client.status === "online" ? client.write(completeFrame(frame)) : toast(words.link.notSent),
    field(
      words.inspector.compose,
      h("textarea", { ...VERBATIM, name: "frame", rows: 4, required: true }, example),
    ),
    submitButton(words.inspector.send),
  );
}

/**
 * Add what a keyboard cannot type, and what is easy to forget: the NUL and the blank line.
 * @param {string} typed
 */
function completeFrame(typed) {
  const text = typed.trim().replace(/\^@$/, "");
  return `${text.includes("\n\n") ? text : `${text.trimEnd()}\n\n`}\0`;
}
