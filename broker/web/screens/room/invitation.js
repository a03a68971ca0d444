// The three ways to a table: its code, its QR code and its link.

import { spacedCode } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { redraw } from "../../ui/redraw.js";
import { canBeJoined } from "./seat-notice.js";

/** @import { Room } from "../../session/room.js" */

let origin = location.origin;
/** @type {{url: string, isCopied: boolean} | null} */
let lastCopy = null;

/** @param {Room} room */
export function invitation(room) {
  const { entryCode, sessionId, gameState } = room.state;
  const page = origin + location.pathname;
  const waysToJoin = [
    h("img.qr", {
      src: `qr.svg?code=${entryCode}&path=${encodeURIComponent(location.pathname)}`,
      alt: words.invite.qr,
    }),
    h("p.entry-code", {}, h("small", {}, words.home.code), h("b", {}, spacedCode(entryCode))),
    linkField(words.invite.link, `${page}?code=${entryCode}`),
  ];
  return h(
    "div.invitation",
    { mounted: () => learnOrigin(entryCode) },
    gameState === "WAITING_ROOM" || canBeJoined(room)
      ? waysToJoin
      : h("p.too-late", {}, words.invite.tooLate),
    linkField(words.invite.watchLink, `${page}?watch=${sessionId}`),
  );
}

/**
 * The host may be on localhost, which means nothing to a friend's phone. The broker knows its LAN address.
 * @param {string} entryCode
 */
async function learnOrigin(entryCode) {
  try {
    const { url } = await (await fetch(`invite.json?code=${entryCode}`)).json();
    origin = new URL(url).origin;
    redraw();
  } catch {
    // The page's own address is then the best guess.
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
