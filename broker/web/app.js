// Where the page is: signing in, at home, in a room or in a replay, and how it gets from one to the other.

import { Replay } from "./replay/replay.js";
import { askWhichSeat } from "./screens/home/seat-choice.js";
import { isInspecting } from "./screens/inspector.js";
import { announce } from "./screens/room/chat.js";
import { saveCredentials, savedCredentials, signOutEveryTab, takeSignOut } from "./seat/credentials.js";
import { hasCode, hasReason, joining } from "./seat/entrances.js";
import { clientId, newSeat, savedName } from "./seat/identity.js";
import { SeatMachine } from "./seat/machine.js";
import { isOwn, savedTickets, tabTicket } from "./seat/tickets.js";
import { Directory } from "./session/directory.js";
import { gamesLoaded, loadGames } from "./session/installed.js";
import { Traffic } from "./session/traffic.js";
import { Visit } from "./session/visit.js";
import { entryCodeIn, explainRefusal } from "./text/explain.js";
import { words } from "./text/language.js";
import { Client } from "./turtleship.js";
import { closeDialog } from "./ui/dialog.js";
import { redraw } from "./ui/redraw.js";
import { clearToasts, toast } from "./ui/toasts.js";

/** @import { Credentials } from "./seat/credentials.js" */
/** @import { Seat, Ticket } from "./seat/tickets.js" */
/** @import { Session, TurtleshipError } from "./turtleship.js" */

/**
 * Why the page is at home.
 * @typedef {object} Setback
 * @property {() => string} text in whatever language is in use
 * @property {"name" | "code"} [field] the one to correct
 * @property {boolean} [canWatch]
 */

export class App {
  /** @type {Visit | null} */
  visit = null;
  /** @type {Replay | null} it lies over the room or the home screen */
  replay = null;
  /** @type {Setback | null} */
  setback = null;
  /** The entry code in the link that opened this page. */
  invitation = "";
  /** What the home screen's code field begins with, so that going back does not empty it. */
  typedCode = "";
  /** @type {TurtleshipError | null} why the broker does not let us in */
  signInError = null;
  credentials = savedCredentials();
  traffic = new Traffic();
  directory = new Directory();
  seat = new SeatMachine(() => this.#connect(), {
    ready: gamesLoaded,
    arrived: (session) => this.#arrived(session),
    turnedAway: (error, ticket) => this.#turnedAway(error, ticket),
    delayed: (error) => toast(explainRefusal(error)),
  });
  #cameByWatchLink = false;
  #cameToPlay = false;
  #wasOffline = false;

  get client() {
    return this.seat.client;
  }

  /** The query that belongs in the address bar. */
  get query() {
    const { seat, sessionId } = this.seat.ticket ?? {};
    if (sessionId && !seat) return `?${new URLSearchParams({ watch: sessionId })}`;
    return this.invitation && !sessionId && !this.visit ? `?code=${this.invitation}` : "";
  }

  /** Go where the address, or else this tab's ticket, says. */
  start() {
    const query = new URLSearchParams(location.search);
    const [typedCode, watched, ticket] = [query.get("code"), query.get("watch")?.trim(), tabTicket.read()];
    const code = entryCodeIn(typedCode ?? "");
    const isWanted = watched ? watched === ticket?.sessionId : !typedCode || code === ticket?.entryCode;
    this.invitation = code ?? "";
    this.typedCode = code ?? typedCode ?? "";
    if (ticket && isWanted && isOwn(this.client, ticket)) {
      this.seat.enter(ticket, false);
    } else if (watched) {
      this.seat.enter({ sessionId: watched });
      this.#cameByWatchLink = true;
    } else {
      this.goHome();
      if (typedCode && !code) this.setback = { text: () => words.home.linkBroken, field: "code" };
    }
  }

  /** @param {Credentials} credentials */
  signIn(credentials) {
    this.credentials = credentials;
    this.seat.reconnect();
    if (this.seat.phase === "home") this.goHome();
  }

  signOut() {
    savedName.write("");
    signOutEveryTab();
    this.followSignOut();
  }

  /** Sign out here too, if that was done in any tab. */
  followSignOut() {
    if (!takeSignOut()) return;
    this.traffic.clear();
    this.#forgetCode();
    this.goHome();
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
    if (own) this.rejoin(own);
    else if (!tickets.length) takeNewSeat();
    else askWhichSeat(tickets, (ticket) => this.rejoin(ticket), words.home.joinAs(name), takeNewSeat);
  }

  /** @param {string} entryCode */
  ticketsFor(entryCode) {
    return savedTickets(this.client).filter((ticket) => ticket.entryCode === entryCode && !ticket.leaving);
  }

  /** @param {Ticket} ticket */
  open(ticket) {
    if (ticket.entryCode !== entryCodeIn(this.typedCode)) this.#forgetCode();
    this.#endVisit();
    this.seat.enter(ticket);
  }

  /** @param {Ticket} ticket it may be from an earlier game of the room, and then leads on to the present one */
  rejoin(ticket) {
    this.open(ticket);
    this.#cameToPlay = true;
  }

  /** Go home, and keep the seat if there is anything to come back to. */
  goHome() {
    const { visit } = this;
    const isOver = visit?.room.state.result && !visit.isMoving && !visit.isParty;
    visit?.putAway();
    if (visit?.isMatching || isOver) return this.leave();
    this.#endVisit();
    this.seat.goHome();
    this.directory.refresh(this.client);
  }

  /** Go home, and leave the room. */
  leave() {
    this.#forgetCode();
    this.#endVisit();
    this.seat.leave();
    this.directory.refresh(this.client);
  }

  /** @param {string} entryCode of a room to join, once a name has been given */
  invite(entryCode) {
    this.goHome();
    this.invitation = entryCode;
    this.typedCode = entryCode;
  }

  /**
   * @param {string} sessionId
   * @param {Seat} [seat]
   */
  openReplay(sessionId, seat) {
    this.replay?.close();
    clearToasts();
    this.replay = new Replay(this.client, sessionId, seat);
  }

  closeReplay() {
    this.replay?.close();
    this.replay = null;
  }

  #forgetCode() {
    this.invitation = "";
    this.typedCode = "";
  }

  #endVisit() {
    if (this.visit) this.directory.remember(this.visit.room.state);
    this.visit = null;
    this.setback = null;
    this.#cameByWatchLink = false;
    this.#cameToPlay = false;
    this.closeReplay();
    closeDialog();
    clearToasts();
  }

  /** @param {Session} session */
  #arrived(session) {
    const { entryCode, result, rematch } = session.state;
    this.directory.lostGames.clear();
    if (this.visit) this.visit.moveTo(session);
    else this.visit = new Visit(this.seat, session, (line) => this.visit && announce(this.visit.chat, line));
    if (this.#cameToPlay && rematch) this.visit.playAgain();
    this.#cameToPlay = false;
    if (!this.#cameByWatchLink || result) return;
    this.#cameByWatchLink = false;
    const tickets = this.ticketsFor(entryCode);
    if (tickets.length) askWhichSeat(tickets, (ticket) => this.open(ticket), words.home.onlyWatch);
  }

  /**
   * @param {TurtleshipError} error
   * @param {Ticket} ticket
   */
  #turnedAway(error, { seat, sessionId, entryCode, rematch }) {
    if (rematch && !sessionId && this.visit?.rematchRefused(error, rematch.from)) return;
    const wasInside = Boolean(seat && (sessionId || rematch)) && !hasReason(error, "kicked");
    const code = sessionId || rematch ? undefined : entryCode;
    this.#endVisit();
    this.directory.refresh(this.client);
    if (code) this.typedCode ||= code;
    else this.#forgetCode();
    this.setback = {
      text: () => (wasInside ? words.home.gone : explainRefusal(error, words.home.refusals)),
      field: code ? "code" : undefined,
      canWatch: Boolean(code) && hasCode(error, "GAME_IN_PROGRESS", "SESSION_FULL") && !error.reason,
    };
  }

  #connect() {
    const { Authorization: token, ...login } = this.credentials;
    const client = new Client(new URL(".", location.href), { ...login, token, clientId: clientId() });
    client.on("status", () => this.#statusChanged(client));
    client.on("error", ({ code, message }) =>
      toast(code === "too-many-logins" ? words.refusals.RATE_LIMIT_EXCEEDED : words.link.failed(message)),
    );
    client.on("frame", ({ sent, text }) => {
      this.traffic.record(sent ? "sent" : "received", text);
      if (isInspecting()) redraw();
    });
    return client;
  }

  /** @param {Client} client */
  #statusChanged({ status, error }) {
    const { passcode } = this.credentials;
    if (status === "online") {
      this.signInError = null;
      saveCredentials(this.credentials);
      if (this.#wasOffline) loadGames().then(() => this.visit?.room.gamesReloaded());
      this.#wasOffline = false;
    } else if (status === "offline") {
      this.#wasOffline = true;
      this.visit?.wentOffline();
    } else if (hasCode(error, "login-refused") && passcode !== passcode?.trim()) {
      // A phone's keyboard adds a space, but a passcode may really end in one.
      this.signIn({ ...this.credentials, passcode: passcode?.trim() });
    } else if (hasCode(error, "login-refused", "token-refused", "token-expired")) {
      this.signInError = error;
      closeDialog();
    }
    redraw();
  }
}
