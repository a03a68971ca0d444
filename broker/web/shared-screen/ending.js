// The end of a game: its last board, who won or paid, and the standings.

import { playerItem } from "../games/players.js";
import { standings } from "../games/standings.js";
import { explanationOf, outcomeOf } from "../screens/result.js";
import { h } from "../ui/dom.js";

/** @import { ShownRoom } from "../screens/game.js" */

const CONFETTI = Array.from({ length: 70 }, () =>
  h("i", { style: { "--across": Math.random(), "--wait": Math.random(), "--hue": Math.random() } }),
);

/** @param {ShownRoom} room */
export function ending(room) {
  const { title, userIds, kind } = outcomeOf(room);
  const people = userIds.map((userId) => playerItem(room, userId));
  return [
    room.hasBoard && h("div.last-board", {}, room.screen.drawShared(room.state)),
    h(
      "section.outcome",
      { role: "alert", "data-kind": kind },
      h("ul", { style: { "--count": people.length } }, people),
      h("h2", { style: { "--length": title.length } }, title),
      h("p", {}, explanationOf(room)),
    ),
    standings(room),
    kind === "winners" && h("div.confetti", {}, CONFETTI),
  ];
}
