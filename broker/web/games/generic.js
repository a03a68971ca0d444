// Any installed game can be played as data: its board as JSON, and a form for its moves.

import { turnHeadline } from "../text/explain.js";
import { words } from "../text/language.js";
import { field, form, submitButton, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toasts.js";

/** @import { Visit } from "../session/visit.js" */
/** @import { Stage } from "./catalog.js" */

/**
 * @param {Visit} visit
 * @returns {Stage}
 */
export const genericStage = (visit) => ({
  headline: turnHeadline,
  isContest: () => false,
  draw: (state) =>
    h(
      "div.card.generic",
      {},
      h("p", {}, words.generic.note),
      h(
        "pre",
        { role: "group", "aria-label": words.generic.board, tabindex: 0 },
        JSON.stringify(state.board, null, 2),
      ),
      visit.me && !state.result && moveForm(visit),
    ),
});

/** @param {Visit} visit */
function moveForm(visit) {
  /** @param {Record<string, string>} values */
  const send = ({ verb, body }) => {
    const fields = parseObject(body.trim() || "{}");
    if (fields) visit.act(encodeURIComponent(verb.trim()), fields);
    else toast(words.generic.malformed);
  };
  return form(
    "form",
    send,
    field(words.generic.verb, h("input", { ...VERBATIM, name: "verb", required: true })),
    field(words.generic.body, h("input", { ...VERBATIM, name: "body", placeholder: "{}" })),
    submitButton(words.generic.send),
  );
}

/** @param {string} json */
function parseObject(json) {
  try {
    return json.startsWith("{") ? JSON.parse(json) : null;
  } catch {
    return null;
  }
}
