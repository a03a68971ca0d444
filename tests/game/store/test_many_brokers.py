"""Brokers that share an engine, with the players of one game spread over them."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.game.store.probes import ask, events, resumed, turn_of, versions
from tests.support.players import Player, Wire, caught_up, coin_table, seat_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until


@pytest.fixture
def pair(engine, broker_on, running):
    """Two brokers with the same seed, so that they draw the same entry codes."""
    return [running(broker_on(engine.url, seed=1, max_wrong_codes=4)) for _ in range(2)]


def duel_across(pair):
    ann, bob = Player(pair[0].url, "ann"), Player(pair[1].url, "bob")
    bob.join(ann.create(game="minesweeper")["entryCode"])
    ann.state()
    return caught_up([ann, bob])


def at_once(action, *each):
    with ThreadPoolExecutor(len(each)) as threads:
        return list(threads.map(action, each))


def channels(engine):
    names = ask(engine, "PUBSUB", "CHANNELS")
    names = [name for name in names if ":broker:" not in name]  # each broker's own
    return {name.removeprefix("turtleship:0:"): ask(engine, "PUBSUB", "NUMSUB", name)[1] for name in names}


def test_racing_players_both_have_every_move_applied_and_see_one_order(pair):
    players = duel_across(pair)

    def flag_often(player):
        return [body for _ in range(101) for body in player.command("flag", x=players.index(player), y=0)]

    for player, seen in zip(players, at_once(flag_often, *players), strict=True):
        *late, last = player.command("get-state")
        assert [body.get("version") for body in seen + late] == list(range(3, 3 + 202))
        assert last["board"]["rows"][0] == "FF#######"


def test_a_move_is_judged_by_the_latest_state_wherever_that_was_made(pair):
    ann, bob = coin_table(pair[0].url, "ann", "bob")
    (bob,) = resumed(pair[1], bob)
    for player in (ann, bob) * 50:
        assert turn_of(player.do("skip-turn")) != player.user_id


def test_events_refusals_and_the_loss_of_a_seat_cross_over(pair):
    ann, old_bob = coin_table(pair[0].url, "ann", "bob")
    (bob,) = resumed(pair[1], old_bob)
    assert old_bob.next_step()[0] == ["CONNECTION_LOST"]
    ann.next_step()
    assert bob.refused("next-turn") == ann.wire.frame().json["errorType"] == "NOT_CURRENT_TURN"
    ann.wire.cut()
    assert bob.next_step()[0] == ["TURN_SKIPPED", "PLAYER_DISCONNECTED"]


def test_entry_codes_are_unique(pair):
    hosts = [Player(broker.url) for broker in pair]
    assert len({host.create()["entryCode"] for host in hosts * 10}) == 20


def test_quick_match_pairs_everyone(pair):
    crowd = [Player(pair[number % 2].url, f"p{number}") for number in range(20)]
    at_once(lambda player: player.enter("quick-match", game="minesweeper"), *crowd)
    assert len({player.session_id for player in crowd}) == 10
    assert {player.state()["gameState"] for player in crowd} == {"GAME_PLAYING"}


def test_the_limit_on_wrong_codes_is_shared_and_runs_out(pair, engine):
    guessers = [Player(broker.url, "bob") for broker in pair]
    answers = [guesser.join("123456")["errorType"] for guesser in guessers * 3]
    assert answers == ["INVALID_ENTRY_CODE"] * 4 + ["RATE_LIMIT_EXCEEDED"] * 2
    (tally,) = ask(engine, "KEYS", "turtleship:tally:*")
    assert 0 < ask(engine, "PTTL", tally) <= 60_000


def test_plain_topics_reach_every_broker_once_and_in_one_order(pair):
    wires = [Wire(broker.url).connect() for broker in pair]
    senders = [Wire(broker.url).connect() for broker in pair]
    for wire in wires:
        wire.subscribe("/topic/chat")

    def chat(sender):
        for number in range(20):
            headers = {"destination": "/topic/chat", "from": senders.index(sender)}
            sender.ask("SEND", headers, b"\xff%d" % number)

    at_once(chat, *senders)
    frames = [[wire.frame() for _ in range(40)] for wire in wires]
    heard = [[(frame.headers["from"], frame.body) for frame in each] for each in frames]
    assert heard[0] == heard[1]
    assert [body for sender, body in heard[0] if sender == "1"] == [b"\xff%d" % each for each in range(20)]
    assert [wire.drain() for wire in wires] == [[], []]


def test_a_broker_subscribes_only_to_what_its_connections_need(pair, engine):
    assert channels(engine) == {}
    (alone,) = seat_table(pair[0].url, "cy")
    ann, bob = duel_across(pair)
    bob.wire.subscribe("/topic/chat")
    assert channels(engine) == {
        f"session:{alone.session_id}": 1,
        f"session:{ann.session_id}": 2,
        "/topic/chat": 1,
    }
    for player in (alone, bob):
        player.wire.close()
    until(lambda: channels(engine) == {f"session:{ann.session_id}": 1})


def test_databases_of_one_engine_share_nothing(engine, broker_on, running):
    ann, bob = (Player(running(broker_on(f"{engine.url}/{number}")).url) for number in (0, 1))
    assert bob.join(ann.create()["entryCode"])["errorType"] == "INVALID_ENTRY_CODE"
    bob.wire.subscribe("/topic/chat")
    for player, text in (ann, b"theirs"), (bob, b"ours"):
        heard = player.wire.ask("SEND", {"destination": "/topic/chat"}, text)
    assert [frame.body for frame in heard] == [b"ours"]


def test_a_step_missed_while_pub_sub_was_down_is_shown_afterwards(pair, engine):
    ann, bob = duel_across(pair)
    ask(engine, "CLIENT", "KILL", "TYPE", "pubsub")
    until(lambda: "version" in ann.command("flag", request_id="once", x=0, y=0)[-1])
    assert bob.next_step()[1]["board"]["rows"][0] == "F########"


def test_a_deadline_that_both_brokers_see_fires_once(engine, broker_on, running):
    pair = [running(broker_on(engine.url)) for _ in range(2)]
    ann, _ = coin_table(pair[0].url, "ann", "bob")
    watcher = Player(pair[1].url).watch(ann.session_id)
    before = watcher.state()["version"]
    at_once(lambda broker: broker.advance(600), *pair)
    for player in (ann, watcher):
        seen = player.command("get-state")
        assert (events(seen), versions(seen)) == (["GAME_TIME_EXPIRED"], [before + 1] * 2)


def test_a_rolling_restart_skips_no_turn_and_ends_no_game(engine, broker_on, running):
    with broker_on(engine.url) as old:
        table = coin_table(old.url, "ann", "bob")
        duel = seat_table(old.url, "cy", "di", game="minesweeper")
        new = running(broker_on(engine.url))
        watchers = [Player(new.url).watch(players[0].session_id) for players in (table, duel)]
    assert {(player.wire.frame(), player.wire.close_code) for player in table + duel} == {(None, 1012)}
    new.advance(0)
    new.advance(10)  # twice a duel's grace
    back = resumed(new, *table, *duel)
    new.advance(60)
    assert [events(watcher.command("get-state")) for watcher in watchers] == [[], []]
    assert (turn_of(back[0].state()), back[2].state()["result"]) == ("ann", None)


def test_seats_wait_for_the_first_broker_back_after_all_have_stopped(engine, broker_on, running, move_clock):
    with broker_on(engine.url) as last_to_stop:
        with broker_on(engine.url) as first_to_stop:
            ann, bob = coin_table(first_to_stop.url, "ann", "bob")
        last_to_stop.advance(0)
    move_clock(60)
    broker = running(broker_on(engine.url))
    broker.advance(10)
    assert turn_of(resumed(broker, bob, ann)[0].state()) == "ann"


def test_a_killed_brokers_deadline_fires_on_another_where_its_players_resume(engine, broker_on, running):
    survivor = running(broker_on(engine.url))
    with BrokerProcess("--store", engine.url) as doomed:
        players = coin_table(doomed.url, "ann", "bob")
    ann, bob = resumed(survivor, *players)
    survivor.advance(ann.state()["remainingMs"] / 1000 - 30)
    assert events(bob.news()) == []
    survivor.advance(300)
    assert (events(bob.news()), turn_of(bob.state())) == (["GAME_TIME_EXPIRED"], "ann")


def test_a_frozen_broker_loses_its_seats_and_then_sends_its_players_back(engine, broker_on, running):
    survivor = running(broker_on(engine.url))
    frozen = running(BrokerProcess("--store", engine.url))
    ann, bob = coin_table(frozen.url, "ann", "bob")
    (bob,) = resumed(survivor, bob)
    frozen.process.send_signal(signal.SIGSTOP)
    frozen_id = ann.wire.connected.headers["session"].partition(".")[0]

    def has_lapsed():
        """Moves the end of its lease forward by the five seconds that a lease lasts."""
        ask(engine, "ZADD", "turtleship:leases", "XX", "INCR", -5_000, frozen_id)
        survivor.advance(0)
        return ask(engine, "ZCARD", "turtleship:outages")

    assert has_lapsed() or has_lapsed()  # a renewal may have been on its way
    survivor.advance(0)
    assert bob.news() == []
    survivor.advance(15)
    assert events(bob.news()) == ["TURN_SKIPPED", "PLAYER_DISCONNECTED"]
    frozen.process.send_signal(signal.SIGCONT)
    until(lambda: ann.wire.frame() is None)
    assert ann.wire.close_code == 1012
    until(lambda: ask(engine, "ZCARD", "turtleship:leases") == 2)
    assert len(resumed(frozen, ann)[0].state()["players"]) == 2
