// The latest frames in both directions, for the inspector.

/** @typedef {{id: number, time: Date, direction: "sent" | "received", text: string}} Passage */

const FRAMES_KEPT = 200;
const CHARACTERS_KEPT = 20_000;

export class Traffic {
  /** @type {Passage[]} */
  passages = [];
  #lastId = 0;

  /**
   * @param {Passage["direction"]} direction
   * @param {string} frame
   */
  record(direction, frame) {
    const safe = frame.startsWith("CONNECT\n")
      ? frame.replace(/^(passcode|authorization):.*/gim, "$1:••••")
      : frame;
    const text = safe.length > CHARACTERS_KEPT ? `${safe.slice(0, CHARACTERS_KEPT)}…` : safe;
    this.passages.push({ id: ++this.#lastId, time: new Date(), direction, text });
    if (this.passages.length > FRAMES_KEPT) this.passages.shift();
  }

  clear() {
    this.passages = [];
  }
}
