// Colyseus doing our job: each player gets the state that ours would, and only once the move is synced
// to SQLite. The moves of one turn of the event loop share a commit.
import { DatabaseSync } from "node:sqlite";
import { SEATS, newTable, rules } from "./coins.js";

const GAME_MS = 600_000;
const localTime = (at) => new Date(at).toISOString().slice(0, 19);

function openStore(path) {
  const database = new DatabaseSync(path);
  database.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE sessions (id TEXT PRIMARY KEY, version INTEGER NOT NULL, document TEXT NOT NULL);`);
  const write = database.prepare(
    "INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version, document = excluded.document",
  );
  let waiting = [];

  function commit() {
    const batch = waiting;
    waiting = [];
    database.exec("BEGIN IMMEDIATE");
    for (const { row } of batch) write.run(...row);
    database.exec("COMMIT");
    for (const { onSynced } of batch) onSynced();
  }

  return (row, onSynced) => waiting.push({ row, onSynced }) === 1 && setImmediate(commit);
}

function newSession() {
  const table = newTable();
  const players = table.players.map((who) => ({ ...who, profileImageUrl: null }));
  const members = players.map((who) => ({ ...who, connected: true, bot: false }));
  const endsAt = Date.now() + GAME_MS;
  return { ...table, players, members, version: 1, createdAt: localTime(Date.now()), endsAt, endTime: localTime(endsAt) };
}

/** All of a GameStateDto but its last two flags, which differ from seat to seat. */
function sharedState(session) {
  return JSON.stringify({
    sessionId: session.sessionId,
    entryCode: "004207",
    presidentId: session.players[0].userId,
    createdAt: session.createdAt,
    status: "onGoing",
    gameState: "GAME_PLAYING",
    players: session.players,
    currentPlayerIndex: session.current,
    currentPlayer: session.players[session.current],
    isClockWise: true,
    firstCoinState: session.first || null,
    secondCoinState: session.second || null,
    gameEndTime: session.endTime,
    game: "lee-soon-sin",
    version: session.version,
    members: session.members,
    remainingMs: session.endsAt - Date.now(),
    board: { forfeit: null, timeExpired: false, losses: {}, serverCoins: false, turnRemainingMs: null },
    result: null,
    roomOptions: { handover: false, lateJoin: false, listed: false, graceSeconds: null, dropDelaySeconds: 0 },
  }).slice(0, -1);
}

export async function serve(port) {
  const { Room, Server, WebSocketTransport } = await import("colyseus");
  const save = openStore(process.env.STORE);

  class CoinRoom extends Room {
    onCreate() {
      this.session = newSession();
      for (const verb of Object.keys(rules)) {
        this.onMessage(verb, (sender, body) => this.move(sender, verb, body));
      }
    }

    move(sender, verb, body) {
      const { session } = this;
      if (this.clients.indexOf(sender) !== session.current) return;
      rules[verb](session, body);
      session.version += 1;
      const [shared, current] = [sharedState(session), session.current];
      save([session.sessionId, session.version, JSON.stringify(session)], () => {
        this.clients.forEach((client, seat) => {
          client.send("state", `${shared},"isMyTurn":${seat === current},"isPresident":${seat === 0}}`);
        });
      });
    }
  }

  const colyseus = new Server({ greet: false, transport: new WebSocketTransport() });
  colyseus.define("table", CoinRoom);
  await colyseus.listen(port, "127.0.0.1");
}

export async function seatFour(address, _variant, onState) {
  const { Client } = await import("@colyseus/sdk");
  const lobby = new Client(address);
  const rooms = [];
  for (const seat of SEATS) {
    const room = await (seat ? lobby.joinById(rooms[0].roomId) : lobby.create("table"));
    room.onMessage("state", (json) => {
      const state = JSON.parse(json);
      const [first, second] = [state.firstCoinState ?? "", state.secondCoinState ?? ""];
      onState(seat, { current: state.currentPlayerIndex, first, second });
    });
    rooms.push(room);
  }
  return (seat, verb, body) => rooms[seat].send(verb, body);
}
