export type GameStateDto = {
    sessionId: string;
    entryCode: string;
    presidentId: string;
    createdAt: string;
    status: GameStateStatus;
    gameState: Phase;
    players: PlayerDto[];
    currentPlayerIndex: number;
    currentPlayer: PlayerDto | null;
    isClockWise: boolean;
    firstCoinState: GameStateFirstCoinState | null;
    secondCoinState: GameStateSecondCoinState | null;
    gameEndTime: string | null;
    game: string;
    version: number;
    members: MemberDto[];
    remainingMs: number | null;
    board: any;
    result: Result | null;
    roomOptions: RoomOptions;
    isContest?: boolean;
    graceRemainingMs?: Record<string, number>;
    formerMembers?: FormerMemberDto[];
    awaitedPlayers?: PlayerDto[];
    rematch?: RematchDto;
    standings?: StandingDto[];
    options?: Record<string, any>;
    paused?: boolean;
    turnOrder?: string[];
    stage?: string;
    privateFields?: string[];
    availableMoves?: Record<string, Record<string, any[]>>;
    resumeToken?: string;
    isMyTurn: boolean;
    isPresident: boolean;
};
export type GameErrorDto = {
    errorType: ErrorType | (string & {});
    kind: GameErrorKind;
    message: string;
    sessionId: string | null;
    userId: string | null;
    reason?: string;
};
export type GameEventDto = {
    name: string;
    userId: string | null;
    data: any;
    private?: boolean;
};
export type ChatLineDto = {
    name: string;
    userId: string | null;
    data: any;
    private?: boolean;
    id: string;
    atMs: number;
    userName: string | null;
};
export type ListedSessionDto = {
    entryCode: string;
    game: string;
    host: string;
    seats: number;
    maxSeats: number;
    gameState: Phase;
};
export type HistoryStepDto = {
    version: number;
    atMs: number;
    state: GameStateDto;
    userId?: string;
    verb?: string;
};
export type GameStateStatus = "finished" | "onGoing" | "ordering" | "pending";
export type Phase = "GAME_FINISHED" | "GAME_PLAYING" | "LEE_SOON_SIN" | "ORDER_REGISTER" | "WAITING_ROOM";
export type PlayerDto = {
    userId: string;
    name: string;
    profileImageUrl: string | null;
};
export type GameStateFirstCoinState = "head" | "tail";
export type GameStateSecondCoinState = "head" | "tail";
export type MemberDto = {
    userId: string;
    name: string;
    profileImageUrl: string | null;
    connected: boolean;
    bot: boolean;
    standIn?: boolean;
};
export type Result = {
    reason: string;
    winnerIds: string[];
    loserIds: string[];
};
export type RoomOptions = {
    handover?: boolean;
    lateJoin?: boolean;
    listed?: boolean;
    graceSeconds?: number | null;
    dropDelaySeconds?: number;
    aloneGraceSeconds?: number;
    keepSeconds?: number;
    locked?: boolean;
    publicChat?: boolean;
};
export type FormerMemberDto = {
    userId: string;
    name: string;
    profileImageUrl: string | null;
    bot: boolean;
    reason: string;
};
export type RematchDto = {
    sessionId: string;
    entryCode: string;
};
export type StandingDto = {
    userId: string;
    name: string;
    games: number;
    wins: number;
    losses: number;
};
export type ErrorType = "ALREADY_ORDERED" | "COIN_NOT_SET" | "CONNECTION_LOST" | "GAME_IN_PROGRESS" | "GAME_NOT_STARTED" | "GAME_TIME_EXPIRED" | "INSUFFICIENT_PLAYERS" | "INTERNAL_SERVER_ERROR" | "INVALID_COIN_STATE" | "INVALID_COIN_TYPE" | "INVALID_ENTRY_CODE" | "INVALID_MESSAGE_TYPE" | "INVALID_MOVE" | "INVALID_REQUEST" | "NETWORK_TIMEOUT" | "NOT_CURRENT_TURN" | "NOT_LEE_SOON_SIN_STATE" | "NOT_PRESIDENT" | "ORDER_NOT_REGISTERED" | "PLAYER_ALREADY_JOINED" | "PLAYER_DISCONNECTED" | "PLAYER_NOT_FOUND" | "PLAYER_TIMEOUT" | "PRESIDENT_LEFT" | "RATE_LIMIT_EXCEEDED" | "SESSION_CREATION_FAILED" | "SESSION_FULL" | "SESSION_NOT_FOUND" | "TURN_SKIPPED" | "WRONG_GAME_STATE";
export type GameErrorKind = "event" | "refusal";
export type Player = PlayerDto;
export type Member = MemberDto;
export type Standing = StandingDto;
export type GameError = GameErrorDto;
export type GameEvent = GameEventDto;
export type ChatLine = ChatLineDto;
export type ListedSession = ListedSessionDto;
export type CoinState = GameStateDto["firstCoinState"];
export type Status = "connecting" | "online" | "offline" | "closed";
export type GameState<Board = any> = Omit<GameStateDto, "board" | "resumeToken"> & {
    board: Board;
};
export type HistoryStep<Board = any> = Omit<HistoryStepDto, "state"> & {
    state: GameState<Board>;
};
export type TokenSupplier = () => string | Promise<string>;
export type ConnectOptions = {
    login?: string;
    passcode?: string;
    /**
     * a JWT, or a function that gives a fresh one
     */
    token?: string | TokenSupplier;
    /**
     * the same for clients that succeed each other, as after a reload
     */
    clientId?: string;
    WebSocket?: any;
};
export type ResumeOptions = ({
    resumeToken: string;
    userId?: string;
} | {
    entryCode: string;
    userId?: undefined;
}) & {
    takeOver?: boolean;
};
export type RematchOptions = {
    game?: string;
    options?: object;
    resumeToken?: string;
};
export type SeatOptions = {
    userId?: string;
    profileImageUrl?: string;
    resumeToken?: string;
};
export type CreateOptions = SeatOptions & {
    game?: string;
    options?: object;
    roomOptions?: RoomOptions;
};
export type ClientEvents = {
    status: Status;
    error: TurtleshipError;
    frame: {
        sent: boolean;
        text: string;
    };
};
export type QueuedCommand = {
    ask: () => Promise<any>;
    /**
     * it need not wait for the answer to another of its kind
     */
    isAhead: boolean;
    isSent: boolean;
    resolve: (answer: any) => void;
    reject: (error: unknown) => void;
};
export type SessionEvents = {
    state: GameState;
    event: GameEvent;
    notice: GameError;
    unseated: TurtleshipError;
    gone: TurtleshipError;
};
/** A refusal by the broker, or a failure of the connection. */
export declare class TurtleshipError extends Error {
    code: string;
    reason: string | undefined;
    name: string;
    /**
     * @param {string} code
     * @param {string} message
     * @param {string} [reason]
     */
    constructor(code: string, message: string, reason?: string);
}
/**
 * A client that is online. It rejects if the first attempt fails.
 * @param {string | URL} url
 * @param {ConnectOptions} [options]
 * @returns {Promise<Client>}
 */
export declare function connect(url: string | URL, options?: ConnectOptions): Promise<Client>;
/** One player's connection to a broker. It connects at once, and keeps trying until it is closed. */
export declare class Client {
    #private;
    /**
     * @param {string | URL} url the address of the broker's page, or of its WebSocket
     * @param {ConnectOptions} [options]
     */
    constructor(url: string | URL, { login, passcode, token, clientId, WebSocket }?: ConnectOptions);
    get status(): Status;
    /** Why the client is closed; null until then. */
    get error(): TurtleshipError | null;
    /** The token's subject; null without a token. */
    get userId(): string | null;
    /** @type {Emitter<ClientEvents>["on"]} */
    on: Emitter<ClientEvents>["on"];
    /** @type {(name: string, options?: CreateOptions) => Promise<Session>} */
    create: (name: string, options?: CreateOptions) => Promise<Session>;
    /** @type {(entryCode: string, name: string, options?: SeatOptions) => Promise<Session>} */
    join: (entryCode: string, name: string, options?: SeatOptions) => Promise<Session>;
    /** @type {(name: string, options: CreateOptions & {game: string}) => Promise<Session>} */
    quickMatch: (name: string, options: CreateOptions & {
        game: string;
    }) => Promise<Session>;
    /** @param {ResumeOptions} seat */
    resume({ userId, ...seat }: ResumeOptions): Promise<Session>;
    /** @param {{entryCode: string} | {sessionId: string}} session */
    watch(session: {
        entryCode: string;
    } | {
        sessionId: string;
    }): Promise<Session>;
    /**
     * @param {string} [game]
     * @returns {Promise<ListedSession[]>}
     */
    list(game?: string): Promise<ListedSession[]>;
    /**
     * Every step of a finished session, as the seat of `resumeToken` saw it, or else as a watcher did.
     * @param {{sessionId: string, resumeToken?: string}} session
     */
    history({ sessionId, resumeToken }: {
        sessionId: string;
        resumeToken?: string;
    }): Promise<HistoryStep<any>[]>;
    /**
     * This and the "frame" event are for the page's inspector, and are not public.
     * @param {string} frame a whole STOMP frame, which is dropped unless the client is online
     */
    write(frame: string): void;
    /** Disconnect. The broker keeps each seat for its grace period. */
    close(): void;
}
/** A seat in one session, or a view of it, across any number of connections. */
export declare class Session {
    #private;
    /** @type {GameState} */
    state: GameState;
    /** @type {string | null} */
    userId: string | null;
    /** @type {string | null} null without a seat */
    resumeToken: string | null;
    /**
     * Sessions come from a Client's methods.
     * @param {Link} link
     * @param {GameState & {resumeToken?: string}} answer
     * @param {string | null} userId
     */
    constructor(link: Link, { resumeToken, ...state }: GameState & {
        resumeToken?: string;
    }, userId: string | null);
    /** @type {Emitter<SessionEvents>["on"]} */
    on: Emitter<SessionEvents>["on"];
    /**
     * Give a command. It takes effect once, however often the connection is lost.
     * @param {string} verb
     * @param {object} [body]
     * @returns {Promise<GameState>}
     */
    send(verb: string, body?: object): Promise<GameState>;
    /**
     * Like `send`, but it does not wait for the answers to the `sendAhead` calls before it.
     * @param {string} verb
     * @param {object} [body]
     * @returns {Promise<GameState>}
     */
    sendAhead(verb: string, body?: object): Promise<GameState>;
    /**
     * @param {string} text
     * @param {{stage?: string}} [options] it is refused once the game has left this stage, by default the present one
     * @returns {Promise<void>}
     */
    say(text: string, { stage }?: {
        stage?: string;
    }): Promise<void>;
    /**
     * The room's last lines of chat that we may read, oldest first.
     * @returns {Promise<ChatLine[]>}
     */
    chat(): Promise<ChatLine[]>;
    /**
     * The first state, from the current one on, that meets a condition or ends the game.
     * @param {(state: GameState) => unknown} condition
     */
    until(condition: (state: GameState) => unknown): Promise<GameState<any>>;
    /** Every step of this session, once it has finished. */
    history(): Promise<HistoryStep<any>[]>;
    /**
     * Take a seat in the next game of a finished session.
     * @param {RematchOptions} [choices] the president may name another game, or other options
     */
    rematch({ game, options, resumeToken }?: RematchOptions): Promise<Session>;
    /** Leave the session, if seated, and close. */
    leave(): Promise<void>;
    /** Stop following the session. */
    close(): void;
}
/** STOMP over a WebSocket that is replaced whenever it fails. */
declare class Link {
    #private;
    /** @type {Status} */
    status: Status;
    /** @type {TurtleshipError | null} */
    error: TurtleshipError | null;
    /** @type {Emitter<ClientEvents & {answer: GameState}>} */
    events: Emitter<ClientEvents & {
        answer: GameState;
    }>;
    /**
     * @param {() => WebSocket} newSocket
     * @param {Record<string, string | undefined>} headers for CONNECT
     * @param {AccessToken} token
     * @param {string} clientId
     */
    constructor(newSocket: () => WebSocket, headers: Record<string, string | undefined>, token: AccessToken, clientId: string);
    /**
     * @param {string} destination
     * @param {(body: any) => void} [receive]
     */
    subscribe(destination: string, receive?: (body: any) => void): () => void;
    /**
     * Send a command on the current connection, and wait for its answer or refusal.
     * @param {string} destination
     * @param {object} body
     * @param {((body: any) => boolean) | null} isAnswer null if a receipt is all that is sure to come
     * @returns {Promise<any>}
     */
    ask(destination: string, body: object, isAnswer?: ((body: any) => boolean) | null, requestId?: string): Promise<any>;
    online(): Promise<void>;
    /**
     * Repeat an attempt until its outcome is known.
     * @template T
     * @param {() => Promise<T>} attempt
     */
    retry<T>(attempt: () => Promise<T>): Promise<T>;
    /** @param {string} frame */
    write(frame: string): void;
    /** @param {TurtleshipError} error */
    close(error: TurtleshipError): void;
}
/** The JWT in use, if any, and where the next one comes from. */
declare class AccessToken {
    #private;
    jwt: string;
    /** @type {string | null} */
    subject: string | null;
    /** @param {string | TokenSupplier} [token] */
    constructor(token?: string | TokenSupplier);
    get isRenewable(): boolean;
    renew(): Promise<void>;
    /** A minute before the end, or half way there if that is later. Null if there is nothing to plan. */
    msUntilRenewal(): number | null;
}
/**
 * Typed events. A listener that throws is reported by the platform, and disturbs nothing else.
 * @template Events
 */
declare class Emitter<Events> {
    #private;
    /**
     * @template {keyof Events & string} Type
     * @param {Type} type
     * @param {(value: Events[Type]) => void} listener
     * @returns {() => void} removes the listener
     */
    on<Type extends keyof Events & string>(type: Type, listener: (value: Events[Type]) => void): () => void;
    /**
     * @template {keyof Events & string} Type
     * @param {Type} type
     * @param {Events[Type]} value
     */
    emit<Type extends keyof Events & string>(type: Type, value: Events[Type]): void;
    /** @param {(keyof Events & string)[]} types */
    next(...types: (keyof Events & string)[]): Promise<void>;
}
export {};
