// The page's seat machine under random taps, delays, cuts and reloads, against a real broker.
// Run as `node seat_machine.mjs URL FIRST_SEED LAST_SEED` by test_seat_machine.py, beside a copy of the page.

import assert from "node:assert/strict";
import RealSocket from "ws";

const [url, firstSeed, lastSeed] = process.argv.slice(2);
const TAPS = 14;
const DEADLINES_MS = [5000, 10_000];
const PATIENCE_MS = 30_000;

// Back-offs and rechecks run fast. The client's deadlines for an answer stay as they are.
const realTimeout = setTimeout;
globalThis.setTimeout = (run, ms = 0) => realTimeout(run, DEADLINES_MS.includes(ms) ? ms : ms / 40);
const sleep = (ms) => new Promise((resolve) => realTimeout(resolve, ms));

class Storage extends Map {
  getItem = (key) => this.get(key) ?? null;
  setItem = this.set;
  removeItem = this.delete;
}
globalThis.window = { localStorage: new Storage(), sessionStorage: new Storage() };
globalThis.location = new URL(url);

const { Client, connect } = await import("./web/turtleship.js");
const { joining, nextGame } = await import("./web/seat/entrances.js");
const { clientId, newSeat } = await import("./web/seat/identity.js");
const { SeatMachine } = await import("./web/seat/machine.js");
const { discardTicket, savedTickets, tabTicket } = await import("./web/seat/tickets.js");

const USER_ID = newSeat("Mina", null).userId;

function seeded(seed) {
  let state = seed * 2654435761;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Delays each frame, in order. What is on its way when a connection ends still reaches the broker, late. */
class Network {
  sockets = new Set();
  /** Every session that the broker has named, even in an answer that was lost. */
  sessionIds = new Set();
  onTheWay = 0;
  isBad = true;
  /** Some late frames are held until the player has settled down. */
  #held = new Promise((resolve) => {
    this.releaseHeld = resolve;
  });

  constructor(random) {
    const network = this;
    const delay = () => (network.isBad ? sleep(random(4) ? random(6) : random(50)) : null);
    this.WebSocket = class {
      readyState = 0;
      #real;
      #up = Promise.resolve();
      #down = Promise.resolve();

      constructor(address, protocol) {
        network.sockets.add(this);
        this.#real = new RealSocket(address, protocol);
        this.#real.on("error", () => {});
        this.#real.on("open", () => this.#receive(() => this.#opened()));
        this.#real.on("close", (code) => this.#receive(() => this.cut(code)));
        this.#real.on("message", (bytes) => {
          const data = String(bytes);
          for (const [, id] of data.matchAll(/"sessionId":"(.+?)"/g)) network.sessionIds.add(id);
          this.#receive(() => this.onmessage?.({ data }));
        });
      }

      send(frame) {
        this.#transmit(() => this.#real.send(frame));
      }

      close() {
        if (!network.sockets.delete(this)) return;
        this.readyState = 3;
        this.#transmit(async () => {
          if (this.#real.readyState === RealSocket.CLOSED) return;
          // The receipt follows whatever the late frames did.
          if (this.#real.readyState === RealSocket.OPEN) this.#real.send("DISCONNECT\nreceipt:end\n\n\0");
          else this.#real.terminate();
          await new Promise((resolve) => this.#real.once("close", resolve));
        });
      }

      cut(code = 1006) {
        this.close();
        this.onclose?.({ code });
      }

      #opened() {
        this.readyState = 1;
        this.onopen?.();
      }

      #transmit(act) {
        network.onTheWay++;
        this.#up = this.#up.then(async () => {
          await delay();
          if (this.readyState === 3 && network.isBad) await (random(3) ? sleep(random(40)) : network.#held);
          await act();
          network.onTheWay--;
        });
      }

      #receive(act) {
        this.#down = this.#down.then(delay).then(() => this.readyState === 3 || act());
      }
    };
  }

  cut() {
    for (const socket of [...this.sockets]) socket.cut();
  }
}

/** The taps that the page offers, on a machine that a reload replaces. */
class Page {
  constructor(network) {
    this.network = network;
    this.reload();
  }

  reload() {
    this.close();
    const { WebSocket } = this.network;
    this.machine = new SeatMachine(() => new Client(url, { WebSocket, clientId: clientId() }), {
      ready: Promise.resolve(),
      arrived: (session) => {
        const { state } = session;
        assert.equal(session.userId ?? USER_ID, USER_ID, "the page has changed its user id");
        const isOwnOpponent = state.game === "minesweeper" && state.members.length > 1;
        assert.ok(!isOwnOpponent, "a duel against one's own ghost");
      },
      turnedAway() {},
      delayed: (error) => assert.fail(error),
    });
    const ticket = tabTicket.read();
    if (ticket) this.machine.enter(ticket, false);
    else this.machine.goHome();
  }

  close() {
    this.machine?.client.close();
  }

  get keptTickets() {
    return savedTickets(this.machine.client).filter(({ leaving }) => !leaving);
  }

  join(entryCode) {
    const own = this.keptTickets.find((ticket) => ticket.entryCode === entryCode);
    this.machine.enter(own ?? { ...joining(entryCode), seat: newSeat("Mina", null) });
  }

  quickMatch() {
    const entry = { verb: "quick-match", fields: { game: "minesweeper" } };
    this.machine.enter({ entry, seat: newSeat("Mina", null) });
  }

  playAgain() {
    const { session, ticket } = this.machine;
    if (session?.state.result && session.resumeToken) this.machine.enter(nextGame(ticket));
  }
}

async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function play(seed, log) {
  const random = seeded(seed);
  const network = new Network(seeded(seed + 1_000_000));
  const friend = await connect(url, { WebSocket: RealSocket });
  const roomOptions = { keepSeconds: 600, dropDelaySeconds: 10 };
  let host = await friend.create("Host", { roomOptions });
  const { entryCode } = host.state;
  const page = new Page(network);
  const taps = {
    join: () => page.join(entryCode),
    quickMatch: () => page.quickMatch(),
    playAgain: () => page.playAgain(),
    back: () => page.machine.goHome(),
    leave: () => page.machine.leave(),
    reload: () => page.reload(),
    cut: () => network.cut(),
    async cancelOnItsWay() {
      const [verb, ask] = random(2) ? ["join-session", taps.join] : ["quick-match", taps.quickMatch];
      ask();
      await new Promise((resolve) => {
        page.machine.client.on("frame", ({ text }) => text.includes(verb) && resolve());
        sleep(150).then(resolve); // it had a seat, and asked for none
      });
      page.machine.goHome();
    },
    async nextGame() {
      await host.send("delete");
      host = await host.rematch();
    },
  };
  for (let count = 0; count < TAPS; count++) {
    const name = Object.keys(taps)[random(Object.keys(taps).length)];
    log.push(`${name} (${page.machine.phase})`);
    await taps[name]();
    await sleep(random(3) ? random(15) : random(90));
  }

  // The last tap is Join, with requests still on their way. Then the player does what the page offers.
  page.join(entryCode);
  network.isBad = false;
  const session = await eventually(() => {
    const { phase, session, ticket } = page.machine;
    assert.ok(!ticket?.displaced, "displaced by one's own connection");
    if (phase === "inside" && session.state.result) page.playAgain();
    if (phase === "home" || (phase === "inside" && !session.resumeToken)) page.join(entryCode);
    assert.equal(page.machine.session?.state.sessionId, host.state.sessionId);
    return page.machine.session;
  });

  network.releaseHeld();
  await eventually(() => assert.equal(network.onTheWay, 0));

  // The broker has exactly the seats that the page has tickets for, and ours can be played.
  await eventually(async () => {
    for (const sessionId of network.sessionIds) {
      const watched = await friend.watch({ sessionId });
      watched.close();
      const seats = watched.state.members.filter(({ name }) => name === "Mina");
      const tickets = page.keptTickets.filter((ticket) => ticket.sessionId === sessionId);
      if (!watched.state.result) assert.ok(seats.length <= Math.min(1, tickets.length), "a ghost");
    }
  });
  await session.say("Here I am");
  const { members } = await host.send("get-state");
  assert.deepEqual(members.map(({ name }) => name).sort(), ["Host", "Mina"]);

  page.machine.goHome();
  page.close();
  friend.close();
  for (const ticket of savedTickets(page.machine.client)) discardTicket(ticket);
}

let log = [];
process.on("exit", (code) => code && console.error(log.join(", ")));
for (let seed = Number(firstSeed); seed <= Number(lastSeed); seed++) {
  log = [`seed ${seed}`];
  await play(seed, log);
}
process.exit();
