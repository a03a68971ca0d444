// The screen that a game's package brings. Its interface is public: see docs/game-screens.md.

import { words } from "../../text/language.js";
import { h } from "../../ui/dom.js";
import { redraw } from "../../ui/redraw.js";

/** @import { Description, Room } from "../../screens/game.js" */
/** @import { GameEvent, GameState } from "../../session/dto.js" */
/** @import { Wording } from "./wording.js" */

/**
 * @typedef {object} Hooks
 * @property {(state: GameState, me: string | null) => unknown} draw
 * @property {(event: GameEvent) => unknown} [event]
 * @property {boolean} [showsSecrets]
 */

/** @type {Map<string, number>} the checksum of each screen that this page has imported */
const imported = new Map();

/** @type {{folder: string, fail: () => void} | undefined} the screen that was started last */
let running;

/** @param {string} origin where an uncaught error came from: a file or a stack */
function failIfOwn(origin) {
  if (running && origin.includes(running.folder)) running.fail();
}

addEventListener("error", ({ filename, error }) => failIfOwn(`${filename} ${error?.stack}`));
addEventListener("unhandledrejection", ({ reason }) => failIfOwn(`${reason?.stack}`));

/** Loads and runs a package's screen, in a shadow root so that its styles and the page's stay apart. */
export class OwnScreen {
  #files;
  #room;
  #wording;
  #root = document.createElement("div");
  #styleSheet = document.createElement("link");
  /** @type {Hooks | undefined} */
  #hooks;
  #status = "unstarted";
  /** @type {GameEvent[]} received before the screen was ready */
  #backlog = [];
  /** @type {unknown[]} what the last drawing depended on */
  #drawn = [];

  /**
   * @param {NonNullable<Description["screen"]>} files
   * @param {Room} room
   * @param {Wording} wording
   */
  constructor(files, room, wording) {
    this.#files = files;
    this.#room = room;
    this.#wording = wording;
  }

  /** Whether the page must show private announcements for it. */
  get needsClosedCard() {
    return Boolean(this.#hooks) && !this.#hooks?.showsSecrets;
  }

  /** Its place in the page, or undefined once it has failed. */
  draw() {
    if (this.#status === "failed") return undefined;
    const { state, me } = this.#room;
    const inputs = [state, me, words.tag];
    if (this.#hooks && inputs.some((input, index) => input !== this.#drawn[index])) {
      this.#drawn = inputs;
      this.#guarded(() => this.#hooks?.draw(structuredClone(state), me));
    }
    return h("div.own-screen", { mounted: (host) => this.#mount(host) });
  }

  /** @param {GameEvent} event */
  announced(event) {
    if (this.#status === "failed") return;
    if (this.#hooks) this.#guarded(() => this.#hooks?.event?.(structuredClone(event)));
    else this.#backlog.push(event);
  }

  /** @param {HTMLElement} host */
  #mount(host) {
    host.attachShadow({ mode: "open" }).append(this.#styleSheet, this.#root);
    if (this.#status !== "unstarted") return;
    this.#status = "started";
    this.#guarded(() => this.#start());
  }

  async #start() {
    const { module: path, checksum } = this.#files;
    // The screen has been edited or upgraded, and a page cannot import the same files twice.
    if (imported.has(path) && imported.get(path) !== checksum) return location.reload();
    imported.set(path, checksum);
    const url = new URL(path, document.baseURI);
    running = { folder: new URL(".", url).href, fail: () => this.#fail() };
    const [module] = await Promise.all([import(url.href), this.#loadStyles()]);
    const hooks = await module.default(this.#root, {
      send: (/** @type {string} */ verb, body = {}) => {
        if (this.#status !== "failed") this.#room.send(verb, JSON.parse(JSON.stringify(body)));
      },
      nameOf: (/** @type {string} */ userId) => this.#room.nameOf(userId),
      word: (/** @type {string} */ key) => this.#wording.word(key),
    });
    if (typeof hooks?.draw !== "function") throw new TypeError("screen.js must return an object with draw()");
    this.#hooks = hooks;
    for (const event of this.#backlog.splice(0)) this.announced(event);
    redraw();
  }

  #loadStyles() {
    const { style: href } = this.#files;
    return (
      href &&
      new Promise((onload, onerror) =>
        Object.assign(this.#styleSheet, { rel: "stylesheet", href, onload, onerror }),
      )
    );
  }

  /** @param {() => unknown} call into the package's code */
  async #guarded(call) {
    try {
      await call();
    } catch (error) {
      console.error(`${this.#files.module} failed, so the generic screen is shown.`, error);
      this.#fail();
    }
  }

  #fail() {
    this.#status = "failed";
    redraw();
  }
}
