// A lasting link to the broker: it reconnects, backing off, and subscribes again.

import { Connection } from "./connection.js";
import { encodeFrame } from "./frames.js";

/** @import { Frame } from "./frames.js" */

/** @typedef {"connecting" | "online" | "offline" | "login-refused" | "token-refused"} LinkStatus */

/**
 * @typedef {object} LinkObserver
 * @property {(status: LinkStatus) => void} changed
 * @property {(explanation: string) => void} failed the broker sent an ERROR
 * @property {(direction: "sent" | "received", text: string) => void} traffic
 */

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 4000;
const STEADY_MS = 5000;

export class Link {
  /** @type {LinkStatus} */
  status = "connecting";
  /** @type {Record<string, string>} */
  credentials = {};
  #url;
  #observer;
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Map<string, {destination: string, receive: (message: Frame) => void}>} */
  #subscriptions = new Map();
  #lastId = 0;
  #failures = 0;
  #onlineSince = 0;
  #retry = 0;

  /**
   * @param {string} url
   * @param {LinkObserver} observer
   */
  constructor(url, observer) {
    this.#url = url;
    this.#observer = observer;
  }

  get online() {
    return this.status === "online";
  }

  get refused() {
    return this.status.endsWith("-refused");
  }

  connect(credentials = this.credentials) {
    if (this.#connection) return;
    clearTimeout(this.#retry);
    this.credentials = credentials;
    this.#connection = new Connection(this.#url, credentials, {
      connected: () => this.#connected(),
      received: (message) => this.#subscriptions.get(message.headers.subscription)?.receive(message),
      closed: (error) => this.#closed(error),
      traffic: this.#observer.traffic,
    });
  }

  /** The page or the network is back: don't sit out a back-off, or trust an old socket. */
  wake() {
    if (this.#connection) this.#connection.doubt();
    else if (!this.refused) this.connect();
  }

  /**
   * @param {string} destination
   * @param {(message: Frame) => void} receive
   * @param {AbortSignal} until
   */
  subscribe(destination, receive, until) {
    const id = `page-${++this.#lastId}`;
    this.#subscriptions.set(id, { destination, receive });
    this.write(encodeFrame("SUBSCRIBE", { id, destination }));
    until.addEventListener("abort", () => {
      this.#subscriptions.delete(id);
      this.write(encodeFrame("UNSUBSCRIBE", { id }));
    });
  }

  /**
   * @param {string} destination
   * @param {object} body
   * @param {string} requestId
   */
  send(destination, body, requestId) {
    const headers = { destination, "request-id": requestId, "content-type": "application/json" };
    this.write(encodeFrame("SEND", headers, JSON.stringify(body)));
  }

  /** @param {string} frame dropped unless the link is online */
  write(frame) {
    if (this.online) this.#connection?.write(frame);
  }

  #connected() {
    this.#onlineSince = Date.now();
    for (const [id, { destination }] of this.#subscriptions) {
      this.#connection?.write(encodeFrame("SUBSCRIBE", { id, destination }));
    }
    this.#become("online");
  }

  /** @param {Frame | null} error */
  #closed(error) {
    this.#connection = null;
    const reason = error?.headers.message;
    if (reason === "login-refused" || reason === "token-refused") {
      this.#become(reason);
      return;
    }
    if (error) this.#observer.failed(error.body || reason || "");
    // Only a connection that lasted resets the back-off, or an instant ERROR would make a tight loop.
    if (this.online && Date.now() - this.#onlineSince > STEADY_MS) this.#failures = 0;
    const ceiling = Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    this.#retry = setTimeout(() => this.connect(), (ceiling * (1 + Math.random())) / 2);
    this.#become("offline");
  }

  /** @param {LinkStatus} status */
  #become(status) {
    this.status = status;
    this.#observer.changed(status);
  }
}
