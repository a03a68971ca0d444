"""The core alone, with no broker and no event loop, under seeded random inputs."""

import json
from random import Random

import pytest
from msgspec.structs import replace

from broker.settings import Settings
from game import MemberDto, Phase, RematchDto, RoomOptions
from game.core.apply import apply
from game.core.loading import load, render
from game.core.model.inputs import (
    Command,
    ConnectionEnded,
    Context,
    Create,
    Delete,
    Join,
    Kick,
    LinkRematch,
    Resume,
    Wake,
)
from game.core.model.session import BY_CODE, keys_of
from game.core.verbs import verbs_of
from game.plugins.catalog import installed_games

GAMES = {
    name: game for name, game in installed_games(print).items() if type(game).__module__.startswith("game.")
}
PEOPLE = ["ann", "bob", "cho", "dan"]
CONNECTIONS = [f"here.{number}" for number in range(5)]
RARE_VERBS = {"delete", "leave"}
ROOM = RoomOptions(handover=True, late_join=True, listed=True, grace_seconds=20, drop_delay_seconds=2)


def member(user_id):
    return MemberDto(user_id, user_id.title(), None, connected=True, bot=False)


def random_body(random):
    fields = {
        "coinType": random.choice(["first", "second"]),
        "state": random.choice(["head", "tail", None]),
        "direction": random.choice(["up", "down", "left", "right"]),
        "x": random.randrange(10),
        "y": random.randrange(9),
        "force": True,
        "targetId": random.choice([*PEOPLE, "bot-1", None, None]),
        "text": "Hello",
        "ban": random.random() < 0.2,
        "game": random.choice([*GAMES, *[None] * 20]),
        "userId": random.choice([*PEOPLE, *[None] * 20]),
    }
    return json.dumps(fields).encode()[: None if random.random() < 0.97 else -1]


def random_input(random, session):
    person, anyone = random.choice(PEOPLE), random.choice(CONNECTIONS)
    holder = random.choice([claim.holder for claim in session.claims.values() if claim.holder] or [anyone])
    verbs = list(verbs_of(GAMES[session.game]))
    [verb] = random.choices(verbs, [0.03 if verb in RARE_VERBS else 1 for verb in verbs])
    inputs = [
        (Command(holder, verb, random_body(random), random.choice([None, str(random.randrange(60))])), 30),
        (Command(anyone, verb, random_body(random)), 2),
        (Join(anyone, f"token of {person}", member(person)), 4),
        (Resume(anyone, f"token of {person}"), 3),
        (ConnectionEnded(holder), 1),
        (Wake(), 6),
        (Kick(person), 0.1),
        (LinkRematch(RematchDto(anyone, "000000")), 1),
        (Delete(), 0.1),
    ]
    return random.choices(*zip(*inputs, strict=True))[0]


def effects(step):
    return (
        step.write,
        step.messages,
        step.states,
        step.closes,
        step.reply,
        step.refusal and step.refusal.message,
    )


def check(before, step, keys, context):
    after, write = step.session, step.write
    assert not step.failures
    if write is None:
        assert (after, step.states) == (before, None)
        return
    assert not step.refusal
    assert write.follows == (before.revision if before else 0)
    assert set(write.removed) <= keys and not set(write.added) & keys
    keys ^= {*write.added, *write.removed}
    assert keys == (keys_of(after) if after else set())
    if after is None:
        assert before.result
        return
    stored = load(write.document, GAMES)
    followed = load(write.document, GAMES, before)  # as by a broker that has the version before
    for each in stored, followed:
        assert replace(each, state=after.state, seating=after.seating) == after
    assert (after.phase is Phase.GAME_FINISHED) == bool(after.result)
    assert ((BY_CODE, after.code) in keys) == (not after.result or (after.keep_ms > 0 and not after.rematch))
    assert write.wake_at == after.wake_at
    assert len({each.user_id for each in after.members}) == len(after.members)
    if after.room_options.handover and not after.result and after.claims:
        assert after.president in after.claims
    if step.states:
        assert json.loads(step.states.start + step.states.watchers_end)["version"] == after.version
        assert after.version == (before.version if before else 0) + 1
        for each in stored, followed:  # as another broker shows it
            assert render(each, context, step.user_id).states == step.states


@pytest.mark.parametrize("game", GAMES)
def test_any_inputs_give_repeatable_steps_that_can_be_stored(game):
    phases = set()
    for seed in range(25):
        random, keys, now, session = Random(seed), set(), 1_700_000_000_000, None
        event = Create(CONNECTIONS[0], "token of ann", member("ann"), "id", game)
        event = replace(
            event, room_options=random.choice([RoomOptions(), ROOM, replace(ROOM, keep_seconds=900)])
        )
        for _ in range(120):
            luck = random.random()
            first, again = (Context(GAMES, Settings(), now, Random(luck), "here") for _ in range(2))
            step = apply(session, event, first)
            assert effects(apply(session, event, again)) == effects(step)
            check(session, step, keys, first)
            if (session := step.session) is None:
                break
            phases.add(session.phase)
            event = random_input(random, session)
            now += random.randrange(500)
            if event == Wake() and random.random() < (0.05 if session.wake_at > now + 10_000 else 1):
                now = max(now, session.wake_at)
    assert phases >= {Phase.GAME_PLAYING, Phase.GAME_FINISHED}
