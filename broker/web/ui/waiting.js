// Waiting for the broker, and noticing when it takes too long.

import { redraw } from "./redraw.js";

const OVERDUE_MS = 2000;
const RETRY_MS = 1500;

/** @type {Set<Promise<unknown>>} */
const overdue = new Set();

/** Whether something that the player did has gone unanswered for long enough to say so. */
export const isOverdue = () => overdue.size > 0;

/**
 * @template T
 * @param {Promise<T>} answer
 */
export async function awaitAnswer(answer) {
  const timer = setTimeout(() => {
    overdue.add(answer);
    redraw();
  }, OVERDUE_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    overdue.delete(answer);
    // The caller has yet to act on the answer.
    setTimeout(redraw);
  }
}

/** The wait before trying again. */
export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
