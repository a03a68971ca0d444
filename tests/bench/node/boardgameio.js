// boardgame.io on its in-memory store, with undo off to spare it the copies.
import { createRequire } from "node:module";
import { SEATS, newTable, rules } from "./coins.js";

const load = (part) => createRequire(import.meta.url)(`boardgame.io/${part}`);

// Played on the server alone, so that every state a client reports has crossed the wire.
const onServer = (move) => ({ move, client: false });

const game = {
  name: "table",
  disableUndo: true,
  setup: newTable,
  moves: {
    coin: onServer(({ G }, body) => rules.coin(G, body)),
    nextTurn: onServer(({ G, events }) => {
      rules.nextTurn(G);
      events.endTurn();
    }),
  },
};

export async function serve(port) {
  const server = load("server").Server({ games: [game], origins: [] });
  await server.run({ port: { host: "127.0.0.1", port } });
}

export async function seatFour(server, _variant, onState) {
  const { Client, LobbyClient } = load("client");
  const lobby = new LobbyClient({ server });
  const { matchID } = await lobby.createMatch(game.name, { numPlayers: SEATS.length });

  async function sit(seat) {
    const playerID = String(seat);
    const ticket = await lobby.joinMatch(game.name, matchID, { playerID, playerName: `Player ${seat}` });
    const multiplayer = load("multiplayer").SocketIO({
      server,
      socketOpts: { forceNew: true, reconnection: false, transports: ["websocket"] },
    });
    const client = Client({ game, matchID, playerID, multiplayer, credentials: ticket.playerCredentials, debug: false });
    let stateId = 0; // subscribers also hear of things other than a new state, such as who is connected
    await new Promise((synced) => {
      client.subscribe((state) => {
        if (!state) return;
        synced();
        if (state._stateID === stateId) return;
        stateId = state._stateID;
        onState(seat, state.G);
      });
      client.start();
    });
    return client;
  }

  const clients = [];
  for (const seat of SEATS) clients.push(await sit(seat));
  return (seat, verb, body) => clients[seat].moves[verb](body);
}
