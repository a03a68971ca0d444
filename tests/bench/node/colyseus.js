// Colyseus, sending either its binary patches or the whole state, after every command.
import { SEATS, newTable, rules } from "./coins.js";

export async function serve(port, variant) {
  const { Room, Server, WebSocketTransport } = await import("colyseus");
  const patches = variant === "patches";
  const Synced = await syncedTableType();

  class CoinRoom extends Room {
    onCreate() {
      this.table = patches ? (this.state = Synced.from(newTable())) : newTable();
      for (const verb of Object.keys(rules)) {
        this.onMessage(verb, (sender, body) => this.move(sender, verb, body));
      }
    }

    move(sender, verb, body) {
      if (this.clients.indexOf(sender) !== this.table.current) return;
      rules[verb](this.table, body);
      if (patches) this.broadcastPatch();
      else this.broadcast("table", JSON.stringify(this.table));
    }
  }

  const colyseus = new Server({ greet: false, transport: new WebSocketTransport() });
  colyseus.define("table", CoinRoom);
  await colyseus.listen(port, "127.0.0.1");
}

async function syncedTableType() {
  const { schema, t } = await import("@colyseus/schema");
  const Player = schema({ userId: t.string(), name: t.string() }, "Player");
  const coins = { first: t.string(), second: t.string() };
  const Table = schema({ sessionId: t.string(), players: t.array(Player), current: t.uint8(), ...coins }, "Table");
  return { from: (table) => new Table({ ...table, players: table.players.map((who) => new Player(who)) }) };
}

export async function seatFour(address, variant, onState) {
  const { Client } = await import("@colyseus/sdk");
  const lobby = new Client(address);
  const rooms = [];
  for (const seat of SEATS) {
    const room = await (seat ? lobby.joinById(rooms[0].roomId) : lobby.create("table"));
    if (variant === "patches") room.onStateChange((table) => onState(seat, table));
    else room.onMessage("table", (json) => onState(seat, JSON.parse(json)));
    rooms.push(room);
  }
  return (seat, verb, body) => rooms[seat].send(verb, body);
}
