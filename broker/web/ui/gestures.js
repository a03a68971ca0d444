// Taps, holds, swipes and arrow keys.

/** @import { Handlers } from "./dom.js" */

/** @typedef {"left" | "up" | "down" | "right"} Direction */

const HOLD_MS = 400;
const SWIPE_PX = 24;

export const isTouched = matchMedia("(pointer: coarse)");

/** @type {Record<string, Direction | undefined>} */
export const ARROWS = { ArrowLeft: "left", ArrowUp: "up", ArrowDown: "down", ArrowRight: "right" };

/** @param {KeyboardEvent} event */
export const isShortcut = ({ altKey, ctrlKey, metaKey }) => altKey || ctrlKey || metaKey;

// There is one gesture at a time, and it outlasts the handlers of any one drawing.
let holdTimer = 0;
let held = false;
/** @type {PointerEvent | null} */
let swipeStart = null;

/**
 * @param {() => void} tap
 * @param {() => void} hold a long press or a right click
 * @returns {Handlers}
 */
export function tapOrHold(tap, hold) {
  const release = () => clearTimeout(holdTimer);
  // On Android a long press is a context menu as well, and must count once.
  const holdOnce = () => {
    if (!held) hold();
    held = true;
  };
  return {
    onpointerdown({ pointerType }) {
      release();
      held = false;
      if (pointerType !== "mouse") holdTimer = setTimeout(holdOnce, HOLD_MS);
    },
    onpointerup: release,
    onpointercancel: release,
    onpointerleave: release,
    oncontextmenu(event) {
      event.preventDefault();
      holdOnce();
    },
    onclick({ detail }) {
      const byKeyboard = detail === 0;
      if (byKeyboard || !held) tap();
    },
  };
}

/**
 * A swipe counts once, as soon as it is long enough. Waiting for the finger to lift would feel like lag.
 * @param {(direction: Direction) => void} swiped
 * @returns {Handlers}
 */
export function swipes(swiped) {
  /** @param {PointerEvent} event */
  function moved({ clientX, clientY, pointerId }) {
    if (swipeStart?.pointerId !== pointerId) return;
    const [across, down] = [clientX - swipeStart.clientX, clientY - swipeStart.clientY];
    if (Math.hypot(across, down) < SWIPE_PX) return;
    swipeStart = null;
    if (Math.abs(across) > Math.abs(down)) swiped(across > 0 ? "right" : "left");
    else swiped(down > 0 ? "down" : "up");
  }
  return {
    onpointerdown(event) {
      swipeStart = event;
      /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    },
    onpointermove: moved,
    onpointerup(event) {
      moved(event);
      swipeStart = null;
    },
  };
}
