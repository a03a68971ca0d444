// Lends a JavaScript STOMP client to the Python tests: `node bridge.mjs CLIENT URL`.
// Reads ["subscribe", destination] and ["send", destination, body], a line each, until input ends.
// Writes [destination, body] for each message.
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
    subscribe: (destination, onMessage) => client.subscribe(destination, onMessage),
    send: (destination, body) => client.publish({ destination, body }),
    close: () => client.deactivate(),
  };
}

async function classic(client, send) {
  await new Promise((connected) => client.connect({}, connected, fail));
  return {
    subscribe: (destination, onMessage) => client.subscribe(destination, onMessage),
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
for await (const line of createInterface({ input: process.stdin })) {
  const [verb, destination, body] = JSON.parse(line);
  if (verb === "send") client.send(destination, body);
  else client.subscribe(destination, (message) => console.log(JSON.stringify([destination, message.body])));
}
await client.close();
