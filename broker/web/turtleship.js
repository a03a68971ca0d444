// The Turtleship client for browsers and Node. See docs/javascript-client.md for what is public.

// The broker's messages. `python -m tests.web.declarations` writes these from its schemas.

/**
 * A session as one recipient sees it.
 * @typedef {object} GameStateDto
 * @property {string} sessionId
 * @property {string} entryCode
 * @property {string} presidentId
 * @property {string} createdAt
 * @property {GameStateStatus} status
 * @property {Phase} gameState
 * @property {PlayerDto[]} players
 * @property {number} currentPlayerIndex
 * @property {PlayerDto | null} currentPlayer
 * @property {boolean} isClockWise
 * @property {GameStateFirstCoinState | null} firstCoinState
 * @property {GameStateSecondCoinState | null} secondCoinState
 * @property {string | null} gameEndTime
 * @property {string} game
 * @property {number} version
 * @property {MemberDto[]} members
 * @property {number | null} remainingMs
 * @property {any} board
 * @property {Result | null} result
 * @property {RoomOptions} roomOptions
 * @property {boolean} [isContest]
 * @property {Record<string, number>} [graceRemainingMs]
 * @property {FormerMemberDto[]} [formerMembers]
 * @property {PlayerDto[]} [awaitedPlayers]
 * @property {RematchDto} [rematch]
 * @property {StandingDto[]} [standings]
 * @property {Record<string, any>} [options]
 * @property {boolean} [paused]
 * @property {string[]} [turnOrder]
 * @property {string} [stage]
 * @property {string[]} [privateFields]
 * @property {Record<string, Record<string, any[]>>} [availableMoves]
 * @property {string} [resumeToken]
 * @property {boolean} isMyTurn
 * @property {boolean} isPresident
 */

/**
 * A refusal of a command, or an event that nobody asked for.
 * @typedef {object} GameErrorDto
 * @property {ErrorType | (string & {})} errorType
 * @property {GameErrorKind} kind
 * @property {string} message
 * @property {string | null} sessionId
 * @property {string | null} userId
 * @property {string} [reason]
 */

/**
 * A line of chat, or a game's announcement.
 * @typedef {object} GameEventDto
 * @property {string} name
 * @property {string | null} userId
 * @property {any} data
 * @property {boolean} [private]
 */

/**
 * A line of chat.
 * @typedef {object} ChatLineDto
 * @property {string} name
 * @property {string | null} userId
 * @property {any} data
 * @property {boolean} [private]
 * @property {string} id
 * @property {number} atMs
 * @property {string | null} userName
 */

/**
 * A room that anyone may join.
 * @typedef {object} ListedSessionDto
 * @property {string} entryCode
 * @property {string} game
 * @property {string} host
 * @property {number} seats
 * @property {number} maxSeats
 * @property {Phase} gameState
 */

/**
 * A version of a finished game, as the asker's seat saw it.
 * @typedef {object} HistoryStepDto
 * @property {number} version
 * @property {number} atMs
 * @property {GameStateDto} state
 * @property {string} [userId]
 * @property {string} [verb]
 */

/** @typedef {"finished" | "onGoing" | "ordering" | "pending"} GameStateStatus */

/** @typedef {"GAME_FINISHED" | "GAME_PLAYING" | "LEE_SOON_SIN" | "ORDER_REGISTER" | "WAITING_ROOM"} Phase */

/**
 * Who someone is.
 * @typedef {object} PlayerDto
 * @property {string} userId
 * @property {string} name
 * @property {string | null} profileImageUrl
 */

/** @typedef {"head" | "tail"} GameStateFirstCoinState */

/** @typedef {"head" | "tail"} GameStateSecondCoinState */

/**
 * A seat, whether or not its player is here.
 * @typedef {object} MemberDto
 * @property {string} userId
 * @property {string} name
 * @property {string | null} profileImageUrl
 * @property {boolean} connected
 * @property {boolean} bot
 * @property {boolean} [standIn]
 */

/**
 * Why a session ended, and for whom it went well.
 * @typedef {object} Result
 * @property {string} reason
 * @property {string[]} winnerIds
 * @property {string[]} loserIds
 */

/**
 * How a room treats its seats, whatever its game.
 * @typedef {object} RoomOptions
 * @property {boolean} [handover]
 * @property {boolean} [lateJoin]
 * @property {boolean} [listed]
 * @property {number | null} [graceSeconds]
 * @property {number} [dropDelaySeconds]
 * @property {number} [aloneGraceSeconds]
 * @property {number} [keepSeconds]
 * @property {boolean} [locked]
 * @property {boolean} [publicChat]
 */

/**
 * Someone who had a seat.
 * @typedef {object} FormerMemberDto
 * @property {string} userId
 * @property {string} name
 * @property {string | null} profileImageUrl
 * @property {boolean} bot
 * @property {string} reason
 */

/**
 * The session that follows a finished one.
 * @typedef {object} RematchDto
 * @property {string} sessionId
 * @property {string} entryCode
 */

/**
 * How someone has done in a kept room's games.
 * @typedef {object} StandingDto
 * @property {string} userId
 * @property {string} name
 * @property {number} games
 * @property {number} wins
 * @property {number} losses
 */

/**
 * @typedef {"ALREADY_ORDERED" | "COIN_NOT_SET" | "CONNECTION_LOST" | "GAME_IN_PROGRESS" |
 *   "GAME_NOT_STARTED" | "GAME_TIME_EXPIRED" | "INSUFFICIENT_PLAYERS" | "INTERNAL_SERVER_ERROR" |
 *   "INVALID_COIN_STATE" | "INVALID_COIN_TYPE" | "INVALID_ENTRY_CODE" | "INVALID_MESSAGE_TYPE" |
 *   "INVALID_MOVE" | "INVALID_REQUEST" | "NETWORK_TIMEOUT" | "NOT_CURRENT_TURN" | "NOT_LEE_SOON_SIN_STATE"
 *   | "NOT_PRESIDENT" | "ORDER_NOT_REGISTERED" | "PLAYER_ALREADY_JOINED" | "PLAYER_DISCONNECTED" |
 *   "PLAYER_NOT_FOUND" | "PLAYER_TIMEOUT" | "PRESIDENT_LEFT" | "RATE_LIMIT_EXCEEDED" |
 *   "SESSION_CREATION_FAILED" | "SESSION_FULL" | "SESSION_NOT_FOUND" | "TURN_SKIPPED" |
 *   "WRONG_GAME_STATE"} ErrorType
 */

/** @typedef {"event" | "refusal"} GameErrorKind */

// End of the broker's messages.

/** @typedef {PlayerDto} Player */
/** @typedef {MemberDto} Member */
/** @typedef {StandingDto} Standing */
/** @typedef {GameErrorDto} GameError its `errorType` never has the ERROR_ prefix */
/** @typedef {GameEventDto} GameEvent */
/** @typedef {ChatLineDto} ChatLine */
/** @typedef {ListedSessionDto} ListedSession */
/** @typedef {GameStateDto["firstCoinState"]} CoinState */
/** @typedef {"connecting" | "online" | "offline" | "closed"} Status */

/**
 * @template [Board=any]
 * @typedef {Omit<GameStateDto, "board" | "resumeToken"> & {board: Board}} GameState
 */

/**
 * @template [Board=any]
 * @typedef {Omit<HistoryStepDto, "state"> & {state: GameState<Board>}} HistoryStep
 */

/** @typedef {() => string | Promise<string>} TokenSupplier */

/**
 * @typedef {object} ConnectOptions
 * @property {string} [login]
 * @property {string} [passcode]
 * @property {string | TokenSupplier} [token] a JWT, or a function that gives a fresh one
 * @property {string} [clientId] the same for clients that succeed each other, as after a reload
 * @property {any} [WebSocket]
 */

/**
 * @typedef {({resumeToken: string, userId?: string} | {entryCode: string, userId?: undefined})
 *   & {takeOver?: boolean}} ResumeOptions
 */

/** @typedef {{game?: string, options?: object, resumeToken?: string}} RematchOptions */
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
const RENEWAL_LEAD_MS = 60_000;
const SOONEST_RENEWAL_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
// A seat remembers this many request ids, so no more can be repeated safely.
const MOST_UNANSWERED = 16;
const HISTORY_PAGE = 100;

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
export async function connect(url, options) {
  const client = new Client(url, options);
  let cause = new TurtleshipError("disconnected", `Could not connect to ${url}.`);
  client.on("error", (error) => {
    cause = error;
  });
  await new Promise((resolve) => client.on("status", resolve));
  if (client.status === "online") return client;
  const error = client.error ?? cause;
  client.close();
  throw error;
}

/** One player's connection to a broker. It connects at once, and keeps trying until it is closed. */
export class Client {
  #link;
  #token;

  /**
   * @param {string | URL} url the address of the broker's page, or of its WebSocket
   * @param {ConnectOptions} [options]
   */
  constructor(
    url,
    { login, passcode, token, clientId = randomId(6), WebSocket = globalThis.WebSocket } = {},
  ) {
    if (!WebSocket) throw new TypeError("There is no global WebSocket. Pass one as the WebSocket option.");
    if (/[\r\n\0]/.test(`${login}${passcode}`)) throw new TypeError("A login or passcode must be one line.");
    if (!/^[\w-]{1,64}$/.test(clientId)) throw new TypeError("A clientId is 1 to 64 of A-Za-z0-9_-.");
    const address = socketAddress(url);
    const newSocket = () => new WebSocket(address.href, "v12.stomp");
    this.#token = new AccessToken(token);
    this.#link = new Link(newSocket, { host: address.hostname, login, passcode }, this.#token, clientId);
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
    return this.#token.subject;
  }

  /** @type {Emitter<ClientEvents>["on"]} */
  on = (type, listener) => this.#link.events.on(type, listener);

  /** @type {(name: string, options?: CreateOptions) => Promise<Session>} */
  create = (name, options) => this.#enter("create-session", { ...options, name });

  /** @type {(entryCode: string, name: string, options?: SeatOptions) => Promise<Session>} */
  join = (entryCode, name, options) => this.#enter("join-session", { ...options, entryCode, name });

  /** @type {(name: string, options: CreateOptions & {game: string}) => Promise<Session>} */
  quickMatch = (name, options) => this.#enter("quick-match", { ...options, name });

  /** @param {ResumeOptions} seat */
  async resume({ userId, ...seat }) {
    const state = await this.#link.retry(() => this.#link.ask("/app/resume-session", seat, hasToken));
    return new Session(this.#link, state, userId ?? this.userId);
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
   * Every step of a finished session, as the seat of `resumeToken` saw it, or else as a watcher did.
   * @param {{sessionId: string, resumeToken?: string}} session
   */
  history({ sessionId, resumeToken }) {
    return readHistory(this.#link, sessionId, resumeToken);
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
    await this.#link.online(); // a token's subject may not be known before
    const userId = String(fields.userId ?? this.userId ?? `js-${randomId(6)}`);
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
      link.subscribe(`${topic}/events`, (event) => isChatHistory(event) || this.#events.emit("event", event)),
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
    // These two are not answered with a state.
    if (verb !== "say" && verb !== "get-chat") return this.#queue(this.#command(verb, body));
    await this.#queue(this.#command(verb, body, null));
    return this.state;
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

  /**
   * @param {string} text
   * @param {{stage?: string}} [options] it is refused once the game has left this stage, by default the present one
   * @returns {Promise<void>}
   */
  async say(text, { stage = this.state.stage } = {}) {
    await this.send("say", { text, stage });
  }

  /**
   * The room's last lines of chat that we may read, oldest first.
   * @returns {Promise<ChatLine[]>}
   */
  async chat() {
    const answer = await this.#queue(this.#command("get-chat", {}, isChatHistory));
    return answer.data.lines;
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

  /** Every step of this session, once it has finished. */
  history() {
    return readHistory(this.#link, this.state.sessionId, this.resumeToken ?? undefined);
  }

  /**
   * Take a seat in the next game of a finished session.
   * @param {RematchOptions} [choices] the president may name another game, or other options
   */
  async rematch({ game, options, resumeToken = randomId(16) } = {}) {
    const body = { game, options, resumeToken };
    const state = await this.#queue(() => this.#link.ask(this.#route("rematch"), body, hasToken));
    return new Session(this.#link, state, this.userId);
  }

  /** Leave the session, if seated, and close. */
  async leave() {
    try {
      if (this.resumeToken) await this.send("leave", { userId: this.userId });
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
   * @param {((body: any) => boolean) | null} isAnswer
   */
  #command(verb, body, isAnswer = isState) {
    const [requestId, copy] = [randomId(8), structuredClone(body)];
    return () => this.#link.ask(this.#route(verb), copy, isAnswer, requestId);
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
      // Its player may have moved to another device while this one was offline.
      const seat = { resumeToken: this.resumeToken, takeOver: false };
      try {
        if (seat.resumeToken) await this.#link.ask("/app/resume-session", seat, hasToken);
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
    } else if (error.code === "SESSION_NOT_FOUND" || error.reason === "kicked") {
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
  #token;
  #clientId;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, {destination: string, receive?: (body: any) => void}>} */
  #subscriptions = new Map();
  /** @type {Map<string, {isAnswer: ((body: any) => boolean) | null, resolve: Function, reject: Function}>} */
  #requests = new Map();
  #life = new AbortController();
  #lastId = 0;
  #failures = 0;
  #onlineSince = 0;
  #deadline = 0;
  /** The next reconnect while there is no socket, and the end of patience while there is one. */
  #timer = 0;
  #beats = 0;
  #renewal = 0;

  /**
   * @param {() => WebSocket} newSocket
   * @param {Record<string, string | undefined>} headers for CONNECT
   * @param {AccessToken} token
   * @param {string} clientId
   */
  constructor(newSocket, headers, token, clientId) {
    this.#token = token;
    this.#clientId = clientId;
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

  async online() {
    while (this.status !== "online") {
      if (this.error) throw this.error;
      await this.events.next("status");
    }
  }

  /**
   * Repeat an attempt until its outcome is known.
   * @template T
   * @param {() => Promise<T>} attempt
   */
  async retry(attempt) {
    for (;;) {
      if (this.status !== "online") await this.online();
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
    if (!this.#token.isRenewable) return this.#dial();
    const isWanted = () => !this.#socket && !this.error;
    this.#token.renew().then(
      () => isWanted() && this.#dial(),
      (error) => isWanted() && this.#lost(error),
    );
  }

  #dial() {
    const socket = this.#newSocket();
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    // Numbered, so that a request that is late on an old socket cannot take a seat from a new one.
    const sequence = `${this.#clientId}.${nextSocketNumber()}`;
    const { jwt } = this.#token;
    const hello = { ...this.#hello, Authorization: jwt && `Bearer ${jwt}`, "client-sequence": sequence };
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
    this.#planRenewal();
    this.#become("online");
  }

  #planRenewal() {
    const waitMs = this.#token.msUntilRenewal();
    if (waitMs !== null) this.#renewal = setTimeout(() => this.#renew(), waitMs);
  }

  /** A failure is tried again while the old token lasts, and the next connection asks for a token anyway. */
  async #renew() {
    const socket = this.#socket;
    try {
      await this.#token.renew();
      await this.ask("/app/refresh-token", { token: this.#token.jwt }, null);
    } catch (error) {
      if (hasCode(error, "token-unavailable"))
        this.events.emit("error", /** @type {TurtleshipError} */ (error));
    }
    if (socket === this.#socket) this.#planRenewal();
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
    const hasExpired = error?.code === "token-expired" && !this.#token.isRenewable;
    if (error && (hasExpired || SIGN_IN_ERRORS.includes(error.code))) return this.close(error);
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
    clearTimeout(this.#renewal);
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

/** The JWT in use, if any, and where the next one comes from. */
class AccessToken {
  jwt = "";
  /** @type {string | null} */
  subject = null;
  #expiresAt = 0;
  #supplier;

  /** @param {string | TokenSupplier} [token] */
  constructor(token) {
    if (typeof token === "function") this.#supplier = token;
    else this.#use(token ?? "");
  }

  get isRenewable() {
    return Boolean(this.#supplier);
  }

  async renew() {
    try {
      this.#use((await this.#supplier?.()) ?? "");
    } catch (error) {
      throw new TurtleshipError("token-unavailable", `The token function failed: ${error}`);
    }
  }

  /** A minute before the end, or half way there if that is later. Null if there is nothing to plan. */
  msUntilRenewal() {
    const leftMs = this.#expiresAt - Date.now();
    if (!this.isRenewable || leftMs <= 0) return null;
    return Math.min(Math.max(leftMs - RENEWAL_LEAD_MS, leftMs / 2, SOONEST_RENEWAL_MS), LONGEST_TIMER_MS);
  }

  /** @param {string} token */
  #use(token) {
    this.jwt = token.replace(/^\s*bearer\s/i, "").replace(/\s/g, "");
    const { sub, exp } = claimsOf(this.jwt);
    this.subject = sub === undefined ? null : String(sub);
    this.#expiresAt = Number(exp) * 1000 || 0;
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

/**
 * @param {string} jwt
 * @returns {{sub?: unknown, exp?: unknown}}
 */
function claimsOf(jwt) {
  try {
    const payload = atob(jwt.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    return { ...JSON.parse(utf8.decode(Uint8Array.from(payload, (c) => c.charCodeAt(0)))) };
  } catch {
    return {}; // the broker will refuse it
  }
}

/**
 * @param {Link} link
 * @param {string} sessionId
 * @param {string} [resumeToken]
 * @returns {Promise<HistoryStep[]>}
 */
async function readHistory(link, sessionId, resumeToken) {
  const unsubscribe = link.subscribe("/user/queue/history");
  try {
    const steps = [];
    for (let from = 1; from !== null; ) {
      const request = { sessionId, resumeToken, from, limit: HISTORY_PAGE };
      const page = await link.retry(() => link.ask("/app/get-history", request, (body) => "steps" in body));
      steps.push(...page.steps);
      from = page.next;
    }
    return steps;
  } finally {
    unsubscribe();
  }
}

let lastSocketNumber = 0;

/** It follows the clock, so that it also rises from one run of a program to the next. */
function nextSocketNumber() {
  lastSocketNumber = Math.max(lastSocketNumber + 1, Date.now());
  return lastSocketNumber;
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

/** @type {(body: {name?: string}) => boolean} */
const isChatHistory = (body) => body.name === "chat-history";

/** @type {(error: unknown, ...codes: string[]) => boolean} */
const hasCode = (error, ...codes) => error instanceof TurtleshipError && codes.includes(error.code);

const disconnected = () => new TurtleshipError("disconnected", "There is no connection to the broker.");

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
