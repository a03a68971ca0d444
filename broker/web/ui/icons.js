// Line drawings on a 24-unit grid.

import { h } from "./dom.js";

const PATHS = {
  arrow: "M12 19V5M6 11l6-6 6 6",
  bot: "M5 9h14v10H5zM12 9V5M11 4.5h2M9.5 13v2M14.5 13v2M2 13v2M22 13v2",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2",
  close: "M6 6l12 12M18 6 6 18",
  flag: "M7 21V4M7 4l12 4.5L7 13z",
  frames: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  fullScreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  invite: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2v2h-2zM20 14v1M14 20h1M19 19h1v1h-1z",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  mine: "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12M12 2v20M2 12h20M5.5 5.5l13 13M18.5 5.5l-13 13",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  next: "M6 6l9 6-9 6zM18 6v12",
  pause: "M9 5v14M15 5v14",
  play: "M8 5l11 7-11 7z",
  previous: "M18 6l-9 6 9 6zM6 6v12",
};

/** @param {keyof typeof PATHS} name */
export const icon = (name) =>
  h(`svg.icon.icon-${name}`, { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
