// Commands that await their answer. Each keeps its request id, so sending it again is safe.

import { randomId } from "./identity.js";

/** @import { Link } from "../stomp/link.js" */

// The broker recognises a repeat among a seat's last 16 ids.
const CAPACITY = 16;

export class Outbox {
  #link;
  /** @type {Map<string, {destination: string, body: object}>} */
  #commands = new Map();

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  get empty() {
    return this.#commands.size === 0;
  }

  get full() {
    return this.#commands.size >= CAPACITY;
  }

  /** @param {string} requestId */
  holds(requestId) {
    return this.#commands.has(requestId);
  }

  /**
   * @param {string} destination
   * @param {object} body
   */
  post(destination, body) {
    const requestId = randomId(8);
    this.#commands.set(requestId, { destination, body });
    this.send(requestId);
  }

  /** @param {string} requestId */
  send(requestId) {
    const command = this.#commands.get(requestId);
    if (command) this.#link.send(command.destination, command.body, requestId);
  }

  sendAll() {
    for (const requestId of this.#commands.keys()) this.send(requestId);
  }

  /** @param {string} requestId */
  settle(requestId) {
    this.#commands.delete(requestId);
  }

  clear() {
    this.#commands.clear();
  }
}
