// Bringing the game back into sight when it needs a player who has scrolled away.

import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { ignoreTapsBriefly } from "../../ui/double-tap.js";
import { icon } from "../../ui/icons.js";
import { isTyping } from "./chat.js";

/** @import { Room } from "../../session/room.js" */

const SCROLLED_AWAY_PX = 120;
const BUZZ_MS = 120;

/** What the player was last called for. A forfeit that follows their own turn is a new call. */
let lastCall = "";

const isScrolledAway = () =>
  (document.querySelector(".stage")?.getBoundingClientRect().top ?? 0) < -SCROLLED_AWAY_PX;

/** @param {Room} [room] as it has just been drawn */
export function callPlayer(room) {
  const call = room?.needsMe ? `${room.key} ${room.state.gameState} ${room.state.stage}` : "";
  const isNew = call && call !== lastCall;
  lastCall = call;
  if (!isNew || !isScrolledAway()) return;
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
  // Half a sentence is not thrown out of sight. Its writer gets the button.
  if (isTyping()) return;
  showGame();
  ignoreTapsBriefly();
}

/** @param {Room} room */
export function callButton(room) {
  if (!room.needsMe || !isScrolledAway()) return null;
  const label = room.hasTurn ? words.room.yourTurn : words.room.backToGame;
  return button([icon("arrow"), label], showGame, {}, "button.button.primary.call");
}

function showGame() {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur(); // closes the keyboard
  scrollTo(0, 0);
}
