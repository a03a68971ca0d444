// An installed game in play: the players and the clock, its board and moves or its own screen, and its record.

import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { countdown } from "../../ui/figures.js";
import { toast } from "../../ui/toasts.js";
import { absenceOf, playerItem, seatedIds } from "../players.js";
import { phrases } from "../text/phrases.js";
import { turnHeadline } from "../turn.js";
import { readable } from "./board.js";
import { fitted } from "./fit.js";
import { Moves } from "./moves.js";
import { OwnScreen } from "./own-screen.js";
import { GameRecord } from "./record.js";
import { closedCard, splitBoard } from "./secrets.js";
import { Wording } from "./wording.js";

/** @import { Description, Room, Screen } from "../../screens/game.js" */

/**
 * @param {Description} description
 * @param {Room} room
 * @returns {Screen}
 */
export function genericScreen(description, room) {
  const wording = new Wording(description, room);
  const moves = new Moves(description, room, wording);
  const record = new GameRecord(room, wording);
  const own = description.screen && new OwnScreen(description.screen, room, wording);

  const boardParts = () => splitBoard(room.state.board, room.state.privateFields ?? []);

  function boardCard() {
    const { open } = boardParts();
    const props = { "aria-label": phrases().generic.board };
    return open !== null && h("section.card.facts", props, readable(open, wording));
  }

  // Every seat that could have a secret gets the closed card, or having one would give a player away.
  function boardAndMoves() {
    const { privateFields, availableMoves } = room.state;
    const { secret } = boardParts();
    const facts = secret !== null && readable(secret, wording);
    const news = record.items({ isPrivate: true, onlyWorded: false });
    const buttons = moves.draw();
    // Moves that are listed seat by seat may depend on a secret, such as a role or a hand of cards.
    if (privateFields && availableMoves && !room.isReplay && !room.state.result) {
      return [closedCard(phrases().generic.secretsAndMoves, [facts, buttons], news), boardCard()];
    }
    const hasCard = privateFields || news.length > 0;
    return [hasCard && closedCard(phrases().generic.secrets, [facts], news), boardCard(), buttons];
  }

  /** Beside a game's own screen, which shows the board in its own way. */
  function privateNews() {
    const news = record.items({ isPrivate: true, onlyWorded: true });
    const mayFill = room.state.privateFields && wording.hasAnnouncements && !room.isReplay;
    return (news.length > 0 || mayFill) && closedCard(phrases().generic.secrets, [], news);
  }

  /** @param {boolean} hasOwnView */
  function recordCard(hasOwnView) {
    if (!hasOwnView) record.followBoard();
    const items = record.items({ isPrivate: false, onlyWorded: hasOwnView });
    const title = phrases().generic.record;
    return (
      items.length > 0 &&
      h("section.card.record", { "aria-label": title }, h("h3", {}, title), h("ol.announcements", {}, items))
    );
  }

  return {
    headline: ({ stage }) =>
      [stage && wording.word(`stage.${stage}`), turnHeadline(room)].filter(Boolean).join(" · "),
    draw({ result }) {
      const ownView = own?.draw();
      return h(
        "div.generic",
        {},
        !result && h("div.table-head", {}, !ownView && !room.isSolo && players(room), timeLeft(room)),
        ownView ?? boardAndMoves(),
        recordCard(Boolean(ownView)),
        ownView && own?.needsClosedCard && privateNews(),
      );
    },
    drawShared({ result }) {
      const ownView = own?.draw();
      const board = ownView ?? boardCard();
      return h(
        "div.shared-generic",
        {},
        !result && !ownView && players(room),
        board && fitted(board),
        !result && h("div.aside", {}, timeLeft(room), recordCard(Boolean(ownView))),
      );
    },
    announced(event) {
      record.announced(event);
      own?.announced(event);
      // The record may be out of sight.
      const sentence = !event.private && wording.announcement(event);
      if (sentence) toast(sentence);
    },
    explainError: (error) => (room.state.gameState === "WAITING_ROOM" ? undefined : wording.error(error)),
    explainResult: ({ result }) => result && wording.result(result.reason),
  };
}

/** @param {Room} room */
const timeLeft = (room) => countdown(words.room.timeLeft, room.state.remainingMs, room.stateAgeMs);

/** @param {Room} room */
function players(room) {
  const userIds = seatedIds(room);
  return h(
    "ol.players",
    { "aria-label": phrases().generic.turnOrder, style: { "--rows": userIds.length } },
    userIds.map((userId) => playerItem(room, userId, { note: absenceOf(room, userId) })),
  );
}
