// Lends a JavaScript STOMP client to the Python tests: `node bridge.mjs CLIENT URL`.
// Reads an order on each line, such as ["send", destination, body], until input ends.
// Writes [headers, body] for each message.
import { createInterface } from "node:readline";
import WebSocket from "ws";

const [name, url] = process.argv.slice(2);

function fail(cause) {
  console.error(cause);
  process.exit(1);
}

async function modern(webSocketFactory, options = {}) {
  const { Client } = await import("@stomp/stompjs");
  const client = new Client({ webSocketFactory, reconnectDelay: 0, onStompError: fail, ...options });
  await new Promise((connected) => {
    client.onConnect = connected;
    client.activate();
  });
  return {
    subscribe: (...all) => client.subscribe(...all),
    send: (destination, body) => client.publish({ destination, body }),
    close: () => client.deactivate(),
  };
}

async function classic(client, send) {
  await new Promise((connected) => client.connect({}, connected, fail));
  return {
    subscribe: (...all) => client.subscribe(...all),
    send,
    close: () => new Promise((closed) => client.disconnect(closed)),
  };
}

const clients = {
  "@stomp/stompjs": () =>
    modern(() => new WebSocket(url, ["v12.stomp", "v11.stomp", "v10.stomp"]), { splitLargeFrames: true }),

  async "sockjs-client"() {
    const { default: SockJS } = await import("sockjs-client");
    return modern(() => new SockJS(url.replace(/^ws/, "http")));
  },

  async stompjs() {
    const { default: Stomp } = await import("stompjs");
    const client = Stomp.over(new WebSocket(url, ["v10.stomp", "v11.stomp"]));
    return classic(client, (destination, body) => client.send(destination, {}, body));
  },

  async "webstomp-client"() {
    const { default: webstomp } = await import("webstomp-client");
    globalThis.WebSocket = WebSocket;
    const client = webstomp.client(url, { debug: false });
    return classic(client, (destination, body) => client.send(destination, body));
  },
};

const client = await clients[name]();
const received = new Map();

function keep(message) {
  received.set(message.headers["message-id"], message);
  console.log(JSON.stringify([message.headers, message.body]));
}

const orders = {
  subscribe: (destination, headers = {}) => client.subscribe(destination, keep, headers),
  send: client.send,
  ack: (id) => received.get(id).ack(),
  nack: (id) => received.get(id).nack(),
};
for await (const line of createInterface({ input: process.stdin })) {
  const [verb, ...rest] = JSON.parse(line);
  orders[verb](...rest);
}
await client.close();
