// The chat: what was said, and a box to say more.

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

/**
 * Bring a new line to the player's notice, unless the chat is in sight.
 * @param {Chat} chat
 * @param {Line} line
 */
export function announce(chat, { speaker, text, isOurs }) {
  if (isOurs || isInSight()) return;
  chat.unread++;
  toast(`${speaker}: ${text}`);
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
    h("div.log", { id: LOG_ID, role: "log", tabindex: 0 }, h("div", {}, chat.lines.map(chatLine))),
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
          }),
        ),
        submitButton(words.chat.send),
      ),
  );

/** @param {Line} line */
const chatLine = ({ id, speaker, text }) =>
  h("p", { key: id }, h("b", {}, h("bdi", {}, speaker)), " ", h("bdi", {}, text));

/**
 * @param {Room} room
 * @param {string} text
 */
async function say(room, text) {
  const input = /** @type {HTMLInputElement} */ (document.getElementById(INPUT_ID));
  input.value = "";
  try {
    await awaitAnswer(room.session.say(text));
  } catch (error) {
    input.value ||= text;
    room.refused(/** @type {any} */ (error));
  }
}

function isInSight() {
  const box = document.getElementById(LOG_ID)?.getBoundingClientRect();
  return box && box.bottom > 0 && box.bottom < innerHeight - 48 && !document.querySelector("dialog[open]");
}
