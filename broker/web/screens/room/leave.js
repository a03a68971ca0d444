// Leaving a room, with a question first if anything would be lost.

import { words } from "../../text/language.js";
import { ask, askFirst } from "../../ui/dialog.js";
import { isAtFewest } from "./host-menu.js";

/** @import { App } from "../../app.js" */
/** @import { Room } from "../../session/room.js" */

const DAY_SECONDS = 24 * 60 * 60;

/**
 * @param {App} app
 * @param {Room} room
 */
export function askToLeave(app, room) {
  const { members, awaitedPlayers = [], result, roomOptions } = room.state;
  const others = members.filter(({ userId, bot, standIn }) => userId !== room.me && (!bot || standIn));
  if (!room.me) return app.goHome();
  if (result) return app.leave();
  if (others.length + awaitedPlayers.length)
    return askFirst(question(room), words.room.leave, () => app.leave());
  if (room.isWaiting) return app.leave();
  const days = Math.max(1, Math.floor((roomOptions.keepSeconds ?? 0) / DAY_SECONDS));
  ask(words.room.leave, words.room.aloneLeaveQuestion(days), [
    { label: words.room.leave, chosen: () => app.leave() },
    { label: words.room.keep, chosen: () => app.goHome(), isMain: true },
  ]);
}

/** @param {Room} room */
function question(room) {
  const { isPresident, isContest, roomOptions } = room.state;
  if (isAtFewest(room)) return words.room.lastLeaveQuestion;
  if (!isPresident || isContest) return words.room.leaveQuestion;
  return roomOptions.handover ? words.room.handoverQuestion : words.room.hostLeaveQuestion;
}
