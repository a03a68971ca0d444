// Players in order of a count, with a bar for each.

import { avatar } from "../ui/avatar.js";
import { h } from "../ui/dom.js";

/** @import { Room } from "../screens/game.js" */

/** @typedef {{userId: string, count: number, label: string, place?: number, note?: string | false}} Row */

/**
 * @param {Room} room
 * @param {string} title
 * @param {Row[]} rows first place first
 */
export function ranking(room, title, rows) {
  const most = Math.max(1, ...rows.map(({ count }) => count));
  /** @param {Row} row */
  const item = ({ userId, count, label, place, note }) =>
    h(
      "li",
      { style: { "--share": count / most } },
      h("span", {}, place !== undefined && String(place), avatar(room.playerOf(userId), room.state)),
      h("span", {}, h("bdi", {}, room.nameOf(userId)), note && h("small", {}, ` · ${note}`)),
      h("b", {}, label),
    );
  return h(
    "section.card.ranking",
    { "aria-label": title, style: { "--rows": rows.length } },
    h("h2", {}, title),
    h("ol", {}, rows.map(item)),
  );
}
