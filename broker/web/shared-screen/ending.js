// The end of a game: its last board, who won or paid, and the standings.

import { playerItem } from "../games/players.js";
import { standings } from "../games/standings.js";
import { explanationOf, outcomeOf } from "../screens/result.js";
import { h } from "../ui/dom.js";

/** @import { ShownRoom } from "../screens/game.js" */

const CONFETTI = 48;
// Multiples of an irrational number scatter evenly, and are the same in every drawing.
const SCATTER = { "--across": Math.SQRT2, "--wait": Math.PI, "--hue": Math.E };

/** @param {ShownRoom} room */
export function ending(room) {
  const { title, userIds, kind } = outcomeOf(room);
  const people = userIds.map((userId) => playerItem(room, userId));
  return [
    room.hasBoard && h("div.last-board", {}, room.screen.drawShared(room.state)),
    h(
      "section.outcome",
      { role: "alert", "data-kind": kind },
      h("ul", { style: { "--columns": Math.ceil(Math.sqrt(people.length)) } }, people),
      h("h2", {}, title),
      h("p", {}, explanationOf(room)),
    ),
    standings(room),
    kind === "winners" && confetti(),
  ];
}

function confetti() {
  const pieces = Array.from({ length: CONFETTI }, (_, index) => {
    const shares = Object.entries(SCATTER).map(([name, step]) => [name, (index * step) % 1]);
    return h("i", { style: Object.fromEntries(shares) });
  });
  return h("div.confetti", {}, pieces);
}
