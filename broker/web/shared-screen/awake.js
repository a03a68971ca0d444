// Keeps the display on while nobody touches it.

import { h } from "../ui/dom.js";

/** @type {Element | undefined} */
let keeper;

/** The display stays on for as long as this element is in the page. */
export const stayAwake = () => h("video.awake", { "aria-hidden": true, mounted });

/** @param {HTMLVideoElement} video */
function mounted(video) {
  keeper = video;
  holdLock(video);
  // Wake locks are withheld on plain http, as on most home networks. A playing video does the same job.
  const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 9 });
  Object.assign(video, { muted: true, playsInline: true, autoplay: true, srcObject: canvas.captureStream() });
  canvas.getContext("2d")?.fillRect(0, 0, canvas.width, canvas.height);
}

/** @param {Element} element */
async function holdLock(element) {
  // It can be refused, as on a low battery.
  const lock = await navigator.wakeLock?.request().catch(() => null);
  if (!lock) return;
  // An element's size changes when it leaves the page.
  const observer = new ResizeObserver(() => {
    if (element.isConnected) return;
    observer.disconnect();
    lock.release();
  });
  observer.observe(element);
}

// The browser takes the lock away whenever the tab is hidden.
document.addEventListener("visibilitychange", () => {
  if (keeper?.isConnected && !document.hidden) holdLock(keeper);
});
