// stomp-broker-js with its defaults.
import { createServer } from "node:http";
import StompServer from "stomp-broker-js";

export function serve(port) {
  const server = createServer();
  new StompServer({ server, path: "/ws" }).on("error", console.error);
  server.listen(port, "127.0.0.1");
}
