// The waiting room: what will be played, how to get in, and what its host can do.

import { minutesAndSeconds } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, mainButton } from "../../ui/controls.js";
import { askFirst } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { anotherGameButton, optionsButton } from "./game-choice.js";
import { invitation } from "./invitation.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/** @param {Room} room */
const missingPlayers = ({ game, state }) => game.description.minPlayers - state.players.length;

/** @param {Room} room */
const awaitedNames = (room) => room.state.awaitedPlayers?.map(({ userId }) => room.nameOf(userId)).join(", ");

/** @param {Visit} visit */
export function lobbyHeadline({ room, isMatching }) {
  const { isPresident, presidentId } = room.state;
  const awaited = awaitedNames(room);
  if (isMatching) return words.match.searching;
  if (awaited) return words.lobby.awaited(awaited);
  if (missingPlayers(room) > 0) return words.lobby.needPlayers(missingPlayers(room));
  return isPresident ? words.lobby.ready : words.lobby.waitingFor(room.nameOf(presidentId));
}

/**
 * @param {App} app
 * @param {Visit} visit
 */
export function lobby(app, visit) {
  const { room } = visit;
  if (visit.isMatching) return h("div.lobby", {}, search(app, room), about(room));
  const choices = room.state.isPresident && [optionsButton(room), anotherGameButton(visit)];
  return h("div.lobby", {}, h("div.card.invite", {}, invitation(room)), about(room, choices));
}

/**
 * @param {Room} room
 * @param {import("../../ui/dom.js").Child} [choices]
 */
function about({ game, state }, choices) {
  const options = game.optionLines(state.options ?? {});
  return h(
    "section.card.about",
    { "aria-label": words.lobby.rules },
    h("h2", {}, words.lobby.rules),
    h(
      "ol.rules",
      {},
      game.rules().map((line) => h("li", {}, line)),
    ),
    options.length > 0 &&
      h(
        "ul.options",
        { "aria-label": words.lobby.options },
        options.map((line) => h("li", {}, line)),
      ),
    choices && h("div.actions", {}, choices),
  );
}

/**
 * The wait for a quick match, in which there is nobody to invite.
 * @param {App} app
 * @param {Room} room
 */
const search = (app, room) =>
  h(
    "section.card.search",
    {},
    h("div.radar", { "aria-hidden": true }),
    h("b", { role: "timer" }, minutesAndSeconds(room.stateAgeMs)),
    h("p", {}, words.match.lead),
    h(
      "div.actions",
      {},
      button(words.cancel, () => app.leave()),
      room.game.description.bots &&
        room.state.isPresident &&
        button(words.match.playBot, () => room.send("add-bot")),
    ),
  );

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
  return (
    (bots || !startsByItself) &&
    h(
      "div.bottom-bar.actions",
      {},
      bots &&
        button(words.lobby.addBot, addBot, {
          "aria-disabled": members.length >= maxPlayers,
          "data-repeat": true,
        }),
      !startsByItself &&
        mainButton(words.lobby.start, startOrAsk, { "aria-disabled": room.busy || missingPlayers(room) > 0 }),
    )
  );
}
