"""Reaching an engine: passwords, TLS, what it must allow, and a change of primary."""

import asyncio
import subprocess

import pytest
import trustme
from redis import Redis

from game.store import store_at
from game.store.errors import StoreError
from game.store.sessions import Verdict, Write
from tests.broker.destinations.queues.clients import QueueClient
from tests.game.store.probes import ask, health
from tests.support.players import Player, seat_table
from tests.support.processes import BrokerProcess, EngineProcess, free_port
from tests.support.waiting import until

PASSWORD = "s3cret"


async def refusal_of(address):
    with pytest.raises(StoreError) as error:
        await store_at(address).open(0)
    assert PASSWORD not in str(error.value)
    return str(error.value)


def test_a_password_lets_the_broker_in_and_is_never_shown(tmp_path, running):
    engine = running(EngineProcess(tmp_path, "--requirepass", f"{PASSWORD}/@"))
    address = f"redis://:{PASSWORD}%2F%40@127.0.0.1:{engine.port}"
    with BrokerProcess("--store", address, "--log-level", "debug") as broker:
        player = Player(broker.url)
        assert player.create()["version"] == 1
        engine.kill()
        said = str(player.create())
        until(lambda: broker.logged("store-down"))
        assert broker.stop() == 0
    failed = subprocess.run(broker.command, capture_output=True, text=True)
    assert failed.stderr.startswith("turtleship-broker: cannot reach the engine")
    assert PASSWORD not in said + "".join(broker.logs) + broker.output + failed.stdout + failed.stderr


async def test_a_wrong_or_missing_password_is_named_as_the_cause(tmp_path, running):
    engine = running(EngineProcess(tmp_path, "--requirepass", "another"))
    assert "password" in await refusal_of(f"redis://:{PASSWORD}@127.0.0.1:{engine.port}")
    assert "uthentication" in await refusal_of(engine.url)


@pytest.mark.parametrize(
    "rest",
    [
        f"/{PASSWORD}@host",
        f"?{PASSWORD}@host",
        f"#{PASSWORD}@host",
        PASSWORD,
        "/zero",
        f"?{PASSWORD}=1",
        "?db=x",
    ],
)
async def test_a_malformed_address_is_refused_without_being_quoted(engine, rest):
    assert "--store is not a valid redis:// address" in await refusal_of(engine.url + rest)


async def test_tls_checks_the_engines_certificate(tmp_path, running):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        own := tmp_path / "own.pem"
    )
    tls = "--tls-port", port, "--tls-cert-file", own, "--tls-key-file", own, "--tls-auth-clients", "no"
    running(EngineProcess(tmp_path, *tls))
    assert "certificate verify failed" in await refusal_of(f"rediss://127.0.0.1:{port}")
    store = store_at(f"rediss://127.0.0.1:{port}?ssl_ca_certs={trusted}")
    await store.open(0)
    await store.pulse(0)
    assert await store.commit([Write("a", 0, 1, b"{}")]) == [Verdict.STORED]
    await store.close(0)


async def test_an_account_needs_the_turtleship_keys_and_channels_only(engine, broker_on):
    ask(engine, "ACL", "SETUSER", "games", "on", f">{PASSWORD}", "+@all", "~turtleship:*", "resetchannels")
    address = f"redis://games:{PASSWORD}@127.0.0.1:{engine.port}"
    assert "channel" in await refusal_of(address)
    ask(engine, "ACL", "SETUSER", "games", "&turtleship:*")
    with broker_on(address) as broker:
        assert Player(broker.url).create()["version"] == 1


async def test_a_newer_format_is_refused_and_left_untouched(engine):
    ask(engine, "SET", "turtleship:format", 99)
    assert "format 99, not this release's 3: upgrade" in await refusal_of(engine.url)
    assert (ask(engine, "KEYS", "*"), ask(engine, "GET", "turtleship:format")) == (
        ["turtleship:format"],
        "99",
    )


async def test_a_cluster_is_refused(tmp_path, running):
    engine = running(EngineProcess(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port()))
    assert "Redis Cluster is not supported" in await refusal_of(engine.url)


def test_games_and_queues_go_on_when_a_replica_is_promoted(engine, tmp_path, broker_on, running):
    """The replica takes over the address, and the broker's open connections stay on the old primary."""

    def health_now():
        broker.advance(0)
        return health(broker)

    (folder := tmp_path / "replica").mkdir()
    ask(engine, "CONFIG", "SET", "repl-diskless-sync", "no")
    replica = running(EngineProcess(folder, "--replicaof", "127.0.0.1", engine.port))
    broker = running(broker_on(engine.url))
    ann, bob = seat_table(broker.url, "ann", "bob", game="minesweeper")
    worker = QueueClient(broker, "/queue/a").send("before").subscribe()
    (job,) = worker.take()
    until(lambda: ask(replica, "EXISTS", "turtleship:queue:a"))
    with Redis.from_url(engine.url, protocol=2) as old, Redis.from_url(replica.url, protocol=2) as new:
        old.replicaof("127.0.0.1", free_port())  # of nothing, so it is merely read-only
        new.replicaof("NO", "ONE")
        until(lambda: health_now() == 503)
        old.config_set("port", free_port())
        new.config_set("port", engine.port)
    until(lambda: health_now() == 200)
    assert ann.do("flag", x=0, y=0)["version"] == bob.until(lambda state: state["version"] > 2)["version"]
    assert worker.ack(job).send("after").bodies(1) == ["after"]


async def test_a_read_waits_for_a_subscription_that_someone_else_is_confirming(engine):
    store = store_at(engine.url)
    await store.open(0)
    store.bus.listen("news", print)
    confirming = asyncio.create_task(store.bus.catch_up())
    await asyncio.sleep(0)
    assert store.bus.unconfirmed
    await confirming
    assert not store.bus.unconfirmed
    await store.close(0)


@pytest.mark.parametrize("channels", ["&*", "&turtleship:*"])
async def test_a_prefix_is_heard_beside_a_name_and_again_after_a_gap(engine, opened, channels):
    async def publish():
        await bus.catch_up()
        for channel in "/topic/a", "/user/a":
            await bus.publish(channel, b"1")
        await bus.catch_up()

    ask(engine, "ACL", "SETUSER", "games", "on", ">secret", "+@all", "~*", "resetchannels", channels)
    bus = (await opened(f"redis://games:secret@127.0.0.1:{engine.port}")).topic_bus
    heard, gap = [], asyncio.Event()
    bus.listen_for_gaps(gap.set)
    bus.listen("/topic/a", heard.append)
    bus.listen_prefix("/topic/", lambda *both: heard.append(both))
    await publish()
    ask(engine, "CLIENT", "KILL", "TYPE", "pubsub")
    await gap.wait()
    await publish()
    assert heard == [b"1", ("/topic/a", b"1")] * 2
