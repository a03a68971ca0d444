// What the waiting room says, and what its host can do.

import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { askFirst } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";

/** @import { Room } from "../../session/room.js" */

/** @param {Room} room */
const missingPlayers = ({ game, state }) => game.description.minPlayers - state.players.length;

/** @param {Room} room */
const awaitedNames = (room) => room.state.awaitedPlayers?.map(({ userId }) => room.nameOf(userId)).join(", ");

/** @param {Room} room */
export function lobbyHeadline(room) {
  const { isPresident, presidentId } = room.state;
  const awaited = awaitedNames(room);
  if (awaited) return words.lobby.awaited(awaited);
  if (missingPlayers(room) > 0) return words.lobby.needPlayers(missingPlayers(room));
  return isPresident ? words.lobby.ready : words.lobby.waitingFor(room.nameOf(presidentId));
}

/** @param {Room} room */
export function lobbyActions(room) {
  const { members, roomOptions } = room.state;
  const { bots, maxPlayers, startsByItself } = room.game.description;
  const addBot = () => room.send("add-bot");
  const start = () => room.send("start-game");
  const awaited = !roomOptions.lateJoin && awaitedNames(room);
  const startOrAsk = awaited
    ? () => askFirst(words.lobby.startWithout(awaited), words.lobby.start, start)
    : start;
  return h(
    "div.actions",
    {},
    bots && button(words.lobby.addBot, addBot, { "aria-disabled": members.length >= maxPlayers }),
    !startsByItself &&
      mainButton(words.lobby.start, startOrAsk, { "aria-disabled": room.busy || missingPlayers(room) > 0 }),
  );
}
