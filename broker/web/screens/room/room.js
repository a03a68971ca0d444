// A room in any phase: its header, the waiting room or the game, and who is there.

import { standings } from "../../games/standings.js";
import { spacedCode } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, iconButton } from "../../ui/controls.js";
import { askFirst, openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { header, preferences } from "../header.js";
import { resultCard } from "../result.js";
import { callButton } from "./call.js";
import { chatButton, chatCard } from "./chat.js";
import { gameControls, pauseNotice, playerMenu } from "./host-menu.js";
import { invitation } from "./invitation.js";
import { askToLeave } from "./leave.js";
import { lobby, lobbyActions, lobbyHeadline } from "./lobby.js";
import { nextSteps } from "./next-steps.js";
import { roster } from "./roster.js";
import { seatLossNotice, watcherButton } from "./seat-notice.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */
/** @import { Visit } from "../../session/visit.js" */

/** @param {Visit} visit */
function hasChat({ room, chat, ticket, isMatching }) {
  if (!room.me) return Boolean(room.state.roomOptions.publicChat) && chat.lines.length > 0;
  return chat.lines.length > 0 || !(room.isSolo || ticket.alone || isMatching);
}

/**
 * @param {App} app
 * @param {Visit} visit
 */
export function roomScreen(app, visit) {
  const { room, isMatching } = visit;
  const { state, isWaiting } = room;
  const stage = isWaiting ? lobby(app, visit) : room.hasBoard && room.screen.draw(state);
  const isPaused = Boolean(state.paused && !state.result);
  // Entering a room, and the start of its game, both scroll to the top.
  const stageProps = { key: `${room.key} ${isWaiting}`, inert: isPaused, mounted: () => scrollTo(0, 0) };
  const isRestarting = visit.isMoving && state.result?.reason === "deleted" && room.isSolo;
  return [
    roomHeader(app, visit),
    h(
      "main.room",
      { "data-phase": state.gameState, "data-game": state.game, "data-host": state.isPresident },
      seatLossNotice(app, visit),
      !(room.isSolo && room.me && visit.ticket.alone) && pauseNotice(room),
      state.result && !isRestarting && resultCard(room, nextSteps(app, visit)),
      h("div.stage", stageProps, stage),
      h(
        "div.side",
        {},
        state.isPresident && isWaiting && !isMatching && lobbyActions(room),
        !room.isSolo && !isMatching && playersCard(app, visit),
        isWaiting && standingsCard(room),
        hasChat(visit) && chatCard(visit.chat, room),
        h("footer", {}, preferences()),
      ),
      callButton(room),
    ),
  ];
}

/**
 * @param {App} app
 * @param {Visit} visit
 */
function roomHeader(app, visit) {
  const { room } = visit;
  const { state } = room;
  const newGame = () => askFirst(words.room.newGameQuestion, words.room.newGame, () => visit.playAgain());
  const canInvite = state.result ? visit.isParty : !room.isSolo && !visit.isMatching;
  return header(app, {
    title: h(
      "h1.title",
      {},
      room.game.title(),
      !room.me && !state.result && h("small.tag", {}, words.room.watching),
    ),
    headline: h("p.headline", { role: "status" }, h("span", {}, headline(visit))),
    warning: state.isContest && countdown(room),
    buttons: [
      room.isSolo &&
        room.me &&
        !state.result &&
        button(words.room.newGame, newGame, {}, "button.button.quiet"),
      canInvite && inviteButton(visit),
      hasChat(visit) && chatButton(visit.chat),
      iconButton("leave", words.room.leave, () => askToLeave(app, room)),
    ],
  });
}

/** @param {Visit} visit */
function headline(visit) {
  const { state, screen, isWaiting } = visit.room;
  if (isWaiting) return lobbyHeadline(visit);
  if (state.result) return null;
  return state.paused ? words.room.paused : screen.headline(state);
}

/** @param {Visit} visit */
function inviteButton(visit) {
  const { entryCode, roomOptions } = visit.room.state;
  const code = spacedCode(entryCode);
  const invite = () => openDialog(words.invite.title, () => invitation(visit.room));
  return button(
    [icon(roomOptions.locked ? "lock" : "invite"), code],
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
 */
const playersCard = (app, { room, ticket }) =>
  h(
    "section.card.players",
    { "aria-label": words.room.players },
    gameControls(room),
    roster(room, (player) => playerMenu(room, player)),
    !ticket.seat && !room.state.result && watcherButton(app, room),
  );

/** @param {Room} room */
function standingsCard(room) {
  const table = standings(room);
  return table && h("div.card", {}, table);
}
