// One STOMP connection over one WebSocket, from CONNECT to its end.

import { decodeFrame, encodeFrame } from "./frames.js";

/** @import { Frame } from "./frames.js" */

/**
 * @typedef {object} ConnectionObserver
 * @property {() => void} connected
 * @property {(message: Frame) => void} received
 * @property {(error: Frame | null) => void} closed with the ERROR frame, if the broker sent one
 * @property {(direction: "sent" | "received", text: string) => void} traffic
 */

const BEAT_MS = 10_000;
const SILENCE_MS = 2.5 * BEAT_MS;
// The broker beats at half the interval, so a live socket speaks within this time.
const PROOF_OF_LIFE_MS = 0.7 * BEAT_MS;

export class Connection {
  #socket;
  #observer;
  #listening = new AbortController();
  #beats = 0;
  #watchdog = 0;

  /**
   * @param {string} url
   * @param {Record<string, string>} credentials
   * @param {ConnectionObserver} observer
   */
  constructor(url, credentials, observer) {
    this.#observer = observer;
    this.#socket = new WebSocket(url, "v12.stomp");
    this.#socket.binaryType = "arraybuffer";
    const hello = { "accept-version": "1.2", host: location.hostname, "heart-beat": `${BEAT_MS},${BEAT_MS}` };
    const greet = () => this.write(encodeFrame("CONNECT", { ...hello, ...credentials }));
    const { signal } = this.#listening;
    this.#socket.addEventListener("open", greet, { signal });
    this.#socket.addEventListener("message", ({ data }) => this.#read(data), { signal });
    this.#socket.addEventListener("close", () => this.#end(null), { signal });
    this.#giveUpAfter(BEAT_MS);
  }

  /** @param {string} frame */
  write(frame) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(frame);
    this.#observer.traffic("sent", frame);
  }

  /** A socket that died while the phone slept still looks open: find out soon. */
  doubt() {
    this.#giveUpAfter(PROOF_OF_LIFE_MS);
  }

  /** @param {string | ArrayBuffer} data */
  #read(data) {
    this.#giveUpAfter(SILENCE_MS);
    const text = (typeof data === "string" ? data : new TextDecoder().decode(data)).trimStart();
    if (!text) return;
    this.#observer.traffic("received", text);
    const frame = decodeFrame(text);
    if (frame.command === "MESSAGE") {
      this.#observer.received(frame);
    } else if (frame.command === "CONNECTED") {
      this.#beats = setInterval(() => this.#socket.send("\n"), BEAT_MS);
      this.#observer.connected();
    } else if (frame.command === "ERROR") {
      this.#end(frame);
    }
  }

  /** @param {number} ms */
  #giveUpAfter(ms) {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#end(null), ms);
  }

  /** @param {Frame | null} error */
  #end(error) {
    clearInterval(this.#beats);
    clearTimeout(this.#watchdog);
    // A dead network never finishes the closing handshake, so don't wait for it.
    this.#listening.abort();
    this.#socket.close();
    this.#observer.closed(error);
  }
}
