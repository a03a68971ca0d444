"""Publishing and subscribing through the library."""

import asyncio

import pytest

from client import ConnectionFailed, Refused, connect


async def take(subscription, count):
    return [await anext(subscription) for _ in range(count)]


@pytest.mark.parametrize(
    "body", ["", " 거북선\n\n two  lines \r\n", b"\0\xff\n\n\0", "x" * 1_048_000], ids=len
)
async def test_a_body_arrives_byte_for_byte(client, body):
    async with client.subscribe("/topic/a") as messages:
        await client.publish("/topic/a", body)
        message = await anext(messages)
    assert (message.text if isinstance(body, str) else message.body) == body


async def test_headers_and_destinations_stay_text(client):
    topic, headers = "/topic/a:b\\n 방", {"a:b": "x\nreceipt:1\\c", "이름": "거북"}
    async with client.subscribe(topic) as messages:
        await client.publish(topic, "hi", headers=headers)
        assert (await anext(messages)).headers.items() >= (headers | {"destination": topic}).items()
    with pytest.raises(ValueError, match="'note' holds a carriage return"):
        await client.publish(topic, "hi", headers={"note": "a\r"})


async def test_a_refused_message_is_named_and_costs_no_other(client):
    async with client.subscribe("/topic/a") as messages:
        sends = [("/topic/a", "1"), ("/nowhere", "2"), ("/topic/a", "x" * 2_000_000), ("/topic/a", "4")]
        outcomes = await asyncio.gather(*(client.publish(*send) for send in sends), return_exceptions=True)
        assert [each and each.reason for each in outcomes] == [
            None,
            "bad-destination",
            "frame-too-large",
            None,
        ]
        assert [message.text for message in await take(messages, 2)] == ["1", "4"]


async def test_a_refused_subscription_raises_at_once(client):
    with pytest.raises(Refused, match="/nowhere"):
        async with client.subscribe("/nowhere"):
            pass


async def test_a_message_that_never_arrived_is_sent_again(cable, remote, client):
    async with client.subscribe("/topic/a") as messages:
        await remote.publish("/topic/a", "1")
        cable.dead = True
        publishing = asyncio.create_task(remote.publish("/topic/a", "2"))
        await cable.lost.get()
        cable.cut()
        await publishing
        assert [message.text for message in await take(messages, 2)] == ["1", "2"]


async def test_closing_the_client_ends_its_subscriptions_and_its_publishing(turtleship_broker):
    async with connect(turtleship_broker.url) as client, client.subscribe("/topic/a") as messages:
        reading = asyncio.create_task(anext(messages, "ended"))
        await client.publish("/topic/b", "")
    assert await reading == "ended"
    with pytest.raises(ConnectionFailed, match="closed"):
        await client.publish("/topic/b", "")


async def test_a_queue_keeps_what_a_subscriber_never_read(client):
    for text in "123":
        await client.publish("/queue/a", text)
    for text in "123":
        async with client.subscribe("/queue/a") as messages:
            assert (await anext(messages)).text == text


async def test_a_message_is_handed_back_discarded_or_acknowledged(client):
    for text in "123":
        await client.publish("/queue/a", text)
    async with client.subscribe("/queue/a", ack=True, prefetch=1) as messages:
        assert await (await anext(messages)).nack()
        again = await anext(messages)
        assert (again.text, again.headers["redelivered"]) == ("1", "true")
        assert await again.nack(requeue=False)
        second = await anext(messages)
        assert (second.text, await second.ack(), await second.ack()) == ("2", True, True)
        assert (await anext(messages)).text == "3"


async def test_after_a_reconnect_each_unacknowledged_message_comes_once_more(cable, remote, client):
    for text in "12":
        await client.publish("/queue/a", text)
    async with remote.subscribe("/queue/a", ack=True) as messages:
        first = await anext(messages)
        cable.cut()
        assert not await first.ack()
        again = await take(messages, 2)
        await client.publish("/queue/a", "3")
        assert [message.text for message in (*again, await anext(messages))] == ["1", "2", "3"]


@pytest.mark.turtleship(max_queue_messages=1)
async def test_a_full_queue_refuses_at_once(client):
    await client.publish("/queue/a", "1")
    with pytest.raises(Refused, match="max-queue-messages"):
        await client.publish("/queue/a", "2")
    await client.publish("/queue/b", "3")


async def test_each_request_gets_its_own_reply_and_is_asked_again_after_a_cut(cable, remote, client):
    async with client.subscribe("/queue/upper") as jobs:
        asking = asyncio.gather(*(remote.request("/queue/upper", word) for word in ("a", "b")))
        unanswered = await take(jobs, 2)
        cable.cut()
        for job in unanswered + await take(jobs, 2):
            await client.publish(job.headers["reply-to"], job.text.upper())
        assert [reply.text for reply in await asking] == ["A", "B"]


async def test_a_temporary_queue_that_nobody_could_read_is_refused(client):
    with pytest.raises(ValueError, match="`request` sends"):
        await client.publish("/queue/a", "", headers={"reply-to": "/temp-queue/x"})
    with pytest.raises(ValueError, match="`request` sends"):
        async with client.subscribe("/temp-queue/x"):
            pass


async def test_a_durable_subscription_keeps_what_was_missed_or_unread_until_it_is_removed(client):
    async with client.subscribe("/topic/a", durable="mine"):
        await client.publish("/topic/a", "unread")
    await client.publish("/topic/a", "missed")
    async with client.subscribe("/topic/a", durable="mine") as messages:
        assert [message.text for message in await take(messages, 2)] == ["unread", "missed"]
    await client.publish("/topic/a", "removed")
    await client.unsubscribe("mine")
    async with client.subscribe("/topic/a", durable="mine") as messages:
        await client.publish("/topic/a", "new")
        assert (await anext(messages)).text == "new"


async def test_browsing_takes_nothing_and_a_delayed_message_comes_later(client, turtleship_broker):
    await client.publish("/queue/a", "later", headers={"x-delay": "60000"})
    for text in "123":
        await client.publish("/queue/a", text, headers={"browser": "end"})
    assert [message.text for message in await client.browse("/queue/a", limit=2)] == ["1", "2"]
    assert len(await client.browse("/queue/a")) == 3
    with pytest.raises(Refused, match="Only a queue can be browsed"):
        await client.browse("/topic/a")
    turtleship_broker.advance(60)
    async with client.subscribe("/queue/a") as messages:
        assert {message.text for message in await take(messages, 4)} == {"1", "2", "3", "later"}
