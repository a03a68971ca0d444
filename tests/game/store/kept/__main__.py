"""`python -m tests.game.store.kept FOLDER`: keep this release's stores, with games and queues.

Add a folder here whenever a stored format changes. Never rewrite one: later releases must open them all.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.broker.destinations.queues.clients import QueueClient
from tests.game.history.asking import steps_of
from tests.game.store.kept.stores import STORES, broker_at, play_on
from tests.game.store.probes import durable_subscriber
from tests.support.players import Player, coin_table, seat_table, start_coin_game

WRITTEN_AT = 1_798_000_000_000
TAIL = {"coinType": "first", "state": "tail"}


def coin_games(url):
    waiting = seat_table(url, "ann", "bob", options={"forfeit": "노래 한 곡", "serverCoins": True})
    waiting[0].do("add-bot")
    yield waiting, "start-game", {}
    ordering = seat_table(url, "ann", "bob")
    ordering[0].do("start-game")
    ordering[1].do("register-order")
    yield ordering, "register-order", {}
    playing = coin_table(url, "ann", "bob", "cy", turnSeconds=30)
    playing[0].do("coin", request_id="kept", **TAIL)
    playing[2].wire.cut()
    playing[0].next_step()
    yield playing, "coin", {"coinType": "second", "state": "tail"}
    paying = coin_table(url, "ann", "bob")
    for coin in ("first", "second"):
        paying[0].do("coin", coinType=coin, state="head")
    yield paying, "continue-lee-soon-sin", {}
    finished = coin_table(url, "ann", "bob")
    finished[0].do("delete")
    yield finished, "get-state", {}


def duels(url):
    waiting = Player(url, "ann")
    waiting.enter("quick-match", game="minesweeper")
    yield [waiting], "add-bot", {}
    playing = seat_table(url, "ann", "bob", game="minesweeper")
    rows = playing[0].do("open", x=4, y=4)["board"]["rows"]
    flagged, closed, *_ = ({"x": x, "y": y} for y in range(9) for x in range(9) if rows[y][x] == "#")
    playing[1].do("flag", **flagged)
    yield playing, "open", closed
    finished = seat_table(url, "ann", "bob", game="minesweeper")
    finished[1].do("leave")
    yield finished[:1], "get-state", {}


def races(url):
    yield seat_table(url, "ann", "bob", game="2048"), "start-game", {}
    playing = seat_table(url, "ann", "bob", game="2048")
    playing[0].do("start-game")
    for direction in ("up", "left"):
        playing[0].command("move", direction=direction)
    yield playing, "move", {"direction": "down"}
    (finished,) = seat_table(url, "ann", game="2048")
    finished.do("start-game")
    finished.do("delete")
    yield [finished], "get-state", {}


def fill_queues(broker):
    """Returns the consumer, which holds one message. Others are dead, waiting, delayed and durable."""
    consumer = QueueClient(broker, "/queue/kept").send("dead", "held", "waiting").subscribe(prefetch=1)
    consumer.send("만료", expiration=60_000, colour="red")
    while (message := consumer.take()[0]).body == b"dead":
        consumer.nack(message)
    QueueClient(broker, "/queue/later").send("delayed", AMQ_SCHEDULED_DELAY=60_000)
    durable_subscriber(broker).ask("DISCONNECT", {})
    QueueClient(broker, "/topic/news").send("missed")
    return consumer


def kept_room(url):
    """Its second game is paused. The first left standings, chat, a ban and a history."""
    ann, bob, _ = seat_table(url, "ann", "bob", "pest", roomOptions={"keepSeconds": 86_400})
    ann.do("kick", targetId="pest")
    ann.command("say", text="안녕")
    start_coin_game([ann, bob])[0].do("delete")
    first = ann.session_id
    for player in ann, bob:
        rematch = player.command("rematch")[-1]
        player.token = rematch["resumeToken"]
        player.watch(rematch["sessionId"])
    start_coin_game([ann, bob])
    return {"state": ann.do("pause"), "token": ann.token, "first": first, "history": steps_of(url, first)}


def keep(kind, folder, scratch):
    with kind.opened(None, scratch) as address:
        with broker_at(address, WRITTEN_AT, max_deliveries=2) as broker:
            tables = [table for games in (coin_games, duels, races) for table in games(broker.url)]
            sessions = [
                {
                    "state": Player(broker.url).watch(players[0].session_id).state(),
                    "tokens": {player.user_id: player.token for player in players},
                    "move": [verb, body],
                }
                for players, verb, body in tables
            ]
            room = json.dumps(kept_room(broker.url), ensure_ascii=False)
            consumer = fill_queues(broker)
        consumer.wire.close()
        kind.save(address, folder)
        with broker_at(address, WRITTEN_AT) as broker:
            for session in sessions:
                session["then"] = play_on(broker, session)
    lines = ",\n".join(json.dumps(session, ensure_ascii=False) for session in sessions)
    text = f'{{"writtenAt": {WRITTEN_AT},\n"room": {room},\n"sessions": [\n{lines}\n]}}\n'
    (folder / f"{kind.name}-sessions.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    (target := Path(__file__).with_name(sys.argv[1])).mkdir()
    for each in STORES:
        with TemporaryDirectory() as temporary:
            keep(each, target, Path(temporary))
