// The shapes that the broker publishes, for modules that need nothing else of the client.

/** @typedef {import("../turtleship.js").Player} Player */
/** @typedef {import("../turtleship.js").Member} Member */
/** @typedef {import("../turtleship.js").CoinState} CoinState */
/** @typedef {import("../turtleship.js").Result} Result */
/** @typedef {import("../turtleship.js").GameError} GameError */
/** @typedef {import("../turtleship.js").GameEvent} GameEvent */

/**
 * @template [Board=any]
 * @typedef {import("../turtleship.js").GameState<Board>} GameState
 */

export {};
