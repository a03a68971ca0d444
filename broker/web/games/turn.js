// Whose turn it is.

import { words } from "../text/language.js";

/** @import { Room } from "../screens/game.js" */

/** @param {Room} room */
export function turnHeadline(room) {
  const { isMyTurn, currentPlayer } = room.state;
  if (isMyTurn) return words.room.yourTurn;
  return currentPlayer && words.room.turnOf(room.nameOf(currentPlayer.userId));
}

/** @param {Room} room */
export const canMove = ({ state, isReplay }) => state.isMyTurn && !state.paused && !isReplay;
