// The replay's screen: the game's own drawing, over the controls of a player.

import { header } from "../screens/header.js";
import { resultSummary } from "../screens/result.js";
import { roster } from "../screens/room/roster.js";
import { lookUp } from "../text/explain.js";
import { words } from "../text/language.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { App } from "../app.js" */
/** @import { TurtleshipError } from "../turtleship.js" */
/** @import { Replay, ReplayRoom } from "./replay.js" */

/**
 * @param {App} app
 * @param {Replay} replay
 */
export function replayScreen(app, replay) {
  const { room, error } = replay;
  const headline = room?.hasBoard && !room.state.result && room.screen.headline(room.state);
  const isCalledBack = app.visit?.room.me && app.visit.room.state.rematch;
  return [
    header(app, {
      title: h("h1.title", {}, room?.game.title(), h("small.tag", {}, words.replay.title)),
      headline: h("p.headline", { role: "status" }, h("span", {}, headline)),
      warning: isCalledBack && h("p", {}, words.replay.nextGameOpen),
      buttons: iconButton("close", words.replay.close, () => app.closeReplay()),
    }),
    room
      ? game(replay, room)
      : h(
          "main.arriving",
          {},
          h("p", { role: error && "alert" }, error ? explain(error) : words.replay.loading),
          button(error ? words.close : words.cancel, () => app.closeReplay()),
        ),
  ];
}

/**
 * @param {Replay} replay
 * @param {KeyboardEvent} event
 */
export function replayKeyPressed(replay, { key }) {
  if (key === "ArrowLeft") replay.seek(replay.position - 1);
  if (key === "ArrowRight") replay.seek(replay.position + 1);
}

/** @param {TurtleshipError} error */
const explain = ({ code, reason }) =>
  lookUp(words.replay.refusals, reason ?? code) ?? lookUp(words.refusals, code) ?? words.replay.failed;

/**
 * @param {Replay} replay
 * @param {ReplayRoom} room
 */
function game(replay, room) {
  const { state } = room;
  return h(
    "main.room.replay",
    { "data-phase": state.gameState, "data-game": state.game, mounted: () => scrollTo(0, 0) },
    h("div.stage", { key: room.key }, room.hasBoard && room.screen.draw(state)),
    h(
      "div.side",
      {},
      state.result && h("section.card.result", {}, resultSummary(room)),
      !room.isSolo && h("section.card", { "aria-label": words.room.players }, roster(room)),
    ),
    controls(replay),
  );
}

/** @param {Replay} replay */
function controls(replay) {
  const { position, steps, isPlaying } = replay;
  const place = words.replay.place(position + 1, steps.length);
  /** @type {(name: "previous" | "next", by: number) => import("../ui/dom.js").Child} */
  const stepButton = (name, by) =>
    iconButton(name, words.replay[name], () => replay.seek(position + by), {
      "aria-disabled": !steps[position + by],
      "data-repeat": true,
    });
  return h(
    "div.bottom-bar.transport",
    { role: "group", "aria-label": words.replay.title },
    stepButton("previous", -1),
    button(
      icon(isPlaying ? "pause" : "play"),
      () => (isPlaying ? replay.pause() : replay.play()),
      { "aria-label": isPlaying ? words.replay.pause : words.replay.play, "data-next": true },
      "button.button.primary",
    ),
    stepButton("next", 1),
    h("input", {
      type: "range",
      max: steps.length - 1,
      value: position,
      "aria-label": words.replay.position,
      "aria-valuetext": place,
      onpointerdown: () => replay.pause(),
      oninput: ({ target }) => replay.seek(/** @type {HTMLInputElement} */ (target).valueAsNumber),
    }),
    h("small", { "aria-hidden": true }, `${position + 1}/${steps.length}`),
  );
}
