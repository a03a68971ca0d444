// The host's choices for a new coin table.

import { words } from "../../text/language.js";
import { field, form, submitButton } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";

/** @import { Entry } from "../../session/tickets.js" */

const TURN_SECONDS = [0, 15, 30, 60];

/** @param {(entry: Entry) => void} enter */
export function askForOptions(enter) {
  /** @param {Record<string, string>} values */
  const create = ({ forfeit, turnSeconds, realCoins }) => {
    const options = {
      forfeit: forfeit.trim() || null,
      turnSeconds: Number(turnSeconds),
      serverCoins: !realCoins,
    };
    enter({ verb: "create-session", fields: { game: "lee-soon-sin", options } });
  };
  /** @param {number} seconds */
  const limit = (seconds) =>
    h("option", { value: seconds }, seconds ? words.coin.seconds(seconds) : words.coin.noLimit);
  const forfeit = {
    name: "forfeit",
    maxlength: 200,
    placeholder: words.coin.forfeitExample,
    autofocus: true,
  };
  openDialog(words.games["lee-soon-sin"].title, () =>
    form(
      "form",
      create,
      field(words.coin.forfeit, h("input", forfeit)),
      field(words.coin.turnLimit, h("select", { name: "turnSeconds" }, TURN_SECONDS.map(limit))),
      h("label.check", {}, h("input", { type: "checkbox", name: "realCoins" }), words.coin.realCoins),
      submitButton(words.coin.create),
    ),
  );
}
