// Checks of turtleship.js, run as `node client_checks.mjs NAME URL [TOKEN_OR_SECRET]` by test_javascript_client.py.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import RealSocket from "ws";
import { Client, connect } from "./turtleship.mjs";

const [name, url, token] = process.argv.slice(2);
const clients = [];

/** A client whose connection ends, unanswered, just after it sends a frame that contains `cutAfter`. */
async function player(options = {}) {
  const line = { cutAfter: null, sent: [], sockets: [] };
  class WebSocket extends RealSocket {
    constructor(...args) {
      super(...args);
      line.sockets.push(this);
    }

    send(frame) {
      line.sent.push(frame);
      super.send(frame);
      if (line.cutAfter && frame.includes(line.cutAfter)) {
        line.cutAfter = null;
        this.onmessage = () => this.terminate();
      }
    }
  }
  const client = await connect(url, { WebSocket, ...options });
  clients.push(client);
  return [client, line];
}

const next = (source, type) => new Promise((resolve) => source.on(type, resolve));
const names = (state) => state.members.map((member) => member.name);

function sign(claims) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const signed = `${encode({ alg: "HS256" })}.${encode(claims)}`;
  return `${signed}.${createHmac("sha256", token).update(signed).digest("base64url")}`;
}

const checks = {
  async retries() {
    const [[ann, annLine], [bob, bobLine]] = [await player(), await player()];
    const host = await ann.create("Ann");
    bobLine.cutAfter = "join-session";
    const guest = await bob.join(host.state.entryCode, "Bob");
    annLine.cutAfter = "add-bot";
    const states = await Promise.all([host.send("add-bot"), host.send("add-bot"), host.send("start-game")]);
    assert.deepEqual(names(states[2]), ["Ann", "Bob", "Bot 1", "Bot 2"]);
    assert.deepEqual([annLine.sockets.length, bobLine.sockets.length], [2, 2]);

    await guest.until((state) => state.gameState === "ORDER_REGISTER");
    bobLine.cutAfter = "/leave";
    await guest.leave();
    assert.deepEqual(names(await host.send("get-state")), ["Ann", "Bot 1", "Bot 2"]);
    await assert.rejects(guest.send("get-state"), { code: "closed" });
  },

  async lateResume() {
    const [ann, line] = await player();
    const host = await ann.create("Ann");
    line.sockets[0].terminate();
    const { version } = await host.send("add-bot");

    const late = new RealSocket(line.sockets[0].url);
    await next(late, "open");
    const resume = line.sent.find((frame) => frame.includes("resume-session"));
    late.send(line.sent[0] + resume);
    await next(late, "close"); // with no subscription, its refusal is an ERROR
    assert.equal((await host.send("add-bot")).version, version + 1);
  },

  async order() {
    const [ann, line] = await player();
    const host = await ann.create("Ann", { game: "2048" });
    // The first is refused unheard. Were it repeated after the second, it would be accepted.
    line.cutAfter = "/move";
    const early = host.send("move", { direction: "left" });
    const started = host.send("start-game");
    await assert.rejects(early, { code: "GAME_NOT_STARTED" });
    assert.equal((await started).gameState, "GAME_PLAYING");
  },

  async ahead() {
    const [ann, line] = await player();
    const host = await ann.create("Ann");
    const rename = (count) => host.sendAhead("set-options", { options: { forfeit: `Forfeit ${count}` } });
    line.cutAfter = "Forfeit 3";
    const answers = Array.from({ length: 40 }, (_, count) => rename(count));
    assert.equal(line.sent.filter((frame) => frame.includes("set-options")).length, 16);
    const last = (await Promise.all(answers)).at(-1);
    // One step to create, one for each command, and a drop and a resume at most.
    assert.ok(last.version >= 41 && last.version <= 43, `version ${last.version}`);
    assert.deepEqual([last.board.forfeit, line.sockets.length], ["Forfeit 39", 2]);
  },

  async rooms() {
    const [[ann, line], [bob], [screen]] = [await player(), await player(), await player()];
    const host = await ann.create("Ann", { roomOptions: { listed: true } });
    const [{ entryCode, host: hostName }] = await bob.list();
    assert.deepEqual([hostName, await bob.list("2048")], ["Ann", []]);
    const [guest, watcher] = [await bob.join(entryCode, "Bob"), await screen.watch({ entryCode })];
    await watcher.send("get-state");

    const heard = next(guest, "event");
    line.cutAfter = "/say";
    await host.say("안녕");
    assert.deepEqual(await guest.chat(), [await heard]);
    assert.deepEqual([(await heard).userName, (await heard).data], ["Ann", { text: "안녕" }]);

    await host.send("delete");
    const versions = (await guest.history()).map(({ version }) => version);
    assert.deepEqual(versions.slice(0, 3), [1, 2, 3]);
    line.cutAfter = "/rematch";
    const [first, second] = [await host.rematch({ game: "2048" }), await guest.rematch()];
    assert.deepEqual([second.state.game, names(second.state)], ["2048", ["Ann", "Bob"]]);
    assert.equal((await watcher.send("get-state")).rematch.sessionId, first.state.sessionId);

    await second.send("get-state");
    const unseated = next(second, "unseated");
    await first.send("kick", { targetId: second.userId });
    assert.equal((await unseated).reason, "kicked");
    assert.equal(second.resumeToken, null);
  },

  async displaced() {
    const [[phone, line], [laptop]] = [await player(), await player()];
    const old = await phone.create("Ann", { game: "2048" });
    await old.send("get-state");
    const unseated = next(old, "unseated");
    const current = await laptop.resume({ resumeToken: old.resumeToken });
    assert.equal((await unseated).code, "CONNECTION_LOST");
    await old.until((state) => !state.isPresident);
    line.sockets[0].terminate();
    await assert.rejects(old.send("add-bot"), { code: "PLAYER_NOT_FOUND" });
    assert.equal((await current.send("add-bot")).isPresident, true);
  },

  async movedWhileOffline() {
    const [[phone, line], [laptop]] = [await player(), await player()];
    const old = await phone.create("Ann");
    await old.send("get-state");
    line.sockets[0].onmessage = null;
    const current = await laptop.resume({ resumeToken: old.resumeToken });
    const unseated = next(old, "unseated");
    line.sockets[0].terminate();
    assert.equal((await unseated).reason, "replaced");
    assert.equal((await current.send("add-bot")).isPresident, true);
  },

  async mistakes() {
    assert.throws(() => new Client(url, { WebSocket: null }), /WebSocket option/);
    assert.throws(() => new Client("ftp://127.0.0.1", { WebSocket: RealSocket }), /not an http or ws/);
    await assert.rejects(connect(`${url}/no/such/path`, { WebSocket: RealSocket }), { code: "disconnected" });
    const [ann] = await player();
    await assert.rejects(ann.join("123456", "Ann"), { code: "INVALID_ENTRY_CODE" });
    await assert.rejects(ann.watch({ sessionId: "a/*\nb" }), { code: "SESSION_NOT_FOUND" });
    const host = await ann.create("Ann");
    await assert.rejects(host.send("dance"), { code: "INVALID_MESSAGE_TYPE" });
    for (const verb of ["", "a b/c:\n", "x".repeat(9000)]) await assert.rejects(host.send(verb));
    await assert.rejects(host.send("add-bot", { padding: "x".repeat(2 ** 21) }), { code: "frame-too-large" });
    assert.deepEqual(names(await host.send("add-bot")), ["Ann", "Bot 1"]);

    const waiting = [host.until(() => false), host.send("add-bot"), host.send("add-bot")];
    ann.close();
    await Promise.all(waiting.map((promise) => assert.rejects(promise, { code: "closed" })));
  },

  async token() {
    await assert.rejects(player(), { code: "token-refused" });
    const [[phone], [laptop]] = [await player({ token: ` Bearer ${token}\n` }), await player({ token })];
    const { entryCode } = (await phone.create("Mina")).state;
    const seat = await laptop.resume({ entryCode });
    assert.deepEqual([seat.userId, seat.state.isPresident], ["미나", true]);
  },

  async renewal() {
    // The client's clock stands a second before the first token's end, which is really an hour away.
    let exp = Math.floor(Date.now() / 1000) + 3600;
    const now = exp * 1000 - 1000;
    Date.now = () => now;
    const supplied = [];
    const supply = async () => {
      supplied.push(sign({ sub: "ann", exp }));
      exp += 3600;
      return supplied.at(-1);
    };
    await assert.rejects(player({ token: () => Promise.reject("down") }), { code: "token-unavailable" });
    const [ann, line] = await player({ token: supply });
    const host = await ann.create("Ann");
    const renewal = () => line.sent.find((frame) => frame.includes("/app/refresh-token"));
    while (!renewal()) await next(ann, "frame");
    assert.ok(renewal().includes(supplied[1]));
    assert.equal((await host.send("add-bot")).presidentId, "ann");
    assert.equal(line.sockets.length, 1);

    line.sockets[0].terminate();
    await host.send("add-bot");
    assert.ok(line.sent.findLast((frame) => frame.startsWith("CONNECT")).includes(supplied[2]));
  },
};

await checks[name]();
for (const client of clients) client.close();
