// A table in any phase: its heading, the waiting room or the game, and who is there.

import { stageOf } from "../games/catalog.js";
import { gameTitle, spacedCode } from "../text/explain.js";
import { words } from "../text/language.js";
import { button, iconButton } from "../ui/controls.js";
import { askFirst, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { invitation } from "./invitation.js";
import { lobbyActions, lobbyHeadline } from "./lobby.js";
import { resultCard } from "./result.js";
import { roster } from "./roster.js";

/** @import { App } from "../app.js" */
/** @import { GameState } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 */
export function room(app, visit) {
  const state = /** @type {GameState} */ (visit.state);
  const stage = stageOf(visit);
  const isWaiting = state.gameState === "WAITING_ROOM";
  const canEnd = state.isPresident && !isWaiting && !state.result && !stage.isContest(state);
  const headline = isWaiting ? lobbyHeadline(visit, state) : !state.result && stage.headline(state);
  return h(
    "main.room",
    { "data-phase": state.gameState, "data-game": state.game },
    roomBar(app, visit, state),
    visit.ticket.displaced && !state.result && displacedNotice(visit),
    h("p.headline", { role: "status" }, headline),
    state.result && resultCard(app, visit, state.result),
    h("div.stage", {}, isWaiting ? h("div.card", {}, invitation(state)) : stage.draw(state)),
    h(
      "section.card.side",
      { "aria-label": words.room.players },
      isWaiting && state.isPresident && lobbyActions(visit, state),
      roster(visit, state, (member) => !isWaiting && stage.standing?.(state, member)),
      canEnd && endButton(visit),
    ),
  );
}

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {GameState} state
 */
function roomBar(app, visit, state) {
  const code = spacedCode(state.entryCode);
  const invite = () => openDialog(words.invite.title, () => invitation(visit.state ?? state));
  return h(
    "header.heading",
    // Entering a table, and the start of its game, both scroll to the top.
    { key: Number(state.gameState === "WAITING_ROOM"), mounted: () => scrollTo(0, 0) },
    h("h1", {}, gameTitle(state.game), !visit.me && h("small.tag", {}, words.room.watching)),
    !state.result &&
      button(
        [icon("invite"), code],
        invite,
        { "aria-label": words.invite.open(code) },
        "button.button.quiet",
      ),
    iconButton("leave", words.room.leave, () => leave(app, visit, state)),
  );
}

/**
 * @param {App} app
 * @param {Visit} visit
 * @param {GameState} state
 */
function leave(app, visit, state) {
  const isWaiting = state.gameState === "WAITING_ROOM";
  const nothingAtStake = !visit.me || state.result || (isWaiting && state.members.length === 1);
  const endsGame = state.isPresident && (isWaiting || !stageOf(visit).isContest(state));
  const question = endsGame ? words.room.hostLeaveQuestion : words.room.leaveQuestion;
  if (nothingAtStake) app.goHome();
  else askFirst(question, words.room.leave, () => app.goHome());
}

/** @param {Visit} visit */
const endButton = (visit) =>
  button(words.room.end, () => askFirst(words.room.endQuestion, words.room.end, () => visit.act("delete")));

/** @param {Visit} visit */
const displacedNotice = (visit) =>
  h(
    "div.notice",
    { role: "alert" },
    h("p", {}, words.events.CONNECTION_LOST("")),
    button(words.room.reclaim, () => visit.reclaim()),
  );
