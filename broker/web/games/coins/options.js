// The host's choices for a new coin table.

import { field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";

const TURN_SECONDS = [0, 15, 30, 60];

export function optionFields() {
  const text = phrases().coin;
  /** @param {number} seconds */
  const limit = (seconds) => h("option", { value: seconds }, seconds ? text.seconds(seconds) : text.noLimit);
  const forfeit = { name: "forfeit", maxlength: 200, placeholder: text.forfeitExample, autofocus: true };
  return [
    field(text.forfeit, h("input", forfeit)),
    field(text.turnLimit, h("select", { name: "turnSeconds" }, TURN_SECONDS.map(limit))),
    h("label.check", {}, h("input", { type: "checkbox", name: "realCoins" }), text.realCoins),
  ];
}

/** @param {Record<string, string>} values */
export const readOptions = ({ forfeit, turnSeconds, realCoins }) => ({
  forfeit: forfeit.trim() || null,
  turnSeconds: Number(turnSeconds),
  serverCoins: !realCoins,
});
