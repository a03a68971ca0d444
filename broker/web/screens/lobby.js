// What the waiting room says, and what its host can do.

import { DAY_SECONDS, newGame } from "../session/entrances.js";
import { words } from "../text/language.js";
import { button, mainButton } from "../ui/controls.js";
import { askFirst } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { App } from "../app.js" */
/** @import { Room } from "../session/room.js" */
/** @import { Ticket } from "../session/tickets.js" */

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

/**
 * @param {App} app
 * @param {Ticket} ticket
 * @param {Room} room
 */
export function lobbyActions(app, ticket, room) {
  const { members, roomOptions } = room.state;
  const { bots, maxPlayers, startsByItself } = room.game.description;
  const isLastSeat = startsByItself && members.length + 1 === maxPlayers;
  const addBot = () => (isLastSeat && reopenAlone(app, ticket, room, 1)) || room.send("add-bot");
  const start = () => reopenAlone(app, ticket, room, 0) || room.send("start-game");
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

/**
 * A game with no other person in it is kept for a day. A room's grace is fixed, so that takes a new room.
 * @param {App} app
 * @param {Ticket} ticket
 * @param {Room} room about to start
 * @param {number} moreBots
 */
function reopenAlone(app, { seat, entry }, { game, state: { members, roomOptions } }, moreBots) {
  const bots = members.filter(({ bot }) => bot).length;
  const isAlone = members.length === bots + 1 && !roomOptions.lateJoin;
  if (!isAlone || roomOptions.graceSeconds === DAY_SECONDS || !seat || !entry?.fields.game) return false;
  app.leave();
  app.enter(
    newGame(game, { options: entry.fields.options, alone: true, bots: bots + moreBots }, false),
    seat.name,
  );
  return true;
}
