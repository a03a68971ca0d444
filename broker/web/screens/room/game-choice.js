// The host's choice of the room's game and its options, in the waiting room or after a game.

import { roomOptionsFor } from "../../seat/entrances.js";
import { installedGames } from "../../session/installed.js";
import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { closeDialog, openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { askForOptions } from "../game-options.js";

/** @import { InstalledGame } from "../../session/installed.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/** @param {InstalledGame} game */
const partyStart = (game) => game.starts().find(({ alone, quickMatch }) => !alone && !quickMatch);

/** @param {Room} room */
export function optionsButton(room) {
  const change = () => {
    const start = partyStart(room.game);
    /** @param {object} [options] */
    const save = (options) => room.send("set-options", { options });
    if (start) askForOptions(room.game, start, words.lobby.save, save, room.state.options ?? {});
  };
  return partyStart(room.game)?.fields && button(words.lobby.changeOptions, change);
}

/** @param {Visit} visit */
export const anotherGameButton = (visit) =>
  button(words.lobby.anotherGame, () =>
    openDialog(words.lobby.anotherGame, () =>
      h(
        "div.game-choices",
        {},
        installedGames.map((game) => choice(visit, game)),
      ),
    ),
  );

/**
 * @param {Visit} visit
 * @param {InstalledGame} game
 */
function choice(visit, game) {
  const { room } = visit;
  const { name, minPlayers, maxPlayers } = game.description;
  const { members, awaitedPlayers = [] } = room.state;
  const start = partyStart(game);
  if (!start || (room.isWaiting && name === room.state.game)) return null;
  const people = members.filter(({ bot, standIn }) => !bot || standIn).length + awaitedPlayers.length;
  const fits = people <= maxPlayers;
  /** @param {object} [options] */
  const switchTo = (options) =>
    visit.room.isWaiting
      ? visit.room.send("set-options", { game: name, options, roomOptions: roomOptionsFor(game) })
      : visit.playAgain({ game: name, options });
  const choose = () => {
    closeDialog();
    const current = name === room.state.game ? room.state.options : undefined;
    askForOptions(game, start, words.lobby.choose, switchTo, current);
  };
  const seats = words.home.seats(minPlayers, maxPlayers);
  return button(
    [h("span", {}, game.title()), h("small", {}, fits ? seats : words.lobby.tooMany(seats))],
    choose,
    { key: name, "aria-disabled": !fits },
    "button.button.wide",
  );
}
