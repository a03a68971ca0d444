// The host's choices for a new coin table.

import { field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";

const TURN_SECONDS = [0, 15, 30, 60];

/** @typedef {{forfeit?: string | null, turnSeconds?: number, serverCoins?: boolean}} CoinOptions */

/** @param {CoinOptions} options */
export function optionLines({ forfeit, turnSeconds, serverCoins }) {
  const text = phrases().coin;
  return [
    forfeit ? `${text.forfeit}: ${forfeit}` : "",
    turnSeconds ? `${text.turnLimit}: ${text.seconds(turnSeconds)}` : "",
    serverCoins ? "" : text.usesRealCoins,
  ].filter(Boolean);
}

/** @param {CoinOptions} options a room's, which leave out the broker's defaults */
export function optionFields({ forfeit, turnSeconds = 0, serverCoins } = { serverCoins: true }) {
  const text = phrases().coin;
  // Another client may have set a limit that the menu does not offer.
  const limits = [...new Set([...TURN_SECONDS, turnSeconds])].sort((a, b) => a - b);
  /** @param {number} seconds */
  const limit = (seconds) =>
    h(
      "option",
      { value: seconds, selected: seconds === turnSeconds },
      seconds ? text.seconds(seconds) : text.noLimit,
    );
  const input = {
    name: "forfeit",
    value: forfeit,
    maxlength: 200,
    placeholder: text.forfeitExample,
    autofocus: true,
  };
  return [
    field(text.forfeit, h("input", input)),
    field(text.turnLimit, h("select", { name: "turnSeconds" }, limits.map(limit))),
    h(
      "label.check",
      {},
      h("input", { type: "checkbox", name: "realCoins", checked: !serverCoins }),
      text.realCoins,
    ),
  ];
}

/** @param {Record<string, string>} values */
export const readOptions = ({ forfeit, turnSeconds, realCoins }) => ({
  forfeit: forfeit.trim() || null,
  turnSeconds: Number(turnSeconds),
  serverCoins: !realCoins,
});
