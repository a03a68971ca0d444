// Everything the page says, in English. The other languages must have this shape.

/** @typedef {(name: string) => string} About */
/** @typedef {(count: number) => string} Counted */

export const en = {
  tag: "en",
  close: "Close",
  cancel: "Cancel",

  bar: { otherLanguage: "한국어", otherTag: "ko", dark: "Dark theme", inspector: "Frame inspector" },

  link: {
    offline: "No connection to the broker. Trying again…",
    stalled: "That was not sent: waiting for the broker.",
    /** @type {(explanation: string) => string} */
    failed: (explanation) => `The broker closed the connection. ${explanation}`,
  },

  login: {
    title: "This broker is private",
    user: "Login",
    passcode: "Passcode",
    token: "Access token",
    submit: "Sign in",
    refused: "The broker did not accept that. Check it and try again.",
  },

  home: {
    title: "Pull up a chair",
    lead: "Three small games for friends, phones and bots.",
    invited: "You are invited",
    invitedLead: "Tell the table who you are.",
    name: "Your name",
    nameMissing: "Type your name first.",
    code: "Entry code",
    codeMalformed: "An entry code has six digits.",
    join: "Join",
    host: "Or start a game",
    /** @type {About} */
    returnAs: (name) => `Return as ${name}`,
    returning: "Finding your table…",
    gone: "That table is over, or your seat was given up.",
  },

  games: {
    "lee-soon-sin": {
      title: "Lee Soon Sin",
      players: "2–32 players",
      pitch: "Toss two coins in turn. Two heads, and you pay the forfeit.",
      create: "Set a table",
    },
    minesweeper: {
      title: "Minesweeper duel",
      players: "2 players",
      pitch: "One board, no turns. Open the last safe cell to win.",
      create: "Friend or bot",
    },
    2048: {
      title: "2048",
      players: "1–8 players",
      pitch: "Slide and merge, alone or racing to the 2048 tile.",
      create: "New board",
    },
  },

  invite: {
    title: "Invite",
    /** @type {(code: string) => string} */
    open: (code) => `Invite: entry code ${code}`,
    qr: "QR code of the link to this table",
    link: "Link to join",
    watchLink: "Link to watch",
    tooLate: "The game has begun, so nobody else can join. Anyone can watch.",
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
    watching: "Watching",
    leave: "Leave",
    leaveQuestion: "Leave and give up your seat?",
    hostLeaveQuestion: "You are the host: if you leave, the game ends for everyone.",
    end: "End game",
    endQuestion: "End the game for everyone?",
    reclaim: "Play here",
    yourTurn: "Your turn",
    /** @type {About} */
    turnOf: (name) => `${name}'s turn`,
    timeLeft: "Time left",
  },

  lobby: {
    start: "Start game",
    addBot: "Add a bot",
    needPlayers: "Waiting for another player...",
    ready: "Start when everyone is here.",
    /** @type {About} */
    waitingFor: (name) => `Waiting for ${name} to start.`,
  },

  result: {
    won: "You win!",
    lost: "You lose",
    over: "Game over",
    /** @type {About} */
    winner: (names) => `Won by ${names}`,
    again: "Play again",
    rematch: "Join the rematch",
    home: "All games",
    /** @type {Record<string, (who: {winners: string, losers: string}) => string>} */
    reasons: {
      deleted: () => "The host ended the game.",
      idle: () => "Nobody was playing any more.",
      "president-left": () => "The host left.",
      "insufficient-players": () => "Too few players were left.",
      mine: ({ losers }) => `${losers} stepped on a mine! 💣`,
      cleared: ({ winners }) => `${winners} opened the last safe cell! 🎉`,
      left: ({ losers }) => `${losers} left the game.`,
      "reached-2048": ({ winners }) => `${winners} made the 2048 tile.`,
      "no-moves": () => "No moves are left.",
    },
  },

  coin: {
    forfeit: "Forfeit",
    forfeitExample: "Sing a song",
    turnLimit: "Time for a turn",
    noLimit: "No limit",
    /** @type {Counted} */
    seconds: (count) => `${count} seconds`,
    realCoins: "We toss real coins and enter the result",
    create: "Open the table",
    register: "Take the next place",
    play: "Start playing",
    playAnyway: "Start without waiting",
    /** @type {About} */
    unplaced: (names) => `Still to take a place: ${names}`,
    allPlaced: "Everyone has a place.",
    table: "Players in turn order",
    clockwise: "Clockwise",
    anticlockwise: "Anticlockwise",
    nobody: "Waiting for a player to come back.",
    first: "First coin",
    second: "Second coin",
    head: "Heads",
    tail: "Tails",
    untossed: "Not tossed",
    toss: "Toss the coins",
    next: "Pass the turn",
    skip: "Skip",
    safe: "Heads and tails: safe.",
    reversed: "Two tails: the direction reverses!",
    turnLeft: "This turn",
    shout: "Lee Soon Sin!",
    twoHeads: "Two heads",
    timeUp: "Time is up",
    youPay: "You pay the forfeit.",
    /** @type {About} */
    pays: (name) => `${name} pays the forfeit.`,
    carryOn: "Continue",
    tally: "Forfeits paid",

    /** @type {Counted} */
    forfeits: (count) => (count === 1 ? "1 forfeit" : `${count} forfeits`),
  },

  minesweeper: {
    quickMatch: "Quick match",
    board: "Minefield",
    flagsLeft: "Flags left",
    elapsed: "Time",
    flagMode: "Tap to flag",
    begin: "Go! The first cell is safe.",
    help: "Tap to open; hold or right-click to flag. Tap a number to open around it. Keys: arrows, Enter, F.",
    /** @type {(column: number, row: number) => string} */
    place: (column, row) => `Column ${column}, row ${row}`,
    cells: { "#": "closed", F: "flag", "*": "mine", 0: "empty" },
    /** @type {Counted} */
    near: (count) => `${count} nearby`,
    /** @type {Record<string, About>} */
    moves: {
      open: (name) => `${name} opened a cell`,
      flag: (name) => `${name} changed a flag`,
      chord: (name) => `${name} opened around a number`,
    },
  },

  twenty48: {
    score: "Score",
    best: "Best",
    /** @type {About} */
    boardOf: (name) => `${name}'s board`,
    empty: "empty",
    stuck: "Stuck",
    race: "The first 2048 tile wins.",
    waiting: "You are stuck. The others play on.",
    help: "Swipe, or use the arrow keys or WASD.",
    directions: { left: "Left", up: "Up", down: "Down", right: "Right" },
  },

  generic: {
    note: "This page has no drawing for this game, so here is its board as data.",
    board: "Board",
    verb: "Move",
    body: "Its fields, as JSON",
    send: "Make the move",
    malformed: "The fields must be a JSON object.",
  },

  inspector: {
    frames: "Frames",
    sent: "Sent",
    received: "Received",
    clear: "Clear",
    compose: "Frame to send (the NUL is added for you)",
    send: "Send",
  },

  refusals: {
    SESSION_NOT_FOUND: "There is no such table any more.",
    SESSION_CREATION_FAILED: "The broker cannot open another table now.",
    SESSION_FULL: "That table is full.",
    INVALID_ENTRY_CODE: "No table has that code.",
    PLAYER_NOT_FOUND: "You have no seat at that table.",
    PLAYER_ALREADY_JOINED: "You already have a seat at that table.",
    NOT_PRESIDENT: "Only the host can do that.",
    NOT_CURRENT_TURN: "It is not your turn.",
    GAME_IN_PROGRESS: "That game has already begun.",
    GAME_NOT_STARTED: "The game has not begun yet.",
    WRONG_GAME_STATE: "You cannot do that right now.",
    NOT_LEE_SOON_SIN_STATE: "Nobody is paying a forfeit.",
    INSUFFICIENT_PLAYERS: "More players are needed.",
    ORDER_NOT_REGISTERED: "Someone has not taken a place yet.",
    ALREADY_ORDERED: "You already have a place.",
    COIN_NOT_SET: "Toss both coins first.",
    INVALID_COIN_TYPE: "There is only a first and a second coin.",
    INVALID_COIN_STATE: "At this table the broker tosses the coins.",
    INVALID_REQUEST: "The broker could not use that.",
    INVALID_MESSAGE_TYPE: "This game has no such move.",
    RATE_LIMIT_EXCEEDED: "Too many tries. Wait a moment.",
    NETWORK_TIMEOUT: "The broker is slow to answer. Trying again…",
    INTERNAL_SERVER_ERROR: "Something went wrong in the broker. Nothing changed.",
  },

  invalidMoves: {
    "out-of-range": "That is off the board.",
    "already-open": "That cell is already open.",
    flagged: "Take the flag off first.",
    "no-flags-left": "No flags are left.",
    "cannot-chord": "A number opens its neighbours once it has that many flags around it.",
    "no-change": "Nothing moves that way.",
  },

  /** @type {Record<string, About>} */
  events: {
    PLAYER_DISCONNECTED: (name) => `${name} is no longer connected.`,
    PLAYER_TIMEOUT: (name) => `${name} took too long.`,
    TURN_SKIPPED: (name) => `${name}'s turn was skipped.`,
    GAME_TIME_EXPIRED: () => "Time is up!",
    PRESIDENT_LEFT: () => "The host left.",
    INSUFFICIENT_PLAYERS: () => "Too few players are left.",
    CONNECTION_LOST: () => "Your seat is now played from another tab or device.",
  },
};
