// What the host can do about a player, and about the game.

import { words } from "../../text/language.js";
import { button, iconButton } from "../../ui/controls.js";
import { ask, askFirst } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";

/** @import { Player } from "../../session/dto.js" */
/** @import { Room } from "../../session/room.js" */

/**
 * Whether the game in play has nobody to spare.
 * @param {Room} room
 */
export function isAtFewest({ state, game, isWaiting }) {
  return !isWaiting && !state.result && state.members.length <= game.description.minPlayers;
}

/**
 * @param {Room} room
 * @param {Player} player
 */
export function playerMenu(room, { userId }) {
  const name = room.nameOf(userId);
  const open = () => ask(name, "", choices(room, userId));
  return choices(room, userId).length > 0 && iconButton("more", words.room.manage(name), open);
}

/** @param {Room} room */
export function gameControls(room) {
  const { isPresident, isContest, result, paused } = room.state;
  if (!isPresident || room.isWaiting || result || isContest) return null;
  const end = () => askFirst(words.room.endQuestion, words.room.end, () => room.send("delete"));
  return h(
    "div.actions",
    {},
    !paused && button([icon("pause"), words.room.pause], () => room.send("pause")),
    button(words.room.end, end),
  );
}

/** @param {Room} room */
export function pauseNotice(room) {
  const { paused, result, isPresident, presidentId } = room.state;
  if (!paused || result) return null;
  return h(
    "div.notice",
    { key: "paused", role: "alert", mounted: () => scrollTo(0, 0) },
    h("p", {}, isPresident ? words.room.pausedByYou : words.room.pausedBy(room.nameOf(presidentId))),
    isPresident &&
      button([icon("play"), words.room.unpause], () => room.send("unpause"), {}, "button.button.primary"),
  );
}

/**
 * @param {Room} room
 * @param {string} targetId
 */
function choices(room, targetId) {
  const { isPresident, isContest, result, members, formerMembers, roomOptions } = room.state;
  const hasGone = formerMembers?.some(({ userId }) => userId === targetId);
  if (!isPresident || targetId === room.me || (result && (hasGone || !roomOptions.keepSeconds))) return [];
  const member = members.find(({ userId }) => userId === targetId);
  const isPerson = !member?.bot || Boolean(member.standIn);
  const canRemove = !isContest || Boolean(result);
  const canStandIn = room.isAway(targetId) && !room.isWaiting && !isContest && room.game.description.bots;
  /** @type {(label: string, verb: string) => {label: string, chosen: () => void}} */
  const command = (label, verb) => ({ label, chosen: () => room.send(verb, { targetId }) });
  return [
    canStandIn && command(words.room.letBotPlay, "add-bot"),
    Boolean(member?.connected && !member.bot) && command(words.room.makeHost, "make-president"),
    canRemove && { label: words.room.remove, chosen: () => remove(room, targetId, false) },
    canRemove && isPerson && { label: words.room.ban, chosen: () => remove(room, targetId, true) },
  ].filter((choice) => choice !== false);
}

/**
 * @param {Room} room
 * @param {string} targetId
 * @param {boolean} ban
 */
function remove(room, targetId, ban) {
  const kick = () => room.send("kick", { targetId, ban });
  if (isAtFewest(room))
    askFirst(words.room.removeLastQuestion(room.nameOf(targetId)), words.room.remove, kick);
  else kick();
}
