// The second half of a double tap is ignored, so it cannot act on whatever took the button's place.
// The same goes for Enter pressed twice or held. A button with `data-repeat` may be pressed at any speed.

const DOUBLE_TAP_MS = 500;
const SLIP_PX = 12;

/** @type {{event: MouseEvent, area: DOMRect} | null} */
let last = null;
let deafUntil = 0;

export function ignoreDoubleTaps() {
  addEventListener("click", clicked, { capture: true });
  addEventListener("keydown", keyPressed, { capture: true });
}

/** For a screen that has just changed by itself: a tap that is already on its way was meant for the old one. */
export function ignoreTapsBriefly() {
  deafUntil = new Event("now").timeStamp + DOUBLE_TAP_MS;
}

/** @param {MouseEvent} event */
function clicked(event) {
  const button = buttonOf(event);
  if (event.timeStamp < deafUntil || (isSecondTap(event) && !button?.hasAttribute("data-repeat"))) {
    event.preventDefault();
    event.stopPropagation();
    // A burst counts as one tap, however long it goes on.
    if (last && event.timeStamp >= deafUntil) last = { ...last, event };
  } else {
    last = button ? { event, area: button.getBoundingClientRect() } : null;
  }
}

/** @param {KeyboardEvent} event */
function keyPressed(event) {
  if (event.key !== "Enter" && event.key !== " ") {
    last = null;
    deafUntil = 0;
  } else if (event.repeat && buttonOf(event)) {
    event.preventDefault();
  }
}

/** @param {MouseEvent} event */
function isSecondTap({ timeStamp, detail, clientX: x, clientY: y }) {
  if (!last || timeStamp - last.event.timeStamp > DOUBLE_TAP_MS) return false;
  const byKeyboard = detail === 0;
  if (byKeyboard) return last.event.detail === 0;
  const { left, right, top, bottom } = last.area;
  const isInside = x >= left && x <= right && y >= top && y <= bottom;
  return isInside || Math.hypot(x - last.event.clientX, y - last.event.clientY) < SLIP_PX;
}

/** @param {Event} event perhaps from inside the shadow root of a game's own screen */
const buttonOf = (event) => event.composedPath().find((target) => target instanceof HTMLButtonElement);
