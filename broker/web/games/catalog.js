// The games that this page can draw. Any other is shown as data.

import { lookUp } from "../text/explain.js";
import { coinStage } from "./coins/stage.js";
import { genericStage } from "./generic.js";
import { minesweeperStage } from "./minesweeper.js";
import { raceStage } from "./twenty48/stage.js";

/** @import { GameState, Member } from "../session/dto.js" */
/** @import { Visit } from "../session/visit.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * One game's part of the room, from its start to its final state.
 * @template [Board=any]
 * @typedef {object} Stage
 * @property {(state: GameState<Board>) => Child} headline what is going on; screen readers announce it
 * @property {(state: GameState<Board>) => Child} draw
 * @property {(state: GameState<Board>) => boolean} isContest the host can leave it, but not call it off
 * @property {(state: GameState<Board>, member: Member) => Child} [standing] beside a name in the roster
 * @property {(event: KeyboardEvent) => void} [keyPressed] anywhere in the room
 */

/** @typedef {{fewest: number, most: number, startsByItself?: boolean, stage: (visit: Visit) => Stage}} Game */

/** @type {Record<string, Game>} */
const GAMES = {
  "lee-soon-sin": { fewest: 2, most: 32, stage: coinStage },
  minesweeper: { fewest: 2, most: 2, startsByItself: true, stage: minesweeperStage },
  2048: { fewest: 1, most: 8, stage: raceStage },
};

/** @type {Game} */
const UNKNOWN = { fewest: 1, most: Number.POSITIVE_INFINITY, stage: genericStage };

/** @type {WeakMap<Visit, Stage>} */
const stages = new WeakMap();

/** @param {string} name */
export const gameNamed = (name) => lookUp(GAMES, name) ?? UNKNOWN;

/** @param {Visit} visit one that has a state */
export function stageOf(visit) {
  const stage = stages.get(visit) ?? gameNamed(visit.state?.game ?? "").stage(visit);
  stages.set(visit, stage);
  return stage;
}
