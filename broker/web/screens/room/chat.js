// The chat: what was said, and a box to say more.

import { peopleOf } from "../../session/names.js";
import { words } from "../../text/language.js";
import { button, form, submitButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { toast } from "../../ui/toasts.js";
import { awaitAnswer } from "../../ui/waiting.js";

/** @import { Chat, Line } from "../../session/chat.js" */
/** @import { Room } from "../../session/room.js" */

const LOG_ID = "chat-log";
const INPUT_ID = "chat-text";

/** @type {{stage?: string} | null} the game's stage when the message was begun, which decides who will read it */
let draft = null;

/**
 * Bring a new line to the player's notice, unless the chat is in sight.
 * @param {Chat} chat
 * @param {Line} line
 */
export function announce(chat, { speaker, text, isPrivate }) {
  if (isInSight()) return;
  chat.unread++;
  // News is shown large, where a neighbour can read it.
  if (!isPrivate && document.getElementById(LOG_ID)) toast(`${speaker}: ${text}`);
}

export function isTyping() {
  const { activeElement } = document;
  return (
    activeElement instanceof HTMLInputElement && activeElement.id === INPUT_ID && activeElement.value !== ""
  );
}

/** @param {Chat} chat */
export function chatButton(chat) {
  if (chat.unread && isInSight()) chat.unread = 0;
  const show = () => {
    document.getElementById(INPUT_ID)?.focus({ preventScroll: true });
    document.querySelector(".chat")?.scrollIntoView({ block: "nearest" });
    chat.unread = 0;
  };
  const props = {
    "aria-label": words.chat.title,
    title: words.chat.title,
    "data-unread": chat.unread || null,
  };
  return button(icon("chat"), show, props, "button.button.quiet");
}

/**
 * @param {Chat} chat
 * @param {Room} room
 */
export const chatCard = (chat, room) =>
  h(
    "section.card.chat",
    { "aria-label": words.chat.title },
    h("h2", {}, words.chat.title),
    h(
      "div.log",
      { id: LOG_ID, role: "log", tabindex: 0 },
      h(
        "div",
        {},
        chat.lines.map((line) => chatLine(room, line)),
      ),
    ),
    room.me &&
      form(
        "form",
        ({ text }) => text && say(room, text),
        h(
          "div.field",
          {},
          h("input", {
            id: INPUT_ID,
            name: "text",
            maxlength: 500,
            autocomplete: "off",
            enterkeyhint: "send",
            "aria-label": words.chat.message,
            oninput: ({ target }) => {
              const isEmpty = !(/** @type {HTMLInputElement} */ (target).value);
              draft = isEmpty ? null : (draft ?? { stage: room.state.stage });
            },
          }),
        ),
        submitButton(words.chat.send),
      ),
  );

/**
 * @param {Room} room
 * @param {Line} line
 */
function chatLine(room, { id, userId, speaker, text, isPrivate }) {
  const name = peopleOf(room.state).get(userId ?? "")?.fullName ?? speaker;
  return h(
    "p",
    { key: id, "data-private": isPrivate },
    isPrivate && [h("small.private", {}, icon("lock"), words.chat.private), " "],
    h("b", {}, h("bdi", {}, name)),
    " ",
    h("bdi", {}, text),
  );
}

/**
 * @param {Room} room
 * @param {string} text
 */
async function say(room, text) {
  const input = /** @type {HTMLInputElement} */ (document.getElementById(INPUT_ID));
  const begun = draft ?? {};
  input.value = "";
  draft = null;
  try {
    await awaitAnswer(room.session.say(text, begun));
  } catch (error) {
    input.value ||= text;
    room.refused(/** @type {any} */ (error));
  }
}

function isInSight() {
  const box = document.getElementById(LOG_ID)?.getBoundingClientRect();
  return box && box.bottom > 0 && box.bottom < innerHeight - 48 && !document.querySelector("dialog[open]");
}
