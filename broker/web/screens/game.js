// What the page and a game's screen know of each other. `games/catalog.js` supplies each Game.

/** @import { GameError, GameEvent, GameState, Member, Player } from "../session/dto.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * One entry of `games.json`.
 * @typedef {object} Description
 * @property {string} name
 * @property {Record<string, string>} title by language
 * @property {Record<string, string>} summary by language
 * @property {number} minPlayers
 * @property {number} maxPlayers
 * @property {boolean} bots
 * @property {boolean} startsByItself
 * @property {boolean} lateJoin
 * @property {any} options a JSON Schema
 * @property {Record<string, any>} moves a JSON Schema for each verb
 * @property {string[]} presidentOnly
 * @property {Record<string, Record<string, string>>} words by language
 * @property {{module: string, style: string | null, checksum: number} | null} screen
 */

/**
 * A game as the page shows it. Texts come from functions, because the language can change.
 * @typedef {object} Game
 * @property {() => string} title
 * @property {() => string} summary
 * @property {() => string[]} rules up to three lines, for the waiting room
 * @property {(options: any) => string[]} optionLines the options in words
 * @property {() => Start[]} starts the buttons on its card
 * @property {number} [graceSeconds] how long its rooms keep a dropped seat, if people play together
 * @property {(room: Room) => Screen} screen called once for each session, when it has a state
 */

/**
 * One way to start a game.
 * @typedef {object} Start
 * @property {string} label
 * @property {object} [options]
 * @property {(options?: any) => Child} [fields] inputs for a dialog, filled in with the options so far
 * @property {(values: Record<string, string>) => object} [read] makes the options from those inputs
 * @property {boolean} [quickMatch]
 * @property {boolean} [alone] no other person plays: it skips the waiting room
 * @property {number} [bots] how many to add, when `alone`
 */

/**
 * The session as a screen sees it. The page redraws after each state, event and answer, and each clock tick.
 * @template [Board=any]
 * @typedef {object} Room
 * @property {GameState<Board>} state the latest
 * @property {number} stateAgeMs for clocks that run on between states; it stands still in a pause or a replay
 * @property {string | null} me our user id; null while watching
 * @property {string | null} seatId our user id, even after the seat is lost
 * @property {boolean} isReplay the states come from a history, and no move can be made
 * @property {string} viewer stands for this seat, or a watcher, in this session
 * @property {boolean} isSolo it began with one seat, so no party wording fits
 * @property {boolean} busy a command awaits its answer
 * @property {(verb: string, body?: object) => Promise<boolean>} send true once accepted, and never rejects.
 *   Commands are applied in order, or not taken at all. The page explains a refusal.
 * @property {(verb: string, body?: object) => Promise<GameState<Board> | null>} sendAhead a move that waits
 *   for no earlier answer, and outlasts an outage. It gives the state that it made, or null if refused.
 * @property {(userId: string) => boolean} isAway
 * @property {(userId: string) => string | false} graceLeft the time until a dropped seat goes, once that is near
 * @property {(userId: string) => Player} playerOf anyone who has or had a seat
 * @property {(userId: string | null) => string} nameOf with a number added for namesakes
 */

/**
 * A Room as the result and the shared screen see it.
 * @typedef {Room & Shown} ShownRoom
 * @typedef {{key: number, game: Game & {description: Description}, screen: Screen, hasBoard: boolean}} Shown
 */

/**
 * One game's part of the room, from its start to its final state.
 * The `explain` methods return undefined for the page's own words, and "" to say nothing.
 * @template [Board=any]
 * @typedef {object} Screen
 * @property {(state: GameState<Board>) => Child} headline what is going on; screen readers announce it
 * @property {(state: GameState<Board>) => Child} draw in the final state too: the last board, a ranking
 * @property {(state: GameState<Board>) => Child} drawShared the same for the shared screen
 * @property {(state: GameState<Board>, member: Member) => Child} [standing] beside a name in the roster
 * @property {(event: KeyboardEvent) => void} [keyPressed] anywhere in the room
 * @property {(event: GameEvent) => void} [announced] any event but chat
 * @property {(error: GameError) => string | undefined} [explainError] our refusal, or an event
 * @property {(state: GameState<Board>) => Child} [explainResult] under the result's title
 * @property {(state: GameState<Board>) => {title: string, userIds: string[]} | undefined} [featured] whom
 *   the result is about, in a game that has no winners
 */

export {};
