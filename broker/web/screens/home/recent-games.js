// The games that can be replayed from the home screen.

import { recentGames } from "../../replay/recent.js";
import { gameNamed } from "../../session/installed.js";
import { words } from "../../text/language.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { shortList } from "./short-list.js";

/** @import { App } from "../../app.js" */
/** @import { RecentGame } from "../../replay/recent.js" */

/** @param {App} app */
export function recentGameList(app) {
  const running = app.directory.seats(app.client).filter(({ state }) => !state.result);
  const games = recentGames(app.client).filter(
    ({ sessionId }) => !running.some(({ state }) => state.sessionId === sessionId),
  );
  return shortList(
    "recent",
    words.replay.recent,
    games.map((game) => row(app, game)),
  );
}

/**
 * @param {App} app
 * @param {RecentGame} recent
 */
function row(app, { sessionId, game, seat, playedAt, others, outcome }) {
  const when = new Date(playedAt).toLocaleString(words.tag, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  const title = [gameNamed(game).title(), words.replay.outcomes[outcome]].filter(Boolean).join(" · ");
  return button(
    [
      h(
        "span.who",
        {},
        h("b", {}, title),
        h("small", {}, [when, others.join(", ")].filter(Boolean).join(" · ")),
      ),
      icon("play"),
    ],
    () => app.seat.phase === "home" && app.openReplay(sessionId, seat),
    { key: sessionId + seat.userId },
    "button.button.wide.recent",
  );
}
