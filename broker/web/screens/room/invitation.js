// The three ways to a table: its code, its QR code and its link.

import { spacedCode } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { redraw } from "../../ui/redraw.js";
import { pause } from "../../ui/waiting.js";

/** @import { Room } from "../../session/room.js" */

let page = location.origin + location.pathname;
let hasAskedForAddress = false;
/** @type {{url: string, isCopied: boolean} | null} */
let lastCopy = null;

/**
 * Whether a newcomer could take a seat now.
 * @param {Room} room
 */
export function canBeJoined({ state, game, isWaiting }) {
  const { lateJoin, keepSeconds, locked } = state.roomOptions;
  if (locked) return false;
  if (state.result) return Boolean(keepSeconds);
  return Boolean(isWaiting || lateJoin) && state.members.length < game.description.maxPlayers;
}

/**
 * Null if the code is of no use to a newcomer. A kept room's is good for its next game.
 * @param {Room} room
 */
export function waysIn(room) {
  const { entryCode: code, roomOptions } = room.state;
  if (!hasAskedForAddress) learnAddress(code);
  if (roomOptions.locked || !(room.isWaiting || roomOptions.keepSeconds || canBeJoined(room))) return null;
  return {
    code,
    url: `${page}?code=${code}`,
    qrSrc: `qr.svg?code=${code}&path=${encodeURIComponent(location.pathname)}`,
    host: page.replace(/^http:\/\/|\/$/g, ""),
  };
}

/** @param {Room} room */
export function invitation(room) {
  const { sessionId, isPresident, roomOptions } = room.state;
  const ways = waysIn(room);
  const note = roomOptions.locked ? words.invite.locked : ways ? words.invite.nextGame : words.invite.tooLate;
  return h(
    "div.invitation",
    {},
    ways && [
      h("img.qr", { src: ways.qrSrc, alt: words.invite.qr }),
      h("p.entry-code", {}, h("small", {}, words.home.code), h("b", {}, spacedCode(ways.code))),
      linkField(words.invite.link, ways.url),
    ],
    !canBeJoined(room) && h("p.too-late", {}, note),
    linkField(words.invite.watchLink, `${page}?watch=${sessionId}`),
    isPresident && h("div.actions", {}, lockButton(room)),
  );
}

/** @param {Room} room */
function lockButton(room) {
  const { locked } = room.state.roomOptions;
  const toggle = () => room.send("set-options", { roomOptions: { locked: !locked } });
  return button([icon("lock"), locked ? words.invite.unlock : words.invite.lock], toggle);
}

/**
 * The host may be on localhost, which means nothing to a friend's phone. The broker knows its public address.
 * @param {string} code
 */
async function learnAddress(code) {
  hasAskedForAddress = true;
  try {
    const query = new URLSearchParams({ code, path: location.pathname });
    const { url } = await (await fetch(`invite.json?${query}`)).json();
    const { origin, pathname } = new URL(url);
    page = origin + pathname;
    redraw();
  } catch {
    await pause(); // the page's own address is the best guess meanwhile
    hasAskedForAddress = false;
  }
}

/**
 * @param {string} label
 * @param {string} url
 */
function linkField(label, url) {
  const outcome = lastCopy?.isCopied ? words.invite.copied : words.invite.copyYourself;
  /** @param {Event} event */
  const onclick = ({ target }) =>
    copy(
      /** @type {HTMLInputElement} */ (
        /** @type {Element} */ (target).closest(".link")?.querySelector("input")
      ),
    );
  return h(
    "div.link",
    { key: label },
    field(label, h("input", { value: url, readonly: true })),
    h(
      "button.button",
      { type: "button", "aria-label": `${words.invite.copy}: ${label}`, onclick },
      words.invite.copy,
    ),
    "share" in navigator && button(words.invite.share, () => navigator.share({ url }).catch(() => {})),
    h("small", { "aria-live": "polite" }, lastCopy?.url === url && outcome),
  );
}

/**
 * `navigator.clipboard` is withheld on plain http. The older command works everywhere.
 * @param {HTMLInputElement} input
 */
function copy(input) {
  input.focus();
  input.select();
  lastCopy = { url: input.value, isCopied: document.execCommand("copy") };
}
