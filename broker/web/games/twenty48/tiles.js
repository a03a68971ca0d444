// The broker sends only numbers. To slide them, work out which move led from the last board to this one.

/** @import { Direction } from "../../ui/gestures.js" */

/**
 * @typedef {object} Tile
 * @property {number} id with the value, names the tile; a merger has the id of its younger half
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
 */
export function followMove(tiles, values) {
  if (shows(tiles, values)) return tiles;
  const moved = DIRECTIONS.map((direction) => afterMove(tiles, direction, values)).find(Boolean);
  return moved ?? values.flatMap((value, cell) => (value ? [newTile(cell, value, "placed")] : []));
}

/**
 * The tiles after this move and its new tile, or undefined if that cannot have given these values.
 * @param {Tile[]} tiles
 * @param {Direction} direction
 * @param {number[]} values
 */
export function afterMove(tiles, direction, values) {
  const slid = slide(tiles, direction);
  const [cell, ...others] = differences(slid, values);
  if (slid === tiles || cell === undefined || others.length > 0 || tileAt(slid, cell)) return undefined;
  return [...slid, newTile(cell, values[cell], "spawned")];
}

/** @type {(tiles: Tile[], values: number[]) => boolean} */
export const shows = (tiles, values) => differences(tiles, values).length === 0;

/** @param {Tile[]} slid */
export const pointsFor = (slid) =>
  slid.reduce((sum, tile) => sum + (tile.kind === "absorbed" ? tile.value : 0), 0);

/** @type {(tiles: Tile[], cell: number) => Tile | undefined} */
const tileAt = (tiles, cell) => tiles.find((tile) => tile.cell === cell && tile.kind !== "absorbed");

/** @type {(tiles: Tile[], values: number[]) => number[]} */
const differences = (tiles, values) =>
  Array.from(values.keys()).filter((cell) => (tileAt(tiles, cell)?.value ?? 0) !== values[cell]);

/**
 * @param {Tile[]} tiles
 * @param {Direction} direction
 * @returns {Tile[]} the same array if nothing moves. Otherwise oldest first, so that no tile changes its
 *   place in the document, which would cut its slide short.
 */
export function slide(tiles, direction) {
  /** @type {Tile[]} */
  const slid = [];
  for (let line = 0; line < SIZE; line++) {
    const cells = Array.from({ length: SIZE }, (_, depth) => CELL_AT[direction](line, depth));
    const waiting = cells.flatMap((cell) => tileAt(tiles, cell) ?? []);
    for (const cell of cells) {
      const tile = waiting.shift();
      if (!tile) break;
      if (waiting[0]?.value === tile.value) {
        const halves = [tile, ...waiting.splice(0, 1)];
        for (const half of halves) slid.push({ ...half, cell, kind: "absorbed" });
        slid.push({
          id: Math.max(...halves.map(({ id }) => id)),
          cell,
          value: 2 * tile.value,
          kind: "merged",
        });
      } else {
        slid.push({ ...tile, cell });
      }
    }
  }
  const hasMoved = slid.some(({ id, cell }) => tileAt(tiles, cell)?.id !== id);
  return hasMoved ? slid.sort((a, b) => a.id - b.id || a.value - b.value) : tiles;
}
