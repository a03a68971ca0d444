"""A table that keeps its room: options, stored chat, a ban, a pause, a stand-in, and then another game."""

import asyncio
from contextlib import AsyncExitStack, suppress

from client import Refused
from tests.faults.traffic.evening import Evening
from tests.faults.traffic.table import ROOM_OPTIONS, persist

DROP_SECONDS = 0.5  # a drop that a killed broker missed takes much longer


class KeptRoom(Evening):
    """A failed assertion becomes the history's failure."""

    async def play(self):
        async with AsyncExitStack() as self._clients:
            client = await self._client(self._clients, "p0")
            host = await persist(client.create, "P0", user_id="p0", room_options=ROOM_OPTIONS)
            self._session_id, code = host.state.session_id, host.state.entry_code
            await self._do(host, "set-options", roomOptions={"keepSeconds": 600})
            guest = await self._join(host, "p1")
            await self._ban(host)
            said = [await self._say(host, "first"), await self._say(guest, "second")]
            await self._do(host, "start-game", again_after="INSUFFICIENT_PLAYERS")
            await self._do(host, "start-playing", again_after="INSUFFICIENT_PLAYERS", force=True)
            await self._pause(host)
            guest = await self._stand_in_for(guest, host)
            await self._end(host, guest)

            self._is_moving = True
            seats = await asyncio.gather(persist(host.rematch, game="2048"), persist(guest.rematch))
            said.append(await self._say(seats[1], "third"))
            state = await persist(seats[0].send, "get-state")
            found = state.entry_code, state.game, state.president_id, [each.games for each in state.standings]
            assert found == (code, "2048", "p0", [1, 1]), f"the next game had {found}"
            lines = [line.data["text"] for line in await persist(seats[0].chat)]
            assert lines == said, f"the room's chat was {lines}"
            await self._end(*seats)

    async def _say(self, seat, text):
        await self._think()
        await persist(seat.say, text)
        return text

    async def _ban(self, host):
        await self._kick(host, await self._join(host, "p2"))
        try:
            await self._join(host, "p2")
        except Refused as refusal:
            assert refusal.reason == "kicked", refusal
        else:
            raise AssertionError("a kicked player came back")

    async def _pause(self, host):
        before = await self._do(host, "pause")
        await self._think()
        after = await persist(host.send, "get-state")
        assert (after.paused, after.remaining_ms) == (True, before.remaining_ms), "a pause did not hold"
        assert not (await self._do(host, "unpause")).paused

    async def _stand_in_for(self, guest, host):
        token = guest.resume_token
        await guest.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(DROP_SECONDS):
                await host.until(lambda state: not state.members[1].connected)
        with suppress(Refused):  # if the guest still counts as present
            state = await persist(host.send, "add-bot", targetId="p1")
            assert state.members[1].stand_in, "no bot stood in"
        await self._think()
        back = await persist((await self._client(self._clients, "p1 again")).resume, token)
        assert not back.state.members[1].stand_in, "the bot kept the seat"
        return back
