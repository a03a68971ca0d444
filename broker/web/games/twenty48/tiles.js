// The broker sends only numbers. To slide them, work out which move led from the last board to this one.

/** @import { Direction } from "../../ui/gestures.js" */

/**
 * @typedef {object} Tile
 * @property {number} id lasts for as long as the tile keeps its value
 * @property {number} cell 0 to 15, row by row
 * @property {number} value
 * @property {"placed" | "spawned" | "merged" | "absorbed"} kind an absorbed tile slides under its merger
 */

export const SIZE = 4;

/** @type {Record<Direction, (line: number, depth: number) => number>} a line's cells, from the side pushed to */
const CELL_AT = {
  left: (line, depth) => line * SIZE + depth,
  up: (line, depth) => depth * SIZE + line,
  down: (line, depth) => (SIZE - 1 - depth) * SIZE + line,
  right: (line, depth) => line * SIZE + SIZE - 1 - depth,
};

export const DIRECTIONS = /** @type {Direction[]} */ (Object.keys(CELL_AT));

let lastId = 0;

/** @type {(cell: number, value: number, kind: Tile["kind"]) => Tile} */
const newTile = (cell, value, kind) => ({ id: ++lastId, cell, value, kind });

/**
 * @param {Tile[]} tiles as last drawn
 * @param {number[]} values the new board, row by row
 * @param {Direction} likely tried first, since two moves can give the same board
 * @returns {Tile[]} oldest first, so that none changes its place in the document
 */
export function followMove(tiles, values, likely) {
  if (differences(tiles, values).length === 0) return tiles;
  for (const direction of [likely, ...DIRECTIONS]) {
    const slid = slide(tiles, direction);
    const [cell, ...others] = differences(slid, values);
    if (cell !== undefined && others.length === 0 && !tileAt(slid, cell)) {
      return [...slid, newTile(cell, values[cell], "spawned")].sort((a, b) => a.id - b.id);
    }
  }
  return values.flatMap((value, cell) => (value ? [newTile(cell, value, "placed")] : []));
}

/** @type {(tiles: Tile[], cell: number) => Tile | undefined} */
const tileAt = (tiles, cell) => tiles.find((tile) => tile.cell === cell && tile.kind !== "absorbed");

/** @type {(tiles: Tile[], values: number[]) => number[]} */
const differences = (tiles, values) =>
  Array.from(values.keys()).filter((cell) => (tileAt(tiles, cell)?.value ?? 0) !== values[cell]);

/**
 * @param {Tile[]} tiles
 * @param {Direction} direction
 */
function slide(tiles, direction) {
  /** @type {Tile[]} */
  const slid = [];
  for (let line = 0; line < SIZE; line++) {
    const cells = Array.from({ length: SIZE }, (_, depth) => CELL_AT[direction](line, depth));
    const waiting = cells.flatMap((cell) => tileAt(tiles, cell) ?? []);
    for (const cell of cells) {
      const tile = waiting.shift();
      if (!tile) break;
      if (waiting[0]?.value === tile.value) {
        for (const half of [tile, ...waiting.splice(0, 1)]) slid.push({ ...half, cell, kind: "absorbed" });
        slid.push(newTile(cell, 2 * tile.value, "merged"));
      } else {
        slid.push({ ...tile, cell });
      }
    }
  }
  return slid;
}
