// Where the page is: at home or at a table, and how it gets from one to the other.

import { newUserId, randomId, savedCredentials } from "./session/identity.js";
import { tabTicket } from "./session/tickets.js";
import { Visit } from "./session/visit.js";
import { Link } from "./stomp/link.js";
import { Traffic } from "./stomp/traffic.js";
import { explainError } from "./text/explain.js";
import { words } from "./text/language.js";
import { closeDialog } from "./ui/dialog.js";
import { redraw } from "./ui/redraw.js";
import { clearToasts, toast } from "./ui/toasts.js";

/** @import { GameError } from "./session/dto.js" */
/** @import { Entry, Ticket } from "./session/tickets.js" */

export class App {
  /** @type {Visit | null} */
  visit = null;
  /** @type {(() => string) | null} why the page is back at home, in whatever language is in use */
  setback = null;
  /** The entry code in the link that opened this page. */
  invitation = "";
  /** The entry code that was just turned down, to be corrected. */
  refusedCode = "";
  traffic = new Traffic();
  link = new Link(`${location.origin.replace("http", "ws")}/ws`, {
    changed: () => this.#linkChanged(),
    failed: (explanation) => toast(words.link.failed(explanation)),
    traffic: (direction, text) => {
      this.traffic.record(direction, text);
      redraw();
    },
  });

  start() {
    const query = new URLSearchParams(location.search);
    const [code, watched, ticket] = [query.get("code"), query.get("watch"), tabTicket.read()];
    if (watched) this.#watch(watched);
    else if (ticket && (!code || code === ticket.entryCode)) this.returnTo(ticket);
    else this.invitation = code ?? "";
    this.link.connect(savedCredentials.read());
  }

  /**
   * Ask for a new seat.
   * @param {Entry} entry
   * @param {string} name
   * @param {string} [rematchOf]
   */
  enter(entry, name, rematchOf) {
    const seat = { userId: newUserId(this.link.credentials), name, resumeToken: randomId(16) };
    this.returnTo({ seat, entry, rematchOf });
  }

  /** @param {Ticket} ticket */
  returnTo(ticket) {
    this.goHome();
    this.#begin(ticket);
  }

  goHome() {
    this.visit?.leave();
    this.visit = null;
    this.setback = null;
    this.invitation = "";
    this.refusedCode = "";
    closeDialog();
    clearToasts();
    history.replaceState(null, "", "/");
  }

  /** @param {string} sessionId from the address bar, so perhaps no part of a destination */
  #watch(sessionId) {
    if (/^[\w-]{1,64}$/.test(sessionId)) this.#begin({ sessionId });
    else this.setback = () => words.refusals.SESSION_NOT_FOUND;
  }

  /** @param {Ticket} ticket */
  #begin(ticket) {
    this.visit = new Visit(this.link, ticket, {
      changed: redraw,
      told: (error) => toast(explainError(error, this.visit?.nameOf(error.userId) ?? "")),
      stalled: () => toast(words.link.stalled),
      turnedAway: (error) => this.#turnedAway(error),
    });
  }

  /** @param {GameError} error */
  #turnedAway(error) {
    const { seat, entry, sessionId } = this.visit?.ticket ?? {};
    const hadSeat = seat && sessionId;
    this.visit = null;
    this.goHome();
    if (!hadSeat) this.refusedCode = entry?.fields.entryCode ?? "";
    this.setback = () => (hadSeat ? words.home.gone : explainError(error, ""));
    redraw();
  }

  #linkChanged() {
    if (this.link.online) {
      savedCredentials.write(this.link.credentials);
      this.visit?.arrive();
    }
    redraw();
  }
}
