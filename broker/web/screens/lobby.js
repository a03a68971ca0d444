// What the waiting room says, and what its host can do.

import { gameNamed } from "../games/catalog.js";
import { words } from "../text/language.js";
import { button, mainButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { GameState } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */

/** @param {GameState} state */
const hasEnoughPlayers = ({ game, players }) => players.length >= gameNamed(game).fewest;

/**
 * @param {Visit} visit
 * @param {GameState} state
 */
export function lobbyHeadline(visit, state) {
  if (!hasEnoughPlayers(state)) return words.lobby.needPlayers;
  return state.isPresident ? words.lobby.ready : words.lobby.waitingFor(visit.nameOf(state.presidentId));
}

/**
 * @param {Visit} visit
 * @param {GameState} state
 */
export function lobbyActions(visit, state) {
  const { most, startsByItself } = gameNamed(state.game);
  const cannotStart = visit.busy || !hasEnoughPlayers(state);
  return h(
    "div.actions",
    {},
    button(words.lobby.addBot, () => visit.act("add-bot"), {
      "aria-disabled": state.members.length >= most,
    }),
    !startsByItself &&
      mainButton(words.lobby.start, () => visit.act("start-game"), { "aria-disabled": cannotStart }),
  );
}
