// Who this tab is to the broker.

import { isText, stored } from "../storage.js";

/** The CONNECT headers that the broker last accepted. They end with the tab. */
export const savedCredentials = stored(
  "sessionStorage",
  "credentials",
  (value) => Object.values(value).every(isText),
  /** @type {Record<string, string>} */ ({}),
);

/**
 * Hex digits from the one random source that browsers allow on plain http.
 * @param {number} bytes
 */
export function randomId(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

/**
 * A token allows only its subject. Otherwise each seat is a new player, so tabs never collide.
 * @param {Record<string, string>} credentials
 */
export const newUserId = (credentials) => subjectOf(credentials.Authorization ?? "") ?? `web-${randomId(6)}`;

/** @param {string} token */
function subjectOf(token) {
  try {
    const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const { sub } = JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (c) => c.charCodeAt(0))));
    return sub === undefined ? null : String(sub);
  } catch {
    return null;
  }
}
