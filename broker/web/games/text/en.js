// Everything the games say, in English. The other languages must have this shape.

/** @typedef {(text: string) => string} About a name, or another text that is filled in */
/** @typedef {(count: number) => string} Counted */

export const en = {
  paused: "Paused",

  ending: {
    won: "You win!",
    lost: "You lose",
    over: "Game over",
    /** @type {(names: string, count: number) => string} */
    winners: (names, count) => `${names} ${count === 1 ? "wins" : "win"}!`,
    /** @type {(names: string, count: number) => string} */
    losers: (names, count) => `${names} ${count === 1 ? "loses" : "lose"}`,
    /** @type {About} */
    wonBy: (names) => `Won by ${names}`,
    /** @type {Counted} */
    players: (count) => `${count} players`,
    reasons: {
      deleted: "The host ended the game.",
      "game-error": "The game had an error, and had to stop.",
      idle: "Nobody was playing any more.",
      "president-left": "The host left.",
      "insufficient-players": "Too few players were left.",
    },
  },

  standings: {
    title: "Standings",
    gamesWon: "Games won",
    /** @type {Counted} */
    wins: (count) => (count === 1 ? "1 win" : `${count} wins`),
    /** @type {Counted} */
    losses: (count) => (count === 1 ? "1 loss" : `${count} losses`),
  },

  shared: {
    scan: "Scan to join",
    code: "Entry code",
    qr: "QR code of the link to this room",
    /** @type {About} */
    orOpen: (host) => `or open ${host} and type`,
    closed: "This room takes no more players",
    players: "Players",
    host: "host",
    away: "away",
    standIn: "bot playing",
    awaited: "on the way",
    /** @type {Counted} */
    needPlayers: (count) =>
      count === 1 ? "Waiting for one more player" : `Waiting for ${count} more players`,
    /** @type {About} */
    hostStarts: (name) => `${name} starts the game`,
    /** @type {About} */
    hostResumes: (name) => `${name} can carry on from the phone.`,
    /** @type {(name: string, time: string) => string} */
    comeBack: (name, time) => `${name} has ${time} to come back.`,
    again: "Press Play again on your phone",
    fullScreen: "Full screen",
  },

  coin: {
    title: "Lee Soon Sin",
    summary: "Toss two coins in turn. Two heads, and you pay the forfeit.",
    rules: [
      "On your turn, toss two coins.",
      "Two tails turn the table round.",
      "Two heads, and you pay the forfeit.",
    ],
    create: "Set a table",
    forfeit: "Forfeit",
    forfeitExample: "Sing a song",
    turnLimit: "Time for a turn",
    noLimit: "No limit",
    /** @type {Counted} */
    seconds: (count) => `${count} seconds`,
    realCoins: "We toss real coins and enter the result",
    usesRealCoins: "Real coins",
    register: "Take the next place",
    play: "Start playing",
    playAnyway: "Start without waiting",
    /** @type {About} */
    unplaced: (names) => `Still to take a place: ${names}`,
    /** @type {Counted} */
    manyUnplaced: (count) => `${count} players have no place yet.`,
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
    tossForMe: "Toss for me",
    confirm: "Confirm",
    next: "Pass the turn",
    skip: "Skip",
    safe: "Heads and tails: safe.",
    reversed: "Two tails: the direction reverses!",
    splash: { safe: "Safe!", reversed: "Reverse!" },
    turnLeft: "This turn",
    shout: "Lee Soon Sin!",
    twoHeads: "Two heads",
    timeUp: "Time is up",
    youPay: "You pay the forfeit.",
    /** @type {About} */
    pays: (name) => `${name} pays the forfeit.`,
    /** @type {Record<string, About>} by what became of the loser */
    stillPays: {
      offline: (name) => `${name} went offline, and still pays the forfeit.`,
      left: (name) => `${name} left, and still pays the forfeit.`,
      kicked: (name) => `${name} was removed, and still pays the forfeit.`,
    },
    /** @type {About} */
    paidMost: (names) => `${names} paid the most`,
    nobodyPaid: "Nobody had to pay",
    carryOn: "Continue",
    tally: "Forfeits paid",
    /** @type {Counted} */
    forfeits: (count) => (count === 1 ? "1 forfeit" : `${count} forfeits`),
    refusals: {
      NOT_LEE_SOON_SIN_STATE: "Nobody is paying a forfeit.",
      ORDER_NOT_REGISTERED: "Someone has not taken a place yet.",
      ALREADY_ORDERED: "You already have a place.",
      COIN_NOT_SET: "Toss both coins first.",
      INVALID_COIN_TYPE: "There is only a first and a second coin.",
      INVALID_COIN_STATE: "This table does not use real coins.",
    },
  },

  minefield: {
    board: "Minefield",
    flagsLeft: "Flags left",
    elapsed: "Time",
    cellsLeft: "Safe cells left",
    flagMode: "Tap to flag",
    wholeBoard: "Whole board",
    drag: "Drag to move the board.",
    begin: "Go! The first cell is safe.",
    touchHelp: "Tap to open, hold to flag. Tap a number to open around it.",
    mouseHelp:
      "Click to open, right-click to flag. Click a number to open around it. Keys: arrows, Enter, F.",
    /** @type {(column: number, row: number) => string} */
    place: (column, row) => `Column ${column}, row ${row}`,
    cells: {
      "#": "closed",
      F: "flag",
      "*": "mine",
      0: "empty",
      exploded: "the mine that went off",
      wrong: "wrong flag",
    },
    /** @type {Counted} */
    near: (count) => `${count} nearby`,
    refusals: {
      "out-of-range": "That is off the board.",
      "already-open": "That cell is already open.",
      flagged: "Take the flag off first.",
      "no-flags-left": "No flags are left.",
      "cannot-chord": "First put that many flags around the number.",
    },
  },

  duel: {
    title: "Minesweeper duel",
    summary: "One board, no turns. Open the last safe cell to win.",
    rules: [
      "You share one board, and take no turns.",
      "Open a mine, and you lose.",
      "Open the last safe cell, and you win.",
    ],
    friend: "With a friend",
    quickMatch: "Quick match",
    bot: "With a bot",
    /** @type {Record<string, About>} */
    moves: {
      open: (name) => `${name} opened a cell`,
      flag: (name) => `${name} changed a flag`,
      chord: (name) => `${name} opened around a number`,
    },
    /** @type {Record<string, (who: {winner: string, loser: string}) => string>} */
    results: {
      mine: ({ loser }) => `${loser} stepped on a mine! 💣`,
      cleared: ({ winner }) => `${winner} opened the last safe cell! 🎉`,
      left: ({ loser }) => `${loser} left the game.`,
    },
  },

  solo: {
    title: "Minesweeper",
    summary: "Clear the field on your own, and beat your best time.",
    rules: [
      "A number counts the mines around it.",
      "Flag the cells that must be mines.",
      "Open all the others to win.",
    ],
    levels: { easy: "Easy", normal: "Normal", hard: "Hard" },
    best: "Best",
    /** @type {Counted} */
    cellsLeft: (count) => (count === 1 ? "1 safe cell to go" : `${count} safe cells to go`),
    mine: "That was a mine! 💣",
    /** @type {About} */
    cleared: (time) => `Every mine found in ${time}! 🎉`,
    record: "That is your best time.",
  },

  twenty48: {
    summary: "Slide and merge, alone or racing to the 2048 tile.",
    rules: [
      "Swipe to slide all your tiles.",
      "Two equal tiles merge into one.",
      "The first 2048 tile wins, or else the top score.",
    ],
    alone: "Play alone",
    create: "Race friends",
    score: "Score",
    best: "Best",
    place: "Place",
    /** @type {About} */
    boardOf: (name) => `${name}'s board`,
    empty: "empty",
    stuck: "Stuck",
    left: "Left the race",
    race: "The first 2048 tile wins.",
    waiting: "You are stuck. The others play on.",
    ending: "The top score wins when time is up.",
    moveNow: "Move now, or the race ends!",
    /** @type {About} */
    leads: (name) => `${name} is in the lead`,
    touchHelp: "Swipe to slide the tiles.",
    keyHelp: "Use the arrow keys or WASD.",
    directions: { left: "Left", up: "Up", down: "Down", right: "Right" },
    ranking: "Ranking",
    /** @type {About} */
    reached: (name) => `${name} made the 2048 tile.`,
    /** @type {(names: string, score: number) => string} */
    topScore: (names, score) => `Top score: ${names}, with ${score}.`,
    reachedAlone: "That is the 2048 tile! 🎉",
    /** @type {Counted} */
    noMoves: (score) => `No moves are left. Final score: ${score}.`,
  },

  generic: {
    create: "Open a room",
    alone: "Play alone",
    quickMatch: "Quick match",
    board: "Board",
    moves: "Moves",
    record: "What happened",
    secrets: "For your eyes only",
    secretsAndMoves: "For your eyes only: open to play",
    nothingYet: "Nothing yet.",
    turnOrder: "At the table",
    yes: "Yes",
    no: "No",
    choose: "Choose…",
    none: "None",
    key: "Name",
    value: "Value",
    add: "Add",
    /** @type {About} */
    remove: (label) => `Remove ${label}`,
    /** @type {(least: number, most: number) => string} */
    between: (least, most) => `From ${least} to ${most}`,
    /** @type {Counted} */
    atLeast: (least) => `At least ${least}`,
    /** @type {Counted} */
    atMost: (most) => `At most ${most}`,
    /** @type {Counted} */
    exactly: (count) => `Exactly ${count}`,
  },
};
