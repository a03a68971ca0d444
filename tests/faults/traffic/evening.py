"""A table that uses every verb of the room, one after another, and then plays a rematch."""

import asyncio
from contextlib import AsyncExitStack, suppress

from client import ConnectionFailed, GameErrorDto, GameEventDto, Refused
from tests.faults.traffic.table import ROOM_OPTIONS, Table, persist

EVENING_OPTIONS = ROOM_OPTIONS | {"handover": True, "lateJoin": True, "listed": True}


class Evening(Table):
    """A failed assertion becomes the history's failure."""

    async def play(self):
        async with AsyncExitStack() as self._clients:
            host, guest = await self._open_the_room()
            onlooker = await self._client(self._clients, "watcher")
            watcher = await persist(onlooker.watch, host.state.entry_code)
            heard = host.updates()
            await self._do(host, "start-game", again_after="INSUFFICIENT_PLAYERS")
            await self._do(host, "start-playing", again_after="INSUFFICIENT_PLAYERS", force=True)
            latecomer, pest = await self._join(host, "p2"), await self._join(host, "p3")
            for seat in guest, latecomer, pest:
                await self._chat(seat)
            await self._kick(host, pest)
            await self._do(host, "make-president", again_after="INVALID_REQUEST", targetId=guest.user_id)
            await self._think()
            with suppress(Refused):  # if its answer is lost, the seat is gone when it reconnects
                await persist(guest.send, "leave")
            await guest.close()
            await host.until(lambda state: len(state.members) == 2 and state.president_id != guest.user_id)
            await self._end(host, latecomer)
            await self._rematch(host, latecomer, watcher)
            lines = [each.data["text"] async for each in heard if isinstance(each, GameEventDto)]
            assert len(lines) == len(set(lines)), f"chat was repeated: {lines}"

    async def _open_the_room(self):
        client = await self._client(self._clients, "p0")
        host = await persist(client.create, "P0", user_id="p0", room_options=EVENING_OPTIONS)
        self._session_id = host.state.session_id
        await self._find_in_the_list(client, host.state.entry_code)
        (bot,) = (member for member in (await self._do(host, "add-bot")).members if member.bot)
        await self._do(host, "kick", targetId=bot.user_id)
        stray = await self._client(self._clients, "stray")
        abandoned = await persist(stray.create, "Stray", room_options={"graceSeconds": 30})
        await abandoned.close()
        return host, await self._join(host, "p1")

    async def _find_in_the_list(self, client, code):
        """A room is left out while its host is reconnecting. If it never comes, the table is stuck."""
        while True:
            listed = [room.entry_code for room in await persist(client.list_sessions)]
            if code in listed or len(listed) == 50:
                return
            await self._think()

    async def _join(self, host, user_id):
        await self._think()
        client = await self._client(self._clients, user_id)
        return await persist(client.join, host.state.entry_code, user_id.title(), user_id=user_id)

    async def _chat(self, seat):
        await self._think()
        try:
            with suppress(ConnectionFailed):
                await seat.say(f"I am {seat.user_id}")
        except Refused as refusal:  # chat is not retried, so it meets the store's trouble
            assert refusal.code in ("NETWORK_TIMEOUT", "INTERNAL_SERVER_ERROR"), refusal

    async def _kick(self, host, pest):
        await self._do(host, "kick", targetId=pest.user_id)
        async for update in pest:
            if isinstance(update, GameErrorDto) and update.error_type == "CONNECTION_LOST":
                assert update.reason == "kicked", f"a kicked player was told {update}"
                return

    async def _end(self, *seats):
        state = await persist(seats[0].send, "get-state")
        president = next(seat for seat in seats if seat.user_id == state.president_id)
        final = await self._do(president, "delete")
        assert len(final.members) == len(seats), f"it ended with {final.members}"
        self.history.results[final.session_id] = final.result

    async def _rematch(self, one, other, watcher):
        await self._think()
        self._is_moving = True
        seats = await asyncio.gather(persist(one.rematch), persist(other.rematch))
        seats.append(await persist(watcher.rematch))
        sessions = {seat.state.session_id for seat in seats}
        assert len(sessions) == 1, f"one rematch made the sessions {sessions}"
        await self._end(*seats[:2])

    async def _do(self, seat, verb, again_after=None, **body):
        """`again_after` is the refusal that another player's reconnecting can cause."""
        while True:
            await self._think()
            command = await self._send(seat, verb, body)
            if command.after:
                return command.after
            assert command.refusal == again_after, f"{verb} was refused with {command.refusal}"
