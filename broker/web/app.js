// Where the page is: at home or in a room, and how it gets from one to the other.

import { askWhichSeat } from "./screens/home/seat-choice.js";
import { isInspecting } from "./screens/inspector.js";
import { announce } from "./screens/room/chat.js";
import { Directory } from "./session/directory.js";
import { giveUp, hasCode, joining } from "./session/entrances.js";
import { newSeat, savedCredentials, savedName } from "./session/identity.js";
import { discardTicket, isOwn, savedTickets, tabTicket } from "./session/tickets.js";
import { Traffic } from "./session/traffic.js";
import { Visit } from "./session/visit.js";
import { entryCodeIn, explainRefusal } from "./text/explain.js";
import { words } from "./text/language.js";
import { Client } from "./turtleship.js";
import { closeDialog } from "./ui/dialog.js";
import { redraw } from "./ui/redraw.js";
import { clearToasts, toast } from "./ui/toasts.js";
import { awaitAnswer } from "./ui/waiting.js";

/** @import { Credentials } from "./session/identity.js" */
/** @import { Room } from "./session/room.js" */
/** @import { Ticket } from "./session/tickets.js" */
/** @import { TurtleshipError } from "./turtleship.js" */

/**
 * Why the page is at home.
 * @typedef {object} Setback
 * @property {() => string} text in whatever language is in use
 * @property {"name" | "code"} [field] the one to correct
 * @property {string} [code] to put back in its field
 * @property {boolean} [canWatch]
 */

export class App {
  /** @type {Visit | null} */
  visit = null;
  /** @type {Setback | null} */
  setback = null;
  /** The entry code in the link that opened this page. */
  invitation = "";
  /** @type {TurtleshipError | null} why the broker does not let us in */
  signInError = null;
  credentials = savedCredentials.read();
  traffic = new Traffic();
  directory = new Directory();
  client = this.#connect();
  #cameByWatchLink = false;

  /** The query that belongs in the address bar. */
  get query() {
    const { seat, sessionId } = this.visit?.ticket ?? {};
    if (sessionId && !seat) return `?${new URLSearchParams({ watch: sessionId })}`;
    return this.invitation && `?code=${this.invitation}`;
  }

  /** Go where the address, or else this tab's ticket, says. */
  start() {
    const query = new URLSearchParams(location.search);
    const [typedCode, watched, ticket] = [query.get("code"), query.get("watch")?.trim(), tabTicket.read()];
    const code = entryCodeIn(typedCode ?? "");
    const isWanted = watched ? watched === ticket?.sessionId : !typedCode || code === ticket?.entryCode;
    if (ticket && isWanted && isOwn(this.client, ticket)) {
      this.open(ticket);
    } else if (watched) {
      this.open({ sessionId: watched });
      this.#cameByWatchLink = true;
    } else {
      this.goHome();
      this.invitation = code ?? "";
      if (typedCode && !code)
        this.setback = { text: () => words.home.linkBroken, field: "code", code: typedCode };
    }
  }

  /** @param {Credentials} credentials */
  signIn(credentials) {
    this.credentials = credentials;
    this.visit = null; // its ticket stays, for the same user to carry on
    this.#reconnect();
    this.start();
  }

  signOut() {
    savedCredentials.write({});
    savedName.write("");
    this.traffic.clear();
    this.signIn({});
  }

  /**
   * Ask for a new seat.
   * @param {Ticket} request
   * @param {string} name
   */
  enter(request, name) {
    this.open({ ...request, seat: newSeat(name, this.client.userId) });
  }

  /**
   * Join by code. A seat that this browser already has there comes first.
   * @param {string} entryCode
   * @param {string} name
   */
  join(entryCode, name) {
    const tickets = this.ticketsFor(entryCode);
    const own = tickets.find(({ seat }) => this.client.userId !== null || seat.name === name);
    const takeNewSeat = () => this.enter(joining(entryCode), name);
    if (own) this.open(own);
    else if (!tickets.length) takeNewSeat();
    else askWhichSeat(tickets, (ticket) => this.open(ticket), words.home.joinAs(name), takeNewSeat);
  }

  /** @param {string} entryCode */
  ticketsFor(entryCode) {
    return savedTickets(this.client).filter((ticket) => ticket.entryCode === entryCode && !ticket.leaving);
  }

  /** @param {Ticket} ticket */
  open(ticket) {
    this.#endVisit();
    this.visit = new Visit(this.client, ticket, {
      arrived: (room) => this.#arrived(room),
      heard: (line) => this.visit && announce(this.visit.chat, line),
      turnedAway: (error) => this.#turnedAway(error),
    });
  }

  /** Go home, and keep the seat. */
  goHome() {
    this.#endVisit();
    this.directory.refresh(this.client);
  }

  /** Go home, and leave the session. */
  leave() {
    const { visit } = this;
    if (visit?.room?.me && !visit.isMoving) {
      visit.end();
      awaitAnswer(giveUp(this.client, visit.ticket, visit.room.session));
      this.visit = null;
    }
    this.goHome();
  }

  #endVisit() {
    const { visit } = this;
    this.visit = null;
    this.setback = null;
    this.invitation = "";
    this.#cameByWatchLink = false;
    closeDialog();
    clearToasts();
    if (!visit) return;
    const { room, ticket } = visit;
    visit.end();
    room?.session.close();
    if (room) this.directory.remember(room.state);
    if (room?.state.result && !visit.isMoving) discardTicket(ticket);
    // A seat that was asked for may have been given. Nobody will sit in it.
    if (!ticket.sessionId) giveUp(this.client, ticket);
    // The others must see that we have gone, and only the end of a connection tells them.
    if (visit.isMoving || (room?.me && !room.state.result)) this.#reconnect();
  }

  /** @param {Room} room */
  #arrived(room) {
    const tickets = this.#cameByWatchLink && !room.state.result ? this.ticketsFor(room.state.entryCode) : [];
    this.#cameByWatchLink = false;
    if (tickets.length)
      askWhichSeat(
        tickets,
        (ticket) => this.open(ticket),
        words.home.onlyWatch,
        () => {},
      );
  }

  /** @param {TurtleshipError} error */
  #turnedAway(error) {
    const { seat, sessionId, entryCode } = this.visit?.ticket ?? {};
    this.visit?.end();
    this.visit?.room?.session.close();
    this.visit = null;
    this.goHome();
    const code = sessionId ? undefined : entryCode;
    this.setback = {
      text: () => (seat && sessionId ? words.home.gone : explainRefusal(error, words.home.refusals)),
      code,
      field: code ? "code" : undefined,
      canWatch: Boolean(code) && hasCode(error, "GAME_IN_PROGRESS", "SESSION_FULL"),
    };
    redraw();
  }

  #reconnect() {
    this.client.close();
    this.client = this.#connect();
  }

  #connect() {
    const { Authorization: token, ...login } = this.credentials;
    const client = new Client(new URL(".", location.href), { ...login, token });
    client.on("status", () => this.#statusChanged(client));
    client.on("error", ({ code, message }) =>
      toast(code === "too-many-logins" ? words.refusals.RATE_LIMIT_EXCEEDED : words.link.failed(message)),
    );
    client.on("frame", ({ sent, text }) => {
      this.traffic.record(sent ? "sent" : "received", text);
      if (isInspecting()) redraw();
    });
    for (const ticket of savedTickets(client)) if (ticket.leaving) giveUp(client, ticket);
    return client;
  }

  /** @param {Client} client */
  #statusChanged({ status, error }) {
    const { passcode } = this.credentials;
    if (status === "online") {
      this.signInError = null;
      savedCredentials.write(this.credentials);
    } else if (status === "offline") {
      this.visit?.room?.wentOffline();
    } else if (hasCode(error, "login-refused") && passcode !== passcode?.trim()) {
      // A phone's keyboard adds a space, but a passcode may really end in one.
      this.signIn({ ...this.credentials, passcode: passcode?.trim() });
    } else if (hasCode(error, "login-refused", "token-refused")) {
      this.signInError = error;
      closeDialog();
    }
    redraw();
  }
}
