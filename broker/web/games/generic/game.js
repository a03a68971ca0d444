// Any installed game, played from its description alone.

import { isText, storedForViewer } from "../../storage.js";
import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { countdown } from "../../ui/figures.js";
import { toast } from "../../ui/toasts.js";
import { phrases } from "../text/phrases.js";
import { turnHeadline } from "../turn.js";
import { readable } from "./board.js";
import { Draft } from "./draft.js";
import { Moves } from "./moves.js";
import { OwnScreen } from "./own-screen.js";
import { Wording } from "./wording.js";

/** @import { Description, Game, Room, Screen, Start } from "../../screens/game.js" */
/** @import { GameEvent } from "../../session/dto.js" */

/** @typedef {{key: number, event: GameEvent}} Received */

const ANNOUNCEMENTS_KEPT = 50;

const savedAnnouncements = storedForViewer(
  "announcements",
  (list) => list.every((/** @type {Received} */ { event }) => isText(event.name)),
  /** @type {Received[]} */ ([]),
);

/** @param {Record<string, string>} texts by language */
const inBestLanguage = (texts) => texts[words.tag] ?? texts.en ?? Object.values(texts)[0] ?? "";

/**
 * @param {Description} description
 * @returns {Game}
 */
export const genericGame = (description) => ({
  title: () => inBestLanguage(description.title),
  summary: () => inBestLanguage(description.summary),
  starts: () => starts(description),
  screen: (room) => screen(description, room),
});

/**
 * @param {Description} description
 * @returns {Start[]}
 */
function starts(description) {
  const { options, minPlayers, maxPlayers, startsByItself } = description;
  const text = phrases().generic;
  const draft = new Draft(options, new Wording(description));
  const form = draft.fieldNames.length > 0 && { fields: () => draft.draw(), read: () => draft.value };
  const canPlayAlone = startsByItself ? maxPlayers === 1 : minPlayers <= 1;
  // A quick match takes no options.
  const canMatch = startsByItself && maxPlayers > 1 && !options.required?.length;
  return [
    canPlayAlone && { label: text.alone, alone: true, ...form },
    maxPlayers > 1 && { label: text.create, ...form },
    canMatch && { label: text.quickMatch, quickMatch: true },
  ].filter((start) => start !== false);
}

/**
 * @param {Description} description
 * @param {Room} room
 * @returns {Screen}
 */
function screen(description, room) {
  const wording = new Wording(description, room);
  const moves = new Moves(description, room, wording);
  const own = description.screen && new OwnScreen(description.screen, room, wording);
  let received = savedAnnouncements.read(room); // newest first

  /** @param {boolean} onlyWorded the game's own screen deals with the rest */
  function announcements(onlyWorded) {
    const items = received.flatMap(({ key, event }) => {
      const sentence = wording.announcement(event);
      if (sentence !== undefined) return h("li", { key }, sentence);
      const details = (event.data ?? null) !== null && readable(event.data, wording);
      return onlyWorded ? [] : h("li", { key }, h("b", {}, wording.word(`event.${event.name}`)), details);
    });
    return (
      items.length > 0 && h("ol.card.announcements", { "aria-label": phrases().generic.announcements }, items)
    );
  }

  return {
    headline: ({ stage }) =>
      [stage && wording.word(`stage.${stage}`), turnHeadline(room)].filter(Boolean).join(" · "),
    draw({ board, remainingMs }) {
      const ownView = own?.draw();
      const hasBoard = board !== null && JSON.stringify(board) !== "{}";
      return h(
        "div.generic",
        {},
        h("div.figures", {}, countdown(words.room.timeLeft, remainingMs, room.stateAgeMs)),
        ownView ?? [
          moves.draw(),
          hasBoard &&
            h("section.card.facts", { "aria-label": phrases().generic.board }, readable(board, wording)),
        ],
        announcements(Boolean(ownView)),
      );
    },
    announced(event) {
      received = [{ key: (received[0]?.key ?? 0) + 1, event }, ...received].slice(0, ANNOUNCEMENTS_KEPT);
      savedAnnouncements.write(room, received);
      own?.announced(event);
      // The list may be out of sight.
      const sentence = wording.announcement(event);
      if (sentence) toast(sentence);
    },
    explainError: (error) => (room.state.gameState === "WAITING_ROOM" ? undefined : wording.error(error)),
    explainResult: ({ result }) => result && wording.result(result.reason),
  };
}
