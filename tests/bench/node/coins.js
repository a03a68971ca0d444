// The coin game as the peers host it, cut down to the moves that the benchmark makes.
import { randomUUID } from "node:crypto";

export const SEATS = [0, 1, 2, 3];
export const UNTOSSED = "";

export function newTable() {
  const players = SEATS.map((seat) => ({ userId: `user-${seat}`, name: `Player ${seat}` }));
  return { sessionId: randomUUID(), players, current: 0, first: UNTOSSED, second: UNTOSSED };
}

export const rules = {
  coin(table, { coinType, state }) {
    const wellFormed = (coinType === "first" || coinType === "second") && (state === "head" || state === "tail");
    if (wellFormed && table[coinType] === UNTOSSED) table[coinType] = state;
  },
  nextTurn(table) {
    if (table.first === UNTOSSED || table.second === UNTOSSED) return;
    table.first = UNTOSSED;
    table.second = UNTOSSED;
    table.current = (table.current + 1) % SEATS.length;
  },
};
