// When the focused control goes with its screen, the keyboard carries on from the next thing to do.

const nextControl = () => /** @type {HTMLElement | null} */ (document.querySelector("[data-next]"));

/** @param {() => void} draw */
export function keepingFocus(draw) {
  const [focused, oldNext] = [document.activeElement, nextControl()];
  draw();
  const next = nextControl();
  const hasMovedOn = next !== oldNext || !focused?.isConnected;
  if (hasMovedOn && document.activeElement === document.body) next?.focus({ preventScroll: true });
}
