// What the page says outside the games, in English. The other languages must have this shape.

/** @typedef {(name: string) => string} About */

export const en = {
  tag: "en",
  close: "Close",
  cancel: "Cancel",

  bar: { otherLanguage: "한국어", otherTag: "ko", dark: "Dark theme", inspector: "Frame inspector" },

  link: {
    offline: "No connection. Trying again…",
    slow: "The connection is slow. Still trying…",
    notSent: "That was not sent. Wait for the connection.",
    /** @type {(explanation: string) => string} */
    failed: (explanation) => `The server closed the connection. ${explanation}`,
  },

  login: {
    title: "Sign in to play",
    user: "Login",
    passcode: "Passcode",
    token: "Access token",
    submit: "Sign in",
    signOut: "Sign out",
    refused: "That was not accepted. Check it and try again.",
    expired: "That token has expired. Get a new one, and paste it here.",
    seatKept: "Your seat is waiting for you.",
  },

  home: {
    title: "Pull up a chair",
    lead: "Small games for friends, phones and bots.",
    invited: "You are invited",
    invitedLead: "Type your name, and join.",
    name: "Your name",
    nameMissing: "Type your name first.",
    code: "Entry code",
    codeMalformed: "An entry code has six digits. Ask the host for it.",
    linkBroken: "That link is incomplete. Ask the host for the six-digit code.",
    join: "Join",
    watch: "Watch",
    openRooms: "Open rooms",
    /** @type {(count: number) => string} */
    showAll: (count) => `Show all ${count}`,
    showFewer: "Show fewer",
    /** @type {About} */
    lost: (game) => `The game of ${game} that you kept is no longer on the server.`,
    /** @type {About} */
    roomOf: (name) => `${name}'s room`,
    host: "Or start a game",
    listed: "List my room for anyone to join",
    create: "Open the table",
    /** @type {(fewest: number, most: number) => string} */
    seats: (fewest, most) =>
      most === 1 ? "1 player" : `${fewest === most ? "" : `${fewest}–`}${most} players`,
    /** @type {About} */
    returnAs: (name) => `Return as ${name}`,
    seatedTitle: "You are already in this game",
    seated: "This browser has a seat here.",
    /** @type {About} */
    joinAs: (name) => `Add ${name} as another player`,
    onlyWatch: "Only watch",
    arriving: "Finding your game…",
    leaving: "You will leave the game as soon as the connection is back.",
    gone: "That game ended while you were away. Start or join another.",
    refusals: {
      INVALID_ENTRY_CODE: "No room has that code. Check the digits with the host.",
      GAME_IN_PROGRESS: "That game has already begun. You can watch it, and join the next one.",
      SESSION_FULL: "That room is full. You can watch, or ask the host to free a seat.",
      SESSION_NOT_FOUND: "That game is over. Ask the host for a new link, or start your own.",
      PLAYER_NOT_FOUND: "That seat is gone. Press Join to take a new one.",
    },
  },

  invite: {
    title: "Invite",
    /** @type {(code: string) => string} */
    open: (code) => `Invite: entry code ${code}`,
    qr: "QR code of the link to this room",
    link: "Link to join",
    watchLink: "Link for a big screen",
    tooLate: "Nobody else can join this game now. Anyone can watch.",
    nextGame: "Nobody else can join this game now. The same code is good for the next one.",
    locked: "The room is locked. Nobody new can join.",
    lock: "Lock the room",
    unlock: "Unlock the room",
    copy: "Copy",
    share: "Share",
    copied: "Link copied.",
    copyYourself: "The link is selected: copy it from there.",
  },

  room: {
    players: "Players",
    you: "you",
    host: "host",
    bot: "bot",
    away: "away",
    awaited: "still to come",
    standIn: "a bot is playing",
    left: "left",
    removed: "removed",
    someone: "Someone",
    watching: "Watching",
    takeSeat: "Join this game",
    joinNext: "Join the next game",
    leave: "Leave",
    lastLeaveQuestion: "If you leave, too few players are left, and the game ends.",
    leaveQuestion: "Leave and give up your seat?",
    handoverQuestion: "Leave and give up your seat? Another player becomes the host.",
    hostLeaveQuestion: "You are the host: if you leave, the game ends for everyone.",
    /** @type {(days: number) => string} */
    aloneLeaveQuestion: (days) =>
      `Leaving ends this game. You can also keep it, and come back within ${days === 1 ? "a day" : `${days} days`}.`,
    keep: "Keep for later",
    newGame: "New game",
    newGameQuestion: "Quit this game and start a new one?",
    end: "End game",
    endQuestion: "End the game for everyone?",
    pause: "Pause",
    paused: "Paused",
    pausedByYou: "Paused, and so is every clock.",
    /** @type {About} */
    pausedBy: (name) => `The game is paused until ${name} resumes it.`,
    unpause: "Resume",
    backToGame: "Back to the game",
    reclaim: "Play here",
    joinAgain: "Join again",
    /** @type {About} */
    manage: (name) => `Options for ${name}`,
    makeHost: "Make host",
    remove: "Remove from the game",
    ban: "Remove and keep out",
    /** @type {About} */
    removeLastQuestion: (name) => `Without ${name}, too few players are left, and the game ends.`,
    letBotPlay: "Let a bot play for them",
    youAreHost: "You are the host now.",
    /** @type {About} */
    newHost: (name) => `${name} is the host now.`,
    wentOn: "The game went on while you were away.",
    missedTurn: "Your turn was skipped while you were away.",
    /** @type {(name: string, time: string) => string} */
    countdown: (name, time) => `${name} has ${time} to come back.`,
    yourTurn: "Your turn",
    /** @type {About} */
    turnOf: (name) => `${name}'s turn`,
    timeLeft: "Time left",
  },

  seatLoss: {
    displaced: "Your seat is now played from another tab or device.",
    kicked: "The host removed you from this game.",
    "timed-out": "You were away for too long, and lost your seat.",
    left: "You have left this game.",
    gone: "You no longer have a seat in this game.",
  },

  lobby: {
    start: "Start game",
    addBot: "Add a bot",
    rules: "How to play",
    options: "Options",
    changeOptions: "Change options",
    save: "Save",
    anotherGame: "Another game",
    choose: "Play this",
    /** @type {About} */
    tooMany: (seats) => `Only for ${seats}`,
    /** @type {(count: number) => string} */
    needPlayers: (count) =>
      count === 1 ? "Waiting for another player..." : `Waiting for ${count} more players...`,
    ready: "Start when everyone is here.",
    /** @type {About} */
    waitingFor: (name) => `Waiting for ${name} to start.`,
    /** @type {About} */
    awaited: (names) => `Still to come: ${names}`,
    /** @type {About} */
    startWithout: (names) => `Start without ${names}? Nobody can join after the start.`,
  },

  match: {
    searching: "Looking for an opponent…",
    lead: "The game starts as soon as someone else asks for a match.",
    playBot: "Play a bot instead",
  },

  chat: { title: "Chat", message: "Message", send: "Say", private: "private" },

  replay: {
    title: "Replay",
    recent: "Recent games",
    outcomes: { won: "won", lost: "lost", over: "", unknown: "" },
    loading: "Fetching the game…",
    close: "Close the replay",
    play: "Play",
    pause: "Pause",
    previous: "Step back",
    next: "Step forward",
    position: "Position in the game",
    /** @type {(step: number, count: number) => string} */
    place: (step, count) => `Step ${step} of ${count}`,
    nextGameOpen: "The next game is open.",
    failed: "This game cannot be replayed.",
    refusals: {
      GAME_IN_PROGRESS: "That game is still being played. You can replay it once it has ended.",
      "no-history": "The server has no record of that game.",
      "rules-changed": "The rules have changed since that game, so it cannot be replayed.",
      unreadable: "That game is no longer installed.",
    },
  },

  result: {
    over: "Game over",
    again: "Play again",
    newOpponent: "New opponent",
    rematchOpen: "The next game is open. Press Play again to join it.",
    missedRematch: "The next game went ahead without you. You are watching it.",
    leave: "Leave the room",
    home: "All games",
  },

  inspector: {
    frames: "Frames",
    sent: "Sent",
    received: "Received",
    clear: "Clear",
    compose: "Frame to send (the NUL is added for you)",
    send: "Send",
  },

  /** @type {(detail: string) => string} the detail is in English, and names the field */
  invalidRequest: (detail) => `That could not be used. ${detail}`,

  refusals: {
    SESSION_NOT_FOUND: "That game is over.",
    SESSION_CREATION_FAILED: "The server is full. Try again in a few minutes.",
    SESSION_FULL: "The room is full.",
    INVALID_ENTRY_CODE: "No room has that code.",
    PLAYER_NOT_FOUND: "That player is no longer in the game.",
    PLAYER_ALREADY_JOINED: "You already have a seat in that game.",
    NOT_PRESIDENT: "Only the host can do that.",
    NOT_CURRENT_TURN: "It is not your turn.",
    GAME_IN_PROGRESS: "The game has already begun.",
    GAME_NOT_STARTED: "The game has not begun yet.",
    WRONG_GAME_STATE: "You cannot do that right now.",
    INSUFFICIENT_PLAYERS: "More players are needed.",
    INVALID_MESSAGE_TYPE: "This game has no such move.",
    RATE_LIMIT_EXCEEDED: "Too many tries. Wait a little, and try again.",
    NETWORK_TIMEOUT: "The server did not answer in time. Try again.",
    INTERNAL_SERVER_ERROR: "Something went wrong on the server, and nothing changed. Try again.",
  },

  /** These say more than the refusal's code does. */
  reasons: {
    kicked: "The host removed you from that room.",
    locked: "That room is locked. Ask the host to open it.",
    "too-many-players": "That game has too few seats for everyone here.",
    paused: "The game is paused.",
    "game-failed": "This game has a bug, so nothing changed. Tell its author.",
    "stage-changed": "The game has moved on, so that was not sent. Check who will read it now.",
  },

  /** @type {Record<string, About>} */
  events: {
    PLAYER_DISCONNECTED: (name) => `${name} is no longer connected.`,
    PLAYER_TIMEOUT: (name) => `${name} took too long.`,
    TURN_SKIPPED: (name) => `${name}'s turn was skipped.`,
    PRESIDENT_LEFT: () => "The host left.",
    INSUFFICIENT_PLAYERS: () => "Too few players are left.",
  },

  /** @type {Record<string, About>} */
  departures: {
    left: (name) => `${name} left.`,
    kicked: (name) => `${name} was removed.`,
  },

  ownEvents: {
    PLAYER_DISCONNECTED: "",
    PLAYER_TIMEOUT: "You took too long.",
    TURN_SKIPPED: "Your turn was skipped.",
  },
};
