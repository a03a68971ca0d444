"""Tables seated through the library."""

from client import GameStateDto


async def coin_game(host, guest):
    """Mina and Jun, each through a client, in a game with real coins at Mina's first turn."""
    mina = await host.create("Mina", user_id="mina")
    jun = await guest.join(mina.state.entry_code, "Jun", user_id="jun")
    await mina.send("start-game")
    await mina.send("register-order")
    await jun.send("register-order")
    started = await mina.send("start-playing")
    await jun.until(lambda state: state.version == started.version)
    return mina, jun


async def next_news(seat):
    """The next event or notice."""
    async for update in seat:
        if not isinstance(update, GameStateDto):
            return update
    raise AssertionError("the updates ended")
