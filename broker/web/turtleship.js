// The Turtleship client for browsers and Node. See docs/javascript-client.md for what is public.

/** @typedef {{userId: string, name: string, profileImageUrl: string | null}} Player */
/** @typedef {Player & {connected: boolean, bot: boolean, standIn?: true}} Member */
/** @typedef {"head" | "tail" | null} CoinState */
/** @typedef {{reason: string, winnerIds: string[], loserIds: string[]}} Result */
/** @typedef {{name: string, userId: string | null, data: any, private?: true}} GameEvent */
/** @typedef {"connecting" | "online" | "offline" | "closed"} Status */

/**
 * @typedef {object} RoomOptions
 * @property {boolean} [handover]
 * @property {boolean} [lateJoin]
 * @property {boolean} [listed]
 * @property {number | null} [graceSeconds]
 * @property {number} [aloneGraceSeconds]
 * @property {number} [dropDelaySeconds]
 * @property {number} [keepSeconds]
 */

/**
 * @template [Board=any]
 * @typedef {object} GameState
 * @property {string} sessionId
 * @property {string} entryCode
 * @property {string} presidentId
 * @property {string} createdAt
 * @property {string} game
 * @property {number} version
 * @property {"pending" | "ordering" | "onGoing" | "finished"} status
 * @property {"WAITING_ROOM" | "ORDER_REGISTER" | "GAME_PLAYING" | "LEE_SOON_SIN" | "GAME_FINISHED"} gameState
 * @property {Player[]} players
 * @property {Member[]} members
 * @property {Player | null} currentPlayer
 * @property {number} currentPlayerIndex
 * @property {boolean} isClockWise
 * @property {CoinState} firstCoinState
 * @property {CoinState} secondCoinState
 * @property {boolean} isMyTurn
 * @property {boolean} isPresident
 * @property {string | null} gameEndTime
 * @property {number | null} remainingMs
 * @property {Board} board
 * @property {Result | null} result
 * @property {RoomOptions} roomOptions
 * @property {{sessionId: string, entryCode: string}} [rematch]
 * @property {Player[]} [awaitedPlayers]
 * @property {(Player & {reason: string})[]} [formerMembers]
 * @property {Record<string, number>} [graceRemainingMs]
 * @property {true} [isContest] the president cannot end the game or remove a seat
 * @property {true} [paused]
 * @property {{userId: string, name: string, games: number, wins: number, losses: number}[]} [standings]
 * @property {Record<string, any>} [options]
 * @property {string[]} [turnOrder]
 * @property {string[]} [privateFields]
 * @property {string} [stage]
 * @property {Record<string, Record<string, unknown[]>>} [availableMoves]
 */

/**
 * @typedef {object} GameError
 * @property {string} errorType never with the ERROR_ prefix
 * @property {"refusal" | "event"} kind
 * @property {string} message
 * @property {string | null} userId
 * @property {string} [reason]
 */

/**
 * @typedef {object} ListedSession
 * @property {string} entryCode
 * @property {string} game
 * @property {string} host
 * @property {number} seats
 * @property {number} maxSeats
 * @property {GameState["gameState"]} gameState
 */

/** @typedef {{login?: string, passcode?: string, token?: string, WebSocket?: any}} ConnectOptions */
/** @typedef {{userId?: string, profileImageUrl?: string, resumeToken?: string}} SeatOptions */
/** @typedef {SeatOptions & {game?: string, options?: object, roomOptions?: RoomOptions}} CreateOptions */
/** @typedef {{status: Status, error: TurtleshipError, frame: {sent: boolean, text: string}}} ClientEvents */

/**
 * @typedef {object} QueuedCommand
 * @property {() => Promise<any>} ask
 * @property {boolean} isAhead it need not wait for the answer to another of its kind
 * @property {boolean} isSent
 * @property {(answer: any) => void} resolve
 * @property {(error: unknown) => void} reject
 */

/**
 * @typedef {object} SessionEvents
 * @property {GameState} state
 * @property {GameEvent} event
 * @property {GameError} notice
 * @property {TurtleshipError} unseated
 * @property {TurtleshipError} gone
 */

const SEND_BEAT_MS = 10_000;
const RECEIVE_BEAT_MS = 6000;
const SILENCE_MS = 10_000;
// The broker beats at half the interval, so a live socket speaks within this time.
const PROOF_OF_LIFE_MS = 5000;
const FIRST_RECONNECT_MS = 200;
const SLOWEST_RECONNECT_MS = 4000;
const STEADY_MS = 5000;
const RETRY_MS = 1500;
// A seat remembers this many request ids, so no more can be repeated safely.
const MOST_UNANSWERED = 16;

const ANSWER_TOPICS = ["/topic/session-created", "/topic/session-joined", "/user/queue/errors"];
const SIGN_IN_ERRORS = ["login-refused", "token-refused"];
// Sending such a frame again would only end the next connection too.
const FRAME_ERRORS = ["bad-destination", "frame-too-large", "header-too-large", "malformed-frame"];

/** A refusal by the broker, or a failure of the connection. */
export class TurtleshipError extends Error {
  name = "TurtleshipError";

  /**
   * @param {string} code
   * @param {string} message
   * @param {string} [reason]
   */
  constructor(code, message, reason) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

/**
 * A client that is online. It rejects if the first attempt fails.
 * @param {string | URL} url
 * @param {ConnectOptions} [options]
 * @returns {Promise<Client>}
 */
export function connect(url, options) {
  return new Promise((resolve, reject) => {
    const client = new Client(url, options);
    const stop = client.on("status", (status) => {
      stop();
      if (status === "online") return resolve(client);
      reject(client.error ?? new TurtleshipError("disconnected", `Could not connect to ${url}.`));
      client.close();
    });
  });
}

/** One player's connection to a broker. It connects at once, and keeps trying until it is closed. */
export class Client {
  #link;
  #subject;

  /**
   * @param {string | URL} url the address of the broker's page, or of its WebSocket
   * @param {ConnectOptions} [options]
   */
  constructor(url, { login, passcode, token, WebSocket = globalThis.WebSocket } = {}) {
    if (!WebSocket) throw new TypeError("There is no global WebSocket. Pass one as the WebSocket option.");
    if (/[\r\n\0]/.test(`${login}${passcode}`)) throw new TypeError("A login or passcode must be one line.");
    const jwt = token?.replace(/^\s*bearer\s/i, "").replace(/\s/g, "");
    const address = socketAddress(url);
    this.#subject = subjectOf(jwt ?? "");
    this.#link = new Link(() => new WebSocket(address.href, "v12.stomp"), {
      host: address.hostname,
      login,
      passcode,
      Authorization: jwt && `Bearer ${jwt}`,
    });
  }

  get status() {
    return this.#link.status;
  }

  /** Why the client is closed; null until then. */
  get error() {
    return this.#link.error;
  }

  /** The token's subject; null without a token. */
  get userId() {
    return this.#subject;
  }

  /** @type {Emitter<ClientEvents>["on"]} */
  on = (type, listener) => this.#link.events.on(type, listener);

  /** @type {(name: string, options?: CreateOptions) => Promise<Session>} */
  create = (name, options) => this.#enter("create-session", { ...options, name });

  /** @type {(entryCode: string, name: string, options?: SeatOptions) => Promise<Session>} */
  join = (entryCode, name, options) => this.#enter("join-session", { ...options, entryCode, name });

  /** @type {(name: string, options: CreateOptions & {game: string}) => Promise<Session>} */
  quickMatch = (name, options) => this.#enter("quick-match", { ...options, name });

  /** @param {{resumeToken: string, userId?: string} | {entryCode: string, userId?: undefined}} seat */
  async resume({ userId, ...seat }) {
    const state = await this.#link.retry(() => this.#link.ask("/app/resume-session", seat, hasToken));
    return new Session(this.#link, state, userId ?? this.#subject);
  }

  /** @param {{entryCode: string} | {sessionId: string}} session */
  async watch(session) {
    const link = this.#link;
    if ("entryCode" in session) {
      return new Session(link, await link.retry(() => link.ask("/app/watch-session", session)), null);
    }
    if (!/^[\w-]{1,64}$/.test(session.sessionId)) {
      throw new TurtleshipError("SESSION_NOT_FOUND", "That is not a session id.");
    }
    const topic = `/topic/session/${session.sessionId}`;
    const unsubscribe = link.subscribe(topic);
    try {
      return new Session(link, await link.retry(() => link.ask("/app/get-state", session)), null);
    } finally {
      unsubscribe();
    }
  }

  /**
   * @param {string} [game]
   * @returns {Promise<ListedSession[]>}
   */
  async list(game) {
    const unsubscribe = this.#link.subscribe("/user/queue/sessions");
    const ask = () => this.#link.ask("/app/list-sessions", { game }, (body) => "sessions" in body);
    return (await this.#link.retry(ask).finally(unsubscribe)).sessions;
  }

  /**
   * This and the "frame" event are for the page's inspector, and are not public.
   * @param {string} frame a whole STOMP frame, which is dropped unless the client is online
   */
  write(frame) {
    this.#link.write(frame);
  }

  /** Disconnect. The broker keeps each seat for its grace period. */
  close() {
    this.#link.close(new TurtleshipError("closed", "The client is closed."));
  }

  /**
   * The token is made here, so a repeat of the request resumes the seat instead of taking another.
   * @param {string} verb
   * @param {CreateOptions & {name: string, entryCode?: string}} fields
   */
  async #enter(verb, fields) {
    const userId = String(fields.userId ?? this.#subject ?? `js-${randomId(6)}`);
    const body = { ...fields, userId, resumeToken: fields.resumeToken ?? randomId(16) };
    const state = await this.#link.retry(() => this.#link.ask(`/app/${verb}`, body, hasToken));
    return new Session(this.#link, state, userId);
  }
}

/** A seat in one session, or a view of it, across any number of connections. */
export class Session {
  /** @type {GameState} */
  state;
  /** @type {string | null} */
  userId;
  /** @type {string | null} null without a seat */
  resumeToken;
  #link;
  /** @type {Emitter<SessionEvents & {closed: TurtleshipError}>} */
  #events = new Emitter();
  #cleanUps;
  /** @type {TurtleshipError | null} */
  #closed = null;
  /** Whether the current connection has taken our seat. Until it has, states are a watcher's. */
  #isAttached = true;
  /** @type {Promise<void> | null} */
  #attaching = null;
  /** @type {QueuedCommand[]} those that have no answer yet */
  #commands = [];

  /**
   * Sessions come from a Client's methods.
   * @param {Link} link
   * @param {GameState & {resumeToken?: string}} answer
   * @param {string | null} userId
   */
  constructor(link, { resumeToken, ...state }, userId) {
    this.#link = link;
    this.state = state;
    this.userId = userId;
    this.resumeToken = resumeToken ?? null;
    const topic = `/topic/session/${state.sessionId}`;
    this.#cleanUps = [
      link.subscribe(`${topic}/errors`, (error) => this.#readError(error)),
      link.subscribe(`${topic}/events`, (event) => this.#events.emit("event", event)),
      link.subscribe(topic, (next) => this.#readState(next)),
      link.events.on("answer", (next) => this.#readState(next)),
      link.events.on("status", () => this.#statusChanged()),
    ];
    // Steps may have passed between the answer and the subscription. After a failure, #attach catches up.
    link.retry(() => link.ask(this.#route("get-state"), {})).catch(() => {});
  }

  /** @type {Emitter<SessionEvents>["on"]} */
  on = (type, listener) => this.#events.on(type, listener);

  /**
   * Give a command. It takes effect once, however often the connection is lost.
   * @param {string} verb
   * @param {object} [body]
   * @returns {Promise<GameState>}
   */
  async send(verb, body = {}) {
    if (verb === "say") return this.#say(body).then(() => this.state);
    return this.#queue(this.#command(verb, body));
  }

  /**
   * Like `send`, but it does not wait for the answers to the `sendAhead` calls before it.
   * @param {string} verb
   * @param {object} [body]
   * @returns {Promise<GameState>}
   */
  async sendAhead(verb, body = {}) {
    return this.#queue(this.#command(verb, body), true);
  }

  /** @param {string} text */
  say(text) {
    return this.#say({ text });
  }

  /**
   * The first state, from the current one on, that meets a condition or ends the game.
   * @param {(state: GameState) => unknown} condition
   */
  async until(condition) {
    while (!condition(this.state) && !this.state.result) {
      if (this.#closed) throw this.#closed;
      await this.#events.next("state", "closed");
    }
    return this.state;
  }

  /** Take a seat in the next game of a finished session. */
  async rematch() {
    const body = { resumeToken: randomId(16) };
    const state = await this.#queue(() => this.#link.ask(this.#route("rematch"), body, hasToken));
    return new Session(this.#link, state, this.userId);
  }

  /** Leave the session, if seated, and close. */
  async leave() {
    try {
      if (this.resumeToken && !this.state.result) await this.send("leave");
    } catch (error) {
      if (!hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND", "WRONG_GAME_STATE")) throw error;
    }
    this.resumeToken = null;
    this.close();
  }

  /** Stop following the session. */
  close() {
    this.#end(new TurtleshipError("closed", "The session is closed."));
  }

  /** @param {string} verb */
  #route(verb) {
    return `/app/session/${this.state.sessionId}/${verb}`;
  }

  /**
   * @param {string} verb
   * @param {object} body
   */
  #command(verb, body) {
    const [requestId, copy] = [randomId(8), structuredClone(body)];
    return () => this.#link.ask(this.#route(verb), copy, isState, requestId);
  }

  /**
   * @param {() => Promise<any>} ask
   * @returns {Promise<any>}
   */
  #queue(ask, isAhead = false) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed;
      this.#commands.push({ ask, isAhead, isSent: false, resolve, reject });
      this.#sendQueued();
    });
  }

  /** One at a time, as a rule. Otherwise one that was refused, unheard, could be accepted after later ones. */
  #sendQueued() {
    if (!this.#isAttached) return;
    const [first] = this.#commands;
    for (const command of this.#commands.slice(0, MOST_UNANSWERED)) {
      if (command !== first && !(first.isAhead && command.isAhead)) return;
      if (!command.isSent) this.#attempt(command);
    }
  }

  /** @param {QueuedCommand} command */
  async #attempt(command) {
    command.isSent = true;
    try {
      command.resolve(await command.ask());
    } catch (error) {
      if (hasCode(error, "NETWORK_TIMEOUT")) await pause(RETRY_MS);
      if (!hasCode(error, "NETWORK_TIMEOUT", "disconnected")) command.reject(error);
      else command.isSent = false;
    }
    if (command.isSent) this.#commands = this.#commands.filter((other) => other !== command);
    this.#sendQueued();
  }

  /**
   * The broker does not recognise a repeat of this one, so it is sent once or not at all.
   * @param {object} body
   */
  async #say(body) {
    if (this.#closed) throw this.#closed;
    await this.#attaching;
    await this.#link.ask(this.#route("say"), body, null);
  }

  #statusChanged() {
    if (this.#link.error) return this.#end(this.#link.error);
    this.#isAttached = false;
    if (this.#link.status === "online") this.#catchUp();
  }

  /** It fails only when the client closes, and that ends this session too. */
  #catchUp() {
    this.#link.retry(() => this.#attach()).catch(() => {});
  }

  async #attach() {
    this.#attaching ??= this.#resume().finally(() => {
      this.#attaching = null;
    });
    return this.#attaching;
  }

  async #resume() {
    while (!this.#isAttached && !this.#closed) {
      const { resumeToken } = this;
      try {
        if (resumeToken) await this.#link.ask("/app/resume-session", { resumeToken }, hasToken);
        else await this.#link.ask(this.#route("get-state"), {});
      } catch (error) {
        if (this.#link.status !== "online") throw error;
        await this.#resumeRefused(/** @type {TurtleshipError} */ (error));
      }
    }
  }

  /** @param {TurtleshipError} error */
  async #resumeRefused(error) {
    if (this.resumeToken && hasCode(error, "PLAYER_NOT_FOUND", "SESSION_NOT_FOUND")) {
      this.#unseat(error);
    } else if (error.code === "SESSION_NOT_FOUND") {
      this.#events.emit("gone", error);
      this.#end(error);
    } else {
      // A broker's passing trouble must not cost the seat.
      await pause(RETRY_MS);
    }
  }

  /** @param {GameState & {resumeToken?: string}} answer */
  #readState({ resumeToken, ...state }) {
    if (state.sessionId !== this.state.sessionId) return;
    const isWanted = this.#isAttached ? state.version > this.state.version : !this.resumeToken || resumeToken;
    if (!isWanted) return;
    this.#isAttached = true;
    this.state = state;
    this.#sendQueued();
    this.#events.emit("state", state);
  }

  /** @param {GameError} error */
  #readError(error) {
    if (error.kind !== "event") return;
    if (error.errorType !== "CONNECTION_LOST") return this.#events.emit("notice", error);
    if (!this.resumeToken) return;
    // Resuming would make two windows take the seat from each other forever.
    this.#unseat(new TurtleshipError(error.errorType, error.message, error.reason));
    this.#catchUp();
  }

  /** @param {TurtleshipError} error */
  #unseat(error) {
    this.resumeToken = null;
    this.#isAttached = false;
    this.#events.emit("unseated", error);
  }

  /** @param {TurtleshipError} error */
  #end(error) {
    this.#closed ??= error;
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    for (const { reject } of this.#commands.splice(0)) reject(this.#closed);
    this.#events.emit("closed", error);
  }
}

/** STOMP over a WebSocket that is replaced whenever it fails. */
class Link {
  /** @type {Status} */
  status = "connecting";
  /** @type {TurtleshipError | null} */
  error = null;
  /** @type {Emitter<ClientEvents & {answer: GameState}>} */
  events = new Emitter();
  #newSocket;
  #hello;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, {destination: string, receive?: (body: any) => void}>} */
  #subscriptions = new Map();
  /** @type {Map<string, {isAnswer: ((body: any) => boolean) | null, resolve: Function, reject: Function}>} */
  #requests = new Map();
  #life = new AbortController();
  #name = randomId(6);
  #socketCount = 0;
  #lastId = 0;
  #failures = 0;
  #onlineSince = 0;
  #deadline = 0;
  /** The next reconnect while there is no socket, and the end of patience while there is one. */
  #timer = 0;
  #beats = 0;

  /**
   * @param {() => WebSocket} newSocket
   * @param {Record<string, string | undefined>} headers for CONNECT
   */
  constructor(newSocket, headers) {
    this.#newSocket = newSocket;
    this.#hello = { "accept-version": "1.2", "heart-beat": `${SEND_BEAT_MS},${RECEIVE_BEAT_MS}`, ...headers };
    for (const topic of ANSWER_TOPICS) {
      this.subscribe(topic, (body) => isState(body) && this.events.emit("answer", body));
    }
    this.#open();
    const options = { signal: this.#life.signal };
    globalThis.addEventListener?.("offline", () => this.#socket && this.#lost(), options);
    globalThis.addEventListener?.("online", () => this.#wake(), options);
    globalThis.document?.addEventListener("visibilitychange", () => document.hidden || this.#wake(), options);
  }

  /**
   * @param {string} destination
   * @param {(body: any) => void} [receive]
   */
  subscribe(destination, receive) {
    const id = `js-${++this.#lastId}`;
    this.#subscriptions.set(id, { destination, receive });
    this.write(encodeFrame("SUBSCRIBE", { id, destination }));
    return () => {
      this.#subscriptions.delete(id);
      this.write(encodeFrame("UNSUBSCRIBE", { id }));
    };
  }

  /**
   * Send a command on the current connection, and wait for its answer or refusal.
   * @param {string} destination
   * @param {object} body
   * @param {((body: any) => boolean) | null} isAnswer null if a receipt is all that is sure to come
   * @returns {Promise<any>}
   */
  ask(destination, body, isAnswer = isState, requestId = randomId(8)) {
    return new Promise((resolve, reject) => {
      if (this.status !== "online") throw this.error ?? disconnected();
      const headers = { destination, "request-id": requestId, receipt: isAnswer ? undefined : requestId };
      this.write(encodeFrame("SEND", headers, JSON.stringify(body)));
      this.#requests.set(requestId, { isAnswer, resolve, reject });
      this.#expectDataWithin(PROOF_OF_LIFE_MS);
    });
  }

  /**
   * Repeat an attempt until its outcome is known.
   * @template T
   * @param {() => Promise<T>} attempt
   */
  async retry(attempt) {
    for (;;) {
      while (this.status !== "online") {
        if (this.error) throw this.error;
        await this.events.next("status");
      }
      try {
        return await attempt();
      } catch (error) {
        if (hasCode(error, "NETWORK_TIMEOUT")) await pause(RETRY_MS);
        else if (!hasCode(error, "disconnected")) throw error;
      }
    }
  }

  /** @param {string} frame */
  write(frame) {
    if (this.status === "online") this.#transmit(frame);
  }

  /** @param {TurtleshipError} error */
  close(error) {
    if (this.error) return;
    this.error = error;
    this.#life.abort();
    this.#discardSocket(error);
    this.#become("closed");
  }

  #open() {
    const socket = this.#newSocket();
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    // Numbered, so that a request that is late on an old socket cannot take a seat from a new one.
    const hello = { ...this.#hello, "client-sequence": `${this.#name}.${++this.#socketCount}` };
    socket.onopen = () => this.#transmit(encodeFrame("CONNECT", hello));
    socket.onmessage = ({ data }) => this.#read(typeof data === "string" ? data : utf8.decode(data));
    socket.onerror = () => {}; // a close follows
    socket.onclose = ({ code }) =>
      this.#lost(code === 1009 ? new TurtleshipError("frame-too-large", "The frame is too large.") : null);
    this.#setDeadline(SILENCE_MS);
  }

  /** The page or the network is back. A socket that died while the phone slept still looks open. */
  #wake() {
    if (this.#socket) this.#expectDataWithin(PROOF_OF_LIFE_MS);
    else this.#open();
  }

  /** @param {string} text */
  #transmit(text) {
    if (this.#socket?.readyState !== 1) return;
    this.#socket.send(text);
    if (text !== "\n") this.events.emit("frame", { sent: true, text });
  }

  /** @param {string} message the broker writes one whole frame or heart-beat in each */
  #read(message) {
    this.#setDeadline(SILENCE_MS);
    const text = message.trimStart();
    if (!text) return;
    this.events.emit("frame", { sent: false, text });
    const { command, headers, body } = decodeFrame(text);
    if (command === "CONNECTED") this.#connected();
    else if (command === "MESSAGE") this.#deliver(headers, body);
    else if (command === "RECEIPT") this.#take(headers["receipt-id"])?.resolve();
    else if (command === "ERROR") this.#lost(new TurtleshipError(headers.message, body || headers.message));
  }

  #connected() {
    this.#onlineSince = Date.now();
    this.#beats = setInterval(() => this.#transmit("\n"), SEND_BEAT_MS);
    for (const [id, { destination }] of this.#subscriptions) {
      this.#transmit(encodeFrame("SUBSCRIBE", { id, destination }));
    }
    this.#become("online");
  }

  /**
   * @param {Record<string, string>} headers
   * @param {string} json
   */
  #deliver({ subscription: id, "request-id": requestId }, json) {
    const subscription = this.#subscriptions.get(id);
    if (!subscription && !this.#requests.has(requestId)) return;
    const body = JSON.parse(json);
    // A broker started with --error-prefix writes ERROR_ before every code.
    body.errorType &&= body.errorType.replace(/^ERROR_/, "");
    if (body.kind === "refusal") {
      this.#take(requestId)?.reject(new TurtleshipError(body.errorType, body.message, body.reason));
    } else if (this.#requests.get(requestId)?.isAnswer?.(body)) {
      this.#take(requestId)?.resolve(body);
    }
    subscription?.receive?.(body);
  }

  /** @param {string} requestId */
  #take(requestId) {
    const request = this.#requests.get(requestId);
    this.#requests.delete(requestId);
    return request;
  }

  /** @param {TurtleshipError | null} error what the broker said, if anything */
  #lost(error = null) {
    if (error && SIGN_IN_ERRORS.includes(error.code)) return this.close(error);
    this.#discardSocket(error && FRAME_ERRORS.includes(error.code) ? error : disconnected());
    // Only a connection that lasted resets the back-off, or an instant ERROR would make a tight loop.
    if (this.status === "online" && Date.now() - this.#onlineSince > STEADY_MS) this.#failures = 0;
    const ceiling = Math.min(SLOWEST_RECONNECT_MS, FIRST_RECONNECT_MS * 2 ** this.#failures++);
    this.#timer = setTimeout(() => this.#open(), (ceiling * (1 + Math.random())) / 2);
    this.#become("offline");
    if (error) this.events.emit("error", error);
  }

  /** @param {TurtleshipError} error for the requests that await an answer */
  #discardSocket(error) {
    clearTimeout(this.#timer);
    clearInterval(this.#beats);
    // A dead network never finishes the closing handshake, so don't wait for it.
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    for (const { reject } of this.#requests.values()) reject(error);
    this.#requests.clear();
  }

  /** @param {number} ms */
  #expectDataWithin(ms) {
    if (Date.now() + ms < this.#deadline) this.#setDeadline(ms);
  }

  /** @param {number} ms */
  #setDeadline(ms) {
    clearTimeout(this.#timer);
    this.#deadline = Date.now() + ms;
    this.#timer = setTimeout(() => this.#lost(), ms);
  }

  /** @param {Status} status */
  #become(status) {
    if (status === this.status) return;
    this.status = status;
    this.events.emit("status", status);
  }
}

/**
 * Typed events. A listener that throws is reported by the platform, and disturbs nothing else.
 * @template Events
 */
class Emitter {
  /** @type {Set<{type: string, listener: (value: any) => void}>} */
  #entries = new Set();

  /**
   * @template {keyof Events & string} Type
   * @param {Type} type
   * @param {(value: Events[Type]) => void} listener
   * @returns {() => void} removes the listener
   */
  on(type, listener) {
    const entry = { type, listener };
    this.#entries.add(entry);
    return () => this.#entries.delete(entry);
  }

  /**
   * @template {keyof Events & string} Type
   * @param {Type} type
   * @param {Events[Type]} value
   */
  emit(type, value) {
    for (const entry of [...this.#entries]) {
      try {
        if (entry.type === type && this.#entries.has(entry)) entry.listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** @param {(keyof Events & string)[]} types */
  async next(...types) {
    /** @type {(() => void)[]} */
    let stops = [];
    await new Promise((resolve) => {
      stops = types.map((type) => this.on(type, resolve));
    });
    for (const stop of stops) stop();
  }
}

const utf8 = new TextDecoder();

/** @type {Record<string, string>} */
const ESCAPES = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", ":": "\\c" };

/**
 * @param {string} command
 * @param {Record<string, string | undefined>} headers
 */
function encodeFrame(command, headers, body = "") {
  /** @param {string} text */
  const escaped = (text) => (command === "CONNECT" ? text : text.replace(/[\\\n\r:]/g, (c) => ESCAPES[c]));
  const lines = Object.entries(headers).flatMap(([name, value]) =>
    value ? `${name}:${escaped(value)}` : [],
  );
  return `${[command, ...lines].join("\n")}\n\n${body}\0`;
}

/** @param {string} text none of the headers that are read here ever needs an escape */
function decodeFrame(text) {
  const [head] = text.split("\n\n", 1);
  const [command, ...lines] = head.split("\n");
  /** @type {Record<string, string>} */
  const headers = Object.fromEntries(lines.map((line) => line.split(":")).reverse());
  return { command, headers, body: text.slice(head.length + 2).replace(/\0\n*$/, "") };
}

/** @param {string | URL} url */
function socketAddress(url) {
  const text = String(url).trim();
  const address = new URL(text.includes("://") ? text : `http://${text}`);
  if (/^wss?:$/.test(address.protocol)) return address;
  if (!/^https?:$/.test(address.protocol)) throw new TypeError(`${url} is not an http or ws address.`);
  return new URL(`${address.origin.replace("http", "ws")}${address.pathname.replace(/\/(ws)?$/, "")}/ws`);
}

/** @param {string} jwt */
function subjectOf(jwt) {
  try {
    const payload = atob(jwt.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const { sub } = JSON.parse(utf8.decode(Uint8Array.from(payload, (c) => c.charCodeAt(0))));
    return sub === undefined ? null : String(sub);
  } catch {
    return null; // the broker will refuse it
  }
}

/**
 * Hex digits from the one random source that browsers allow on plain http.
 * @param {number} bytes
 */
function randomId(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

/** @type {(body: object) => boolean} */
const isState = (body) => "version" in body;

/** @type {(body: object) => boolean} */
const hasToken = (body) => "resumeToken" in body;

/** @type {(error: unknown, ...codes: string[]) => boolean} */
const hasCode = (error, ...codes) => error instanceof TurtleshipError && codes.includes(error.code);

const disconnected = () => new TurtleshipError("disconnected", "There is no connection to the broker.");

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
