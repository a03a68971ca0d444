"""Small moves and readings that the session and coin tests share."""

import json

from tests.support.players import Player, Wire

TOKEN = "a-token-of-22-letters."


def ids(people):
    return [person["userId"] for person in people]


def current(state):
    return state["currentPlayer"] and state["currentPlayer"]["userId"]


def coins(state):
    return state["firstCoinState"], state["secondCoinState"]


def gist(messages):
    """Each error as its code and userId, and each state as its phase."""
    return [(each["errorType"], each["userId"]) if "kind" in each else each["gameState"] for each in messages]


def toss(player, first, second):
    player.do("coin", coinType="first", state=first)
    return player.do("coin", coinType="second", state=second)


def send(wire, path, body=b"", **headers):
    """The frames that answer a SEND to /app/`path`. A body that is not bytes goes as JSON."""
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return wire.ask("SEND", {"destination": f"/app/{path}", "content-length": len(raw)} | headers, raw)


def answer(player, path, body=b""):
    return send(player.wire, path, body)[-1].json


def listener(url, *destinations):
    wire = Wire(url).connect()
    for destination in destinations:
        wire.subscribe(destination)
    return wire


def watcher(url, player):
    return Player(url, "watcher").watch(player.session_id)


def drop(player, witness):
    """End a connection. Returns the event codes and the state that the witness then hears."""
    witness.news()
    player.wire.close()
    return witness.next_step()


def come_back(url, player):
    """The same person, resumed on a new connection."""
    returned = Player(url, player.user_id)
    assert returned.resume(player.token)["resumeToken"] == player.token
    return returned


def rematch(player, **body):
    """The answer, which is a state with a token or a refusal."""
    frames = send(player.wire, f"session/{player.session_id}/rematch", body)
    return next(
        frame.json for frame in frames if "resumeToken" in frame.json or frame.json.get("kind") == "refusal"
    )


def go_on(player, **body):
    """Ask for a rematch, and follow the session that it gives."""
    state = rematch(player, **body)
    assert "resumeToken" in state, state
    player.token = state["resumeToken"]
    if state["sessionId"] != player.session_id:
        player.watch(state["sessionId"])
    return state


def why(refusal):
    return refusal.get("errorType"), refusal.get("reason")


def listening(*players):
    for player in players:
        player.wire.subscribe(f"/topic/session/{player.session_id}/events")
    return players


def chat_of(player):
    """The texts that `get-chat` gives a player who is listening."""
    return [line["data"]["text"] for line in player.command("get-chat")[-1]["data"]["lines"]]
