// A room in any phase: its header, the waiting room or the game, and who is there.

import { spacedCode } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, iconButton } from "../../ui/controls.js";
import { ask, askFirst, openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { header, preferences } from "../header.js";
import { resultCard } from "../result.js";
import { chatButton, chatCard } from "./chat.js";
import { invitation } from "./invitation.js";
import { lobbyActions, lobbyHeadline } from "./lobby.js";
import { nextSteps } from "./next-steps.js";
import { roster } from "./roster.js";
import { seatLossNotice, watcherButton } from "./seat-notice.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/** @param {Room} room */
const isWaiting = ({ state }) => state.gameState === "WAITING_ROOM";

/** @type {(visit: Visit, room: Room) => boolean} */
const hasChat = ({ chat, ticket }, room) =>
  chat.lines.length > 0 || Boolean(room.me && !room.isSolo && !ticket.alone);

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 */
export function roomScreen(app, visit, room) {
  const { state } = room;
  const stage = isWaiting(room)
    ? h("div.card", {}, invitation(room))
    : room.hasBoard && room.screen.draw(state);
  // Entering a room, and the start of its game, both scroll to the top.
  const stageKey = `${room.key} ${isWaiting(room)}`;
  const isRestarting = visit.isMoving && state.result?.reason === "deleted" && room.isSolo;
  return [
    roomHeader(app, visit, room),
    h(
      "main.room",
      { "data-phase": state.gameState, "data-game": state.game },
      seatLossNotice(visit, room),
      state.result && !isRestarting && resultCard(room, nextSteps(app, visit, room)),
      h("div.stage", { key: stageKey, mounted: () => scrollTo(0, 0) }, stage),
      h(
        "div.side",
        {},
        !room.isSolo && playersCard(app, visit, room),
        hasChat(visit, room) && chatCard(visit.chat, room),
        h("footer", {}, preferences()),
      ),
    ),
  ];
}

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 */
function roomHeader(app, visit, room) {
  const { state } = room;
  const headline = isWaiting(room) ? lobbyHeadline(room) : !state.result && room.screen.headline(state);
  const newGame = () => askFirst(words.room.newGameQuestion, words.room.newGame, () => visit.playAgain());
  const first = room.isSolo
    ? room.me && button(words.room.newGame, newGame, {}, "button.button.quiet")
    : inviteButton(room);
  return header(app, {
    title: h(
      "h1.title",
      {},
      room.game.title(),
      !room.me && !state.result && h("small.tag", {}, words.room.watching),
    ),
    headline: h("p.headline", { role: "status" }, h("span", {}, headline)),
    warning: state.isContest && countdown(room),
    buttons: [
      !state.result && first,
      hasChat(visit, room) && chatButton(visit.chat),
      iconButton("leave", words.room.leave, () => leave(app, room)),
    ],
  });
}

/** @param {Room} room */
function inviteButton(room) {
  const code = spacedCode(room.state.entryCode);
  const invite = () => openDialog(words.invite.title, () => invitation(room));
  return button(
    [icon("invite"), code],
    invite,
    { "aria-label": words.invite.open(code) },
    "button.button.quiet",
  );
}

/** @param {Room} room a contest, which a dropped player is about to lose */
function countdown(room) {
  const absent = room.state.members.find(({ userId }) => room.graceLeft(userId));
  const left = absent && room.graceLeft(absent.userId);
  return left && h("p.countdown", { role: "timer" }, words.room.countdown(room.nameOf(absent.userId), left));
}

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {Room} room
 */
function playersCard(app, { ticket }, room) {
  const { isPresident, isContest, result } = room.state;
  const end = () => askFirst(words.room.endQuestion, words.room.end, () => room.send("delete"));
  return h(
    "section.card",
    { "aria-label": words.room.players },
    isPresident && isWaiting(room) && lobbyActions(room),
    roster(room),
    isPresident && !isWaiting(room) && !result && !isContest && button(words.room.end, end),
    !ticket.seat && watcherButton(app, room),
  );
}

/**
 * @param {App} app
 * @param {Room} room
 */
function leave(app, room) {
  const { members, result } = room.state;
  const others = members.filter(({ userId, bot }) => userId !== room.me && !bot);
  if (!room.me || result) return app.goHome();
  if (others.length) return askFirst(leaveQuestion(room), words.room.leave, () => app.leave());
  if (isWaiting(room)) return app.leave();
  ask(words.room.leave, words.room.aloneLeaveQuestion, [
    { label: words.room.leave, chosen: () => app.leave() },
    { label: words.room.keep, chosen: () => app.goHome(), isMain: true },
  ]);
}

/** @param {Room} room */
function leaveQuestion(room) {
  const { isPresident, isContest, roomOptions } = room.state;
  if (!isPresident || isContest) return words.room.leaveQuestion;
  return roomOptions.handover ? words.room.handoverQuestion : words.room.hostLeaveQuestion;
}
