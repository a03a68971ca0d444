// The shapes that the broker publishes.

/** @typedef {{userId: string, name: string, profileImageUrl: string | null}} Player */
/** @typedef {Player & {connected: boolean, bot: boolean}} Member */
/** @typedef {"head" | "tail" | null} CoinState */
/** @typedef {{reason: string, winnerIds: string[], loserIds: string[]}} Result */

/**
 * @template [Board=any]
 * @typedef {object} GameState
 * @property {string} sessionId
 * @property {string} entryCode
 * @property {string} presidentId
 * @property {string} game
 * @property {number} version
 * @property {"WAITING_ROOM" | "ORDER_REGISTER" | "GAME_PLAYING" | "LEE_SOON_SIN" | "GAME_FINISHED"} gameState
 * @property {Player[]} players
 * @property {Member[]} members
 * @property {Player | null} currentPlayer
 * @property {boolean} isClockWise
 * @property {CoinState} firstCoinState
 * @property {CoinState} secondCoinState
 * @property {boolean} isMyTurn
 * @property {boolean} isPresident
 * @property {number | null} remainingMs
 * @property {Board} board
 * @property {Result | null} result
 * @property {(Player & {reason: string})[]} [formerMembers]
 * @property {Record<string, number>} [graceRemainingMs]
 * @property {string} [stage]
 * @property {Record<string, Record<string, unknown[]>>} [availableMoves]
 */

/**
 * @typedef {object} GameError
 * @property {string} errorType
 * @property {"refusal" | "event"} kind
 * @property {string} message
 * @property {string | null} userId
 * @property {string} [reason]
 */

/** @typedef {{name: string, userId: string | null, data: any}} GameEvent */

/**
 * A broker started with `--error-prefix` writes ERROR_ before every code.
 * @param {GameError} error
 * @returns {GameError}
 */
export const withBareCode = (error) => ({ ...error, errorType: error.errorType.replace(/^ERROR_/, "") });
