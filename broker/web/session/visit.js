// One stay at one table, as a player or a watcher, across any number of connections.

import { encodeFrame } from "../stomp/frames.js";
import { withBareCode } from "./dto.js";
import { randomId } from "./identity.js";
import { Outbox } from "./outbox.js";
import { awaitRematch, offerRematch } from "./rematch.js";
import { discardSpare, keepTicket, tabTicket } from "./tickets.js";

/** @import { Frame } from "../stomp/frames.js" */
/** @import { Link } from "../stomp/link.js" */
/** @import { GameError, GameState, Player } from "./dto.js" */
/** @import { Ticket } from "./tickets.js" */

/**
 * @typedef {object} VisitObserver
 * @property {() => void} changed
 * @property {(error: GameError) => void} told an event, or the refusal of one of our commands
 * @property {() => void} stalled a command could not be sent
 * @property {(error: GameError) => void} turnedAway the visit is over
 */

const ANSWER_TOPICS = ["/topic/session-created", "/topic/session-joined", "/user/queue/errors"];
const NO_WAY_BACK = ["PLAYER_NOT_FOUND", "SESSION_NOT_FOUND", "INVALID_REQUEST"];
const RETRY_MS = 1500;

export class Visit {
  /** @type {GameState | null} */
  state = null;
  /** @type {string | null} the entry code of the game that the host has opened after this one */
  rematchCode = null;
  ticket;
  #link;
  #observer;
  #outbox;
  #life = new AbortController();
  /** @type {string | null} the id of the request that seats this connection, until it is answered */
  #arrival = null;
  #stateTime = 0;
  /** @type {Map<string, Player>} */
  #seen = new Map();

  /**
   * @param {Link} link
   * @param {Ticket} ticket
   * @param {VisitObserver} observer
   */
  constructor(link, ticket, observer) {
    this.ticket = ticket;
    this.#link = link;
    this.#observer = observer;
    this.#outbox = new Outbox(link);
    keepTicket(ticket);
    this.#follow(ANSWER_TOPICS);
    if (ticket.sessionId) this.#followSession(ticket.sessionId);
    this.arrive();
  }

  /** The user id of our seat; null while watching. */
  get me() {
    return this.ticket.displaced ? null : (this.ticket.seat?.userId ?? null);
  }

  /** Whether a command awaits its answer. */
  get busy() {
    return !this.#outbox.empty;
  }

  /** How old the state is, for clocks that run on between states. */
  get stateAgeMs() {
    return Date.now() - this.#stateTime;
  }

  /**
   * @param {string} userId of anyone seen here, even one who has left
   * @returns {Player}
   */
  playerOf(userId) {
    return this.#seen.get(userId) ?? { userId, name: userId, profileImageUrl: null };
  }

  /** @param {string | null} userId */
  nameOf(userId) {
    return this.playerOf(userId ?? "?").name;
  }

  /** Take our place on the link's current connection. */
  arrive() {
    if (this.state?.result || this.#life.signal.aborted) return;
    const { seat, entry, sessionId } = this.ticket;
    this.#arrival = randomId(8);
    if (!seat || !this.me) {
      this.#link.send(this.#route("get-state"), {}, this.#arrival);
    } else if (entry && !sessionId) {
      // The token is our own, so repeating this request cannot take a second seat.
      this.#link.send(`/app/${entry.verb}`, { ...entry.fields, ...seat }, this.#arrival);
    } else {
      this.#link.send("/app/resume-session", { resumeToken: seat.resumeToken }, this.#arrival);
    }
  }

  /** @param {string} verb */
  act(verb, body = {}) {
    if (this.#link.online && !this.#arrival && !this.#outbox.full) {
      this.#outbox.post(this.#route(verb), body);
    } else {
      this.#observer.stalled();
    }
  }

  /** Take the seat back from the connection that displaced this one. */
  reclaim() {
    this.#amendTicket({ displaced: false });
    this.arrive();
  }

  leave() {
    // Offline, the broker cannot be told and keeps the seat, so its spare ticket stays good.
    if (this.me && this.state && !this.state.result && this.#link.online) {
      this.#link.send(this.#route("leave"), {}, randomId(8));
      discardSpare(this.ticket);
    }
    this.#end();
    // A seat may be on its way. Nobody will sit in it, so its table must see the connection go.
    if (this.me && !this.state && this.#link.online) this.#link.write(encodeFrame("DISCONNECT", {}));
  }

  /** @param {string} verb */
  #route(verb) {
    return `/app/session/${this.ticket.sessionId}/${verb}`;
  }

  /** @param {string[]} topics */
  #follow(topics) {
    for (const topic of topics) this.#link.subscribe(topic, (frame) => this.#read(frame), this.#life.signal);
  }

  /** @param {string} sessionId */
  #followSession(sessionId) {
    const topic = `/topic/session/${sessionId}`;
    this.#follow([topic, `${topic}/errors`]);
    /** @param {string} entryCode */
    const offered = (entryCode) => {
      this.rematchCode = entryCode;
      this.#observer.changed();
    };
    awaitRematch(this.#link, sessionId, offered, this.#life.signal);
  }

  /** @param {Frame} message */
  #read({ headers, body }) {
    const content = JSON.parse(body);
    if ("errorType" in content) this.#readError(withBareCode(content), headers["request-id"]);
    else this.#readState(content, headers["request-id"]);
  }

  /**
   * @param {GameState} state
   * @param {string} requestId
   */
  #readState(state, requestId) {
    if (requestId === this.#arrival) this.#arrived(state);
    this.#outbox.settle(requestId);
    if (state.sessionId !== this.ticket.sessionId || state.version < (this.state?.version ?? 0)) return;
    this.state = state;
    this.#stateTime = Date.now();
    for (const member of state.members) this.#seen.set(member.userId, member);
    if (state.result) discardSpare(this.ticket);
    this.#observer.changed();
  }

  /** @param {GameState} state */
  #arrived({ sessionId, entryCode, game }) {
    const firstTime = !this.ticket.sessionId;
    this.#arrival = null;
    this.#amendTicket({ sessionId, entryCode, game });
    this.#outbox.sendAll();
    if (firstTime) {
      if (this.ticket.rematchOf) offerRematch(this.#link, this.ticket.rematchOf, entryCode);
      this.#followSession(sessionId);
      // Steps may have passed between the answer and the subscription.
      this.act("get-state");
    }
  }

  /**
   * @param {GameError} error
   * @param {string} requestId
   */
  #readError(error, requestId) {
    if (error.errorType === "CONNECTION_LOST") {
      this.#displaced();
    } else if (requestId === this.#arrival) {
      this.#arrivalRefused(error);
    } else if (this.#outbox.holds(requestId)) {
      if (error.errorType === "NETWORK_TIMEOUT") this.#later(() => this.#outbox.send(requestId));
      else this.#outbox.settle(requestId);
      this.#observer.told(error);
    } else if (error.kind === "event") {
      this.#observer.told(error);
    }
  }

  /** @param {GameError} error */
  #arrivalRefused(error) {
    // A broker's passing trouble must not cost a seat that we hold, or may have been given.
    const passing = this.ticket.sessionId
      ? !NO_WAY_BACK.includes(error.errorType)
      : error.errorType === "NETWORK_TIMEOUT";
    if (passing) {
      this.#later(() => this.#arrival && this.arrive());
      this.#observer.told(error);
    } else {
      discardSpare(this.ticket);
      this.#end();
      this.#observer.turnedAway(error);
    }
  }

  #displaced() {
    this.#amendTicket({ displaced: true });
    this.#outbox.clear();
    this.arrive();
  }

  /** @param {Ticket} changes */
  #amendTicket(changes) {
    this.ticket = { ...this.ticket, ...changes };
    keepTicket(this.ticket);
  }

  /** @param {() => void} retry */
  #later(retry) {
    setTimeout(retry, RETRY_MS);
  }

  #end() {
    this.#life.abort();
    this.#outbox.clear();
    tabTicket.write(null);
  }
}
