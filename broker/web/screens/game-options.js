// The dialog for a game's options.

import { form, submitButton } from "../ui/controls.js";
import { closeDialog, openDialog } from "../ui/dialog.js";

/** @import { Game, Start } from "./game.js" */

/**
 * A game with nothing to choose proceeds at once.
 * @param {Game} game
 * @param {Start} start
 * @param {string} label of the button that proceeds
 * @param {(options?: object) => void} proceed
 * @param {Record<string, any>} [current] the options to begin with
 */
export function askForOptions(game, { options, fields, read }, label, proceed, current) {
  if (!fields) return proceed(options);
  /** @param {Record<string, string>} values */
  const submit = (values) => {
    const chosen = { ...options, ...read?.(values) };
    closeDialog();
    proceed(chosen);
  };
  openDialog(game.title(), () => form("form", submit, fields(current), submitButton(label)));
}
