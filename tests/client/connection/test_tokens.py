"""Tokens that expire, and a function that supplies new ones."""

import asyncio
import time

import jwt
import pytest

from client import ConnectionFailed, GameStateDto, LoginRefused, Refused, connect

SECRET = "a secret that is long enough for HS256"
NEWS = "/topic/news"

pytestmark = pytest.mark.turtleship(jwt_secret=SECRET)


def token(seconds=600, may_read=(NEWS,), secret=SECRET):
    return jwt.encode({"sub": "mina", "exp": time.time() + seconds, "stomp": {"subscribe": may_read}}, secret)


async def test_a_seat_outlives_its_token_with_no_drop(turtleship_broker):
    """It lasts as long as a client whose token, made later, is not renewed."""
    supplied = []

    async def supply():
        supplied.append(token(600 if supplied else 4))
        return supplied[-1] + "\n"  # as read from a file

    async with connect(turtleship_broker.url, token=supply) as renewing:
        mina, second = await renewing.create("Mina"), await renewing.create("Mina")
        with pytest.raises(LoginRefused, match="expired"):
            async with connect(turtleship_broker.url, token=token(4)) as fixed:
                await (await fixed.create("Mina")).until(lambda _: False)
        assert (mina.user_id, len(supplied)) == ("mina", 2)
        for seat in mina, second:
            await seat.send("delete")
            assert {type(update) async for update in seat} == {GameStateDto}


async def test_a_grant_that_the_next_token_lacks_ends_its_subscription_aloud(turtleship_broker):
    grants = [NEWS]
    async with connect(turtleship_broker.url, token=lambda: token(2, grants)) as client:
        with pytest.raises(Refused) as refusal:
            await client.publish(NEWS, "hi")
        assert refusal.value.reason == "not-allowed"
        async with client.subscribe(NEWS) as news:
            grants.clear()
            with pytest.raises(Refused, match=NEWS):
                await asyncio.wait_for(anext(news), 30)


async def test_a_refused_token_is_replaced_once(turtleship_broker):
    stale = token(secret=SECRET[::-1])
    async with connect(turtleship_broker.url, token=iter([stale, token()]).__next__) as client:
        assert (await client.create("Mina")).user_id == "mina"
    with pytest.raises(LoginRefused):
        async with connect(turtleship_broker.url, token=lambda: stale):
            pass


async def test_a_function_that_fails_is_named(turtleship_broker):
    with pytest.raises(ConnectionFailed, match="token function failed: KeyError"):
        async with connect(turtleship_broker.url, token=lambda: {}["token"]):
            pass
