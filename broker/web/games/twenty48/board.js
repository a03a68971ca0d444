// One player's board: sliding tiles for the eye, and a table for screen readers.

import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";
import { SIZE } from "./tiles.js";

/** @import { Props } from "../../ui/dom.js" */
/** @import { Tile } from "./tiles.js" */

/**
 * @param {string} name its player's
 * @param {number[][]} rows
 * @param {Tile[]} tiles
 * @param {Props} props
 */
export const tileBoard = (name, rows, tiles, props = {}) =>
  h(
    "div.tile-board",
    { role: "group", "aria-label": phrases().twenty48.boardOf(name), ...props },
    h(
      "div.slots",
      { "aria-hidden": true },
      rows.flat().map(() => h("i")),
      tiles.map(tile),
    ),
    h(
      "table.spoken",
      {},
      rows.map((row) =>
        h(
          "tr",
          {},
          row.map((value) => h("td", {}, String(value || phrases().twenty48.empty))),
        ),
      ),
    ),
  );

/** @param {Tile} tile */
const tile = ({ id, cell, value, kind }) =>
  h(
    "b.tile",
    {
      key: `${id} ${value}`,
      "data-value": value,
      "data-kind": kind,
      style: { "--x": cell % SIZE, "--y": Math.floor(cell / SIZE), "--digits": String(value).length },
    },
    String(value),
  );
