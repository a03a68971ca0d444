"""Fetching histories, as a player and as the admin."""

import json

from tests.support.players import Player, Wire

ADMIN_TOKEN = "an admin token that is long enough"


def page(player, **body):
    """One answer to `get-history`, or its refusal."""
    if not getattr(player, "hears_history", False):
        player.wire.subscribe("/user/queue/history")
        player.hears_history = True
    return player.command("get-history", **body)[-1]


def steps_of(url, session_id, token=None, limit=100):
    """Every step, through a new connection."""
    player, steps, start = Player(url).watch(session_id), [], 1
    with player.wire:
        while start:
            answer = page(player, **{"from": start, "limit": limit, "resumeToken": token})
            assert "steps" in answer, answer
            steps, start = steps + answer["steps"], answer["next"]
    return steps


def ask_admin(url, verb, **body):
    with Wire(url).connect({"admin-token": ADMIN_TOKEN}) as admin:
        admin.subscribe("/app/admin/replies")
        return admin.ask("SEND", {"destination": f"/app/admin/{verb}"}, json.dumps(body))[-1].json


def export(url, session_id, path):
    lines, start = [], 0
    while start is not None:
        answer = ask_admin(url, "history", **{"sessionId": session_id, "from": start})
        lines, start = lines + answer["lines"], answer["next"]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
