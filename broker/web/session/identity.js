// Who this tab is to the broker.

import { isText, stored } from "../storage.js";

/** @import { Seat } from "./tickets.js" */

/** @typedef {{login?: string, passcode?: string, Authorization?: string}} Credentials */

/** What the broker last accepted. It ends with the tab. */
export const savedCredentials = stored(
  "sessionStorage",
  "credentials",
  (value) => Object.values(value).every(isText),
  /** @type {Credentials} */ ({}),
);

export const savedName = stored("localStorage", "name", isText, "");

/**
 * The token is saved before it is sent, so asking again after a reload cannot take a second seat.
 * Ids begin with the time, so that namesakes are numbered in the order that they came.
 * @param {string} name
 * @param {string | null} userId a JWT's subject, or the id of an earlier seat
 * @returns {Seat}
 */
export const newSeat = (name, userId) => ({
  name,
  userId: userId ?? `web-${Date.now().toString(36)}-${randomWords(1)}`,
  resumeToken: randomWords(5),
});

/** @param {number} count of 32-bit words */
const randomWords = (count) =>
  Array.from(crypto.getRandomValues(new Uint32Array(count)), (word) => String(word).padStart(10, "0")).join(
    "",
  );
