// Who this browser and this tab are to the broker.

import { isText, stored, storedForBroker } from "../storage.js";

/** @import { Seat } from "./tickets.js" */

const NAMES_KEPT = 20;

export const savedName = stored("localStorage", "name", isText, "");

const userIds = storedForBroker(
  "localStorage",
  "user-ids",
  (pairs) => pairs.every((/** @type {unknown[]} */ [name, id]) => isText(name) && isText(id)),
  /** @type {[name: string, userId: string][]} */ ([]),
);

const savedClientId = stored("sessionStorage", "client-id", (id) => /^\d{20}$/.test(id), "");

/**
 * The token is saved before it is sent, so asking again after a reload cannot take a second seat.
 * @param {string} name
 * @param {string | null} userId a JWT's subject, or the id of an earlier seat
 * @returns {Seat}
 */
export const newSeat = (name, userId) => ({
  name,
  userId: userId ?? new Map(userIds.read()).get(name) ?? newUserId(name),
  resumeToken: randomWords(5),
});

/**
 * A name keeps its id in this browser, so the broker itself refuses a second seat, and keeps the standings.
 * Ids begin with the time, so that namesakes are numbered in a lasting order.
 * @param {string} name
 */
export function newUserId(name) {
  const userId = `web-${Date.now().toString(36)}-${randomWords(1)}`;
  const others = userIds.read().filter(([other]) => other !== name);
  userIds.write([...others.slice(1 - NAMES_KEPT), [name, userId]]);
  return userId;
}

/** It lasts through a reload, so the broker can tell this tab's earlier connections from another device's. */
export const clientId = () => savedClientId.read() || newClientId();

export function newClientId() {
  savedClientId.write(randomWords(2));
  return savedClientId.read();
}

/** @param {number} count of 32-bit words */
export const randomWords = (count) =>
  Array.from(crypto.getRandomValues(new Uint32Array(count)), (word) => String(word).padStart(10, "0")).join(
    "",
  );
