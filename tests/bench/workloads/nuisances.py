"""What the other clients do in the `neighbours` workload. Each script gets `Others` and a length of time."""

import asyncio
import json
import time
from contextlib import suppress

from tests.bench.load.crowd import Crowd, in_batches
from tests.bench.load.ledger import RunFailed
from tests.bench.load.table import read_state
from tests.bench.load.wire import NO_MASK, PING, frame, packet

MIB = 2**20
TOPIC = "/topic/crowded"
PINGS = b"", packet(b"", PING)  # what a flood starts with, and what it repeats
EMPTY_FRAGMENTS = b"\x01\x80" + NO_MASK, b"\x00\x80" + NO_MASK
TINY_FRAGMENTS = EMPTY_FRAGMENTS[0], b"\x00\x81" + NO_MASK + b"\n"
ADMIN_TOKEN = "for the benchmark only"
SLOW_LINE_BYTES = 125_000  # a second


class Others(Crowd):
    """Clients that the broker is free to cut off. A scale below 1 makes them fewer, to try a script."""

    def __init__(self, server, scale):
        super().__init__(server)
        self._scale = scale

    def count(self, number):
        return range(max(1, round(number * self._scale)))

    def _fail(self, error):
        pass


async def run(script, server, seconds, scale):
    async with Others(server, scale) as others:
        waited = await script(others, seconds)
    await asyncio.sleep(min(seconds, 2))  # their going costs the broker something too
    return waited


def command(verb, **body):
    return frame("SEND", {"destination": f"/app/{verb}"}, json.dumps(body).encode())


def large_message():
    payload = f"SEND\ndestination:{TOPIC}\nreceipt:1\n\n".encode().ljust(MIB - 1, b".") + b"\0"
    return b"\x81\xff" + len(payload).to_bytes(8) + NO_MASK + payload


def ignore_input(wire):
    wire.transport.set_protocol(asyncio.Protocol())


async def enter(others, verb, topic="joined", **body):
    wire = await others.subscriber(f"/topic/session-{topic}")
    wire.write(command(verb, name="Other", **body))
    return wire, await read_state(wire)


async def _ask_at_once(others, requests, more_headers="", body=b""):
    async def ask(request):
        reader, writer = await asyncio.open_connection("127.0.0.1", others.server.ports[0])
        head = f"{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{more_headers}\r\n"
        writer.write(head.encode() + body)
        if not (answer := await reader.read()).startswith(b"HTTP/1.1 2"):
            raise RunFailed(f"{request} got {answer[:200]}")
        writer.close()

    await asyncio.gather(*map(ask, requests))


async def qr_codes(others, _seconds):
    await _ask_at_once(others, [f"GET /qr.svg?code={number:06}" for number in others.count(300)])


async def asyncapi_documents(others, _seconds):
    await _ask_at_once(others, ["GET /asyncapi.json" for _ in others.count(300)])


async def stalled_readers(others, _seconds):
    for wire in await in_batches(lambda _: others.subscriber(TOPIC), others.count(499)):
        wire.transport.pause_reading()
    sender = await others.connect()
    for _ in range(9):
        sender.write(large_message())
        await sender.read(b"RECEIPT")


async def _ten_messages_to(others, name_of):
    async def subscriber(number):
        wire = await others.connect()
        names = [name_of(number * 999 + each) for each in range(999)]
        wire.write(
            b"".join(frame("SUBSCRIBE", {"id": n, "destination": name}) for n, name in enumerate(names))
        )
        await wire.confirm("UNSUBSCRIBE", {"id": "none"})
        ignore_input(wire)

    await asyncio.gather(*map(subscriber, others.count(100)))
    sender = await others.connect()
    for _ in range(10):
        await sender.confirm("SEND", {"destination": TOPIC}, b"hello")


async def many_subscriptions(others, _seconds):
    await _ten_messages_to(others, lambda _: TOPIC)


async def many_wildcards(others, _seconds):
    await _ten_messages_to(others, lambda number: f"/topic/**/{number}")


async def races_of_bots(others, seconds, races):
    async def start_race(number):
        wire, state = await enter(others, "create-session", "created", userId=number, game="2048")
        for verb in ["add-bot"] * 7 + ["start-game"]:
            await wire.confirm("SEND", {"destination": f"/app/session/{state['sessionId']}/{verb}"})
        await wire.subscribe(f"/topic/session/{state['sessionId']}")
        ignore_input(wire)

    await in_batches(start_race, others.count(races))
    await asyncio.sleep(3 + seconds)  # past any countdown


async def dropped_seats(others, _seconds):
    async def take_seats(number):
        wire = await others.connect()
        wire.write(command("create-session", userId=number, name="Other") * 100)
        await wire.confirm("UNSUBSCRIBE", {"id": "none"})

    await in_batches(take_seats, others.count(200))


async def _keep_sending(others, seconds, first, again):
    """Write without a pause, and come back whenever the broker closes the connection."""
    stop_at = time.monotonic() + seconds
    while time.monotonic() < stop_at:
        wire = await others.subscriber("/user/queue/errors")
        ignore_input(wire)
        wire.write(first)
        for _ in range(100):
            if wire.transport.is_closing() or time.monotonic() > stop_at:
                break
            if not wire.transport.get_write_buffer_size():
                wire.write(again)
            await asyncio.sleep(0.002)
        wire.transport.abort()


async def flood(frames, others, seconds):
    first, again = frames
    await asyncio.gather(*(_keep_sending(others, seconds, first, again * 10_000) for _ in others.count(10)))


async def busy_topic(others, seconds):
    for wire in await in_batches(lambda _: others.subscriber(TOPIC), others.count(2_000)):
        ignore_input(wire)
    messages = frame("SEND", {"destination": TOPIC}, b"." * 100) * 10
    await asyncio.gather(*(_keep_sending(others, seconds, b"", messages) for _ in others.count(10)))


async def long_refusals(others, seconds):
    await _keep_sending(others, seconds, b"", command(f"session/{'s' * 4000}/{'v' * 4000}") * 50)


async def one_user_waiting(others, _seconds):
    await in_batches(
        lambda _: enter(others, "quick-match", userId="same", game="minesweeper"), others.count(500)
    )
    began = time.monotonic()
    await enter(others, "quick-match", userId="stranger", game="minesweeper")
    return time.monotonic() - began


async def large_messages(others, _seconds):
    ignore_input(await others.subscriber(TOPIC))
    senders = await in_batches(lambda _: others.connect(), others.count(50))
    for wire in senders:
        wire.write(large_message())
    for wire in senders:
        await wire.read(b"RECEIPT")


async def large_transactions(others, _seconds):
    wire, inside = await others.connect(), {"transaction": "t"}
    for _ in range(3):
        send = frame("SEND", {"destination": "/queue/q"} | inside, b".")
        wire.write(frame("BEGIN", inside) + send * len(others.count(9_000)))
        await wire.confirm("COMMIT", inside)


async def dropped_consumer(others, _seconds):
    """It takes as many messages as six subscriptions may, and acknowledges none."""
    sender, consumer = await others.connect(), await others.connect()
    for number in range(6):
        queue, messages = {"destination": f"/queue/{number}"}, len(others.count(10_000))
        sender.write(frame("SEND", queue) * (messages - 1))
        await sender.confirm("SEND", queue)
        consumer.write(frame("SUBSCRIBE", queue | {"id": number, "ack": "client", "prefetch-count": 0}))
        for _ in range(messages):
            await consumer.read(b"MESSAGE")


async def replays(others, _seconds):
    player, state = await enter(others, "create-session", "created", userId=0, game="minesweeper-solo")
    session = f"session/{state['sessionId']}"
    for verb in ["start-game"] * (state["status"] == "pending") + ["flag"] * 300 + ["delete"]:
        await player.confirm("SEND", {"destination": f"/app/{session}/{verb}"}, b'{"x":0,"y":0}')
    askers = await in_batches(lambda _: others.subscriber("/user/queue/history"), others.count(300))
    for wire in askers:
        wire.write(command(f"{session}/get-history", **{"from": 250}))
    for wire in askers:
        if not (await read_state(wire))["steps"]:
            raise RunFailed("a history had no steps")


async def chatter(others, seconds):
    rooms = await in_batches(
        lambda number: enter(others, "create-session", "created", userId=number), others.count(500)
    )
    for lines in [10] + [1] * round(seconds):  # the burst, and then the steady rate
        for wire, state in rooms:
            wire.write(command(f"session/{state['sessionId']}/say", text="가" * 500) * lines)
        await asyncio.sleep(1)


async def _fill_queue(others, headers):
    sender, queue = await others.connect(), {"destination": "/queue/full"}
    sender.write(frame("SEND", queue | headers) * (len(others.count(60_000)) - 1))
    await sender.confirm("SEND", queue | headers)
    return queue


async def delayed_messages(others, _seconds):
    queue = await _fill_queue(others, {"AMQ_SCHEDULED_TIME": round(time.time() * 1000) + 4_000})
    consumer = await others.subscriber(queue["destination"])
    for _ in others.count(60_000):
        await consumer.read(b"MESSAGE")


async def browsers(others, _seconds):
    queue, browser = await _fill_queue(others, {}), await others.connect()
    browser.write(frame("SUBSCRIBE", queue | {"id": 0, "browser": "true"}))
    for _ in others.count(60_000):
        await browser.read(b"MESSAGE")


async def durable_subscriptions(others, _seconds):
    async def subscribe_and_go(number):
        wire = await others.connect()
        await wire.confirm("SUBSCRIBE", {"id": number, "destination": TOPIC, "durable": "true"})
        wire.transport.abort()

    await in_batches(subscribe_and_go, others.count(2_000))
    sender = await others.connect()
    for _ in range(20):
        await sender.confirm("SEND", {"destination": TOPIC}, b"." * 500)


async def http_publishers(others, _seconds):
    head = f"Authorization: Bearer {ADMIN_TOKEN}\r\nContent-Length: 100000\r\n"
    await _ask_at_once(others, ["POST /publish/queue/q" for _ in others.count(300)], head, b"." * 100_000)


async def flags_against_a_slow_line(others, seconds):
    """The opponent reads 1 Mbit a second, and must end up with the last state."""
    flagger, state = await enter(others, "create-session", "created", userId="fast", game="minesweeper")
    slow, state = await enter(others, "join-session", userId="slow", entryCode=state["entryCode"])
    session = f"session/{state['sessionId']}"
    await slow.subscribe(f"/topic/{session}")
    slow.transport.pause_reading()
    flags, received = 900 * round(3 * seconds), b""
    with slow.transport.get_extra_info("socket").dup() as line:
        line.setblocking(False)
        for tick in range(flags // 9 + 6_000):
            if tick < flags // 9:
                flagger.write(command(f"{session}/flag", x=0, y=0) * 9)
            await asyncio.sleep(0.01)
            with suppress(BlockingIOError):
                received = received[-100:] + line.recv(SLOW_LINE_BYTES // 100)
            if b'"version":%d,' % (state["version"] + flags) in received:
                return
            if b"slow-reader" in received:
                break
    raise RunFailed("the opponent on the slow line never got the last state")
