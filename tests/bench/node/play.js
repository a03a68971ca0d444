// node play.js PEER[:VARIANT] PORT GAMES
//
// Plays coin games on a peer and checks every state. Obeys `start`, `count` and `settle` on its input,
// and answers each with the number of commands that all four players have seen, or with what went wrong.
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { SEATS, newTable, rules } from "./coins.js";

const TURN = [
  ["coin", { coinType: "first", state: "head" }],
  ["coin", { coinType: "second", state: "tail" }],
  ["nextTurn", {}],
];
const PATIENCE_MS = 15_000;

const [peer, variant] = process.argv[2].split(":");
const [port, gameCount] = process.argv.slice(3).map(Number);
const { seatFour } = await import(`./${peer}.js`);
const games = [];
let begun = false;
let running = true;

function fail(reason) {
  console.log(reason);
  process.exit(1);
}

class Game {
  expected = newTable();
  awaited = new Set();
  done = 0;

  async sitDown() {
    this.send = await seatFour(`http://127.0.0.1:${port}`, variant, (seat, table) => this.receive(seat, table));
    return this;
  }

  play() {
    const mover = this.expected.current;
    const [verb, body] = TURN[this.done % TURN.length];
    rules[verb](this.expected, body);
    this.awaited = new Set(SEATS);
    this.send(mover, verb, body);
  }

  receive(seat, table) {
    if (!begun) return;
    const right = ["current", "first", "second"].every((field) => table[field] === this.expected[field]);
    if (!this.awaited.delete(seat) || !right) fail(`wrong message: ${JSON.stringify(table)}`);
    if (this.awaited.size) return;
    this.done += 1;
    if (running) this.play();
  }
}

const orders = {
  async start() {
    while (games.length < gameCount) {
      const batch = Array.from({ length: Math.min(10, gameCount - games.length) }, () => new Game().sitDown());
      games.push(...(await Promise.all(batch)));
    }
    await pause(500); // for the states that joining brings
    begun = true;
    games.forEach((game) => game.play());
  },
  count() {},
  async settle() {
    running = false;
    const giveUpAt = Date.now() + PATIENCE_MS;
    while (games.some((game) => game.awaited.size)) {
      if (Date.now() > giveUpAt) fail("lost messages: some states never arrived");
      await pause(20);
    }
  },
};

for await (const order of createInterface(process.stdin)) {
  await orders[order]();
  console.log(String(games.reduce((total, game) => total + game.done, 0)));
}
process.exit();
