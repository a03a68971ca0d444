// Commands that await their answer. Each keeps its request id, so sending it again is safe.

import { randomId } from "./identity.js";

/** @import { Link } from "../stomp/link.js" */

// The broker recognises a repeat among a seat's last 16 ids.
const CAPACITY = 16;

export class Outbox {
  #link;
  /** @type {Map<string, {destination: string, body: object, answered: () => void}>} */
  #commands = new Map();

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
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
   * @returns {Promise<void>} fulfilled by a state and a refusal alike
   */
  post(destination, body) {
    const requestId = randomId(8);
    return new Promise((answered) => {
      this.#commands.set(requestId, { destination, body, answered });
      this.send(requestId);
    });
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
    this.#commands.get(requestId)?.answered();
    this.#commands.delete(requestId);
  }

  clear() {
    for (const requestId of this.#commands.keys()) this.settle(requestId);
  }
}
