"""The operator's commands, for sessions and queues. They act through the store, on any broker."""

from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from broker.destinations.handler import Connection, Handler
from broker.destinations.queues.headers import QUEUE
from broker.stomp.actions import Send
from broker.stomp.messages import OutgoingMessage
from game.core.bodies import convert, read_fields, user_id_of
from game.core.model.inputs import Policy
from game.core.model.session import BY_CODE
from game.core.model.step import encode_error
from game.logger import Logger
from game.service.clock import Clock
from game.service.room.entrance_bodies import entry_code_of
from game.service.service import SessionService
from game.store.contract import Store
from game.store.errors import StoreError, StoreSilent
from game.store.queues import PRIVATE, SUBSCRIPTION, Deletion, Exchange
from game.wire.errors import ErrorType, Refusal, invalid_request
from game.wire.text import clean_text

ADMIN = "/app/admin/"
REPLIES = f"{ADMIN}replies"
VERBS = "sessions", "show", "history", "end", "kick", "queues", "purge", "unsubscribe"


class Arguments(Struct, rename="camel", omit_defaults=True):
    """The body of any admin command."""

    session_id: str | int = ""  # or an entry code
    user_id: str | int = ""
    queue: str = ""
    game: str | int | None = None  # 2048 is a name
    limit: Annotated[int, Meta(ge=1, le=1_000)] = 100
    start: int = msgspec.field(default=0, name="from")


@dataclass(eq=False)
class AdminHandler(Handler):
    """Carries out the commands of a connection that gave the admin token, and logs each."""

    service: SessionService
    store: Store
    policy: Policy
    clock: Clock
    log: Logger
    admin_only = (REPLIES, *(ADMIN + verb for verb in VERBS))

    def accepts_send(self, destination: str) -> bool:
        return destination.removeprefix(ADMIN) in VERBS

    def accepts_subscription(self, destination: str) -> bool:
        return destination == REPLIES

    def send(self, connection: Connection, send: Send) -> None:
        connection.wait_for(self._answer(connection, send))

    async def _answer(self, connection: Connection, send: Send) -> None:
        verb, arguments, outcome = send.destination.removeprefix(ADMIN), Arguments(), "ok"
        try:
            arguments = convert(read_fields(send.body, self.policy), Arguments)
            body = msgspec.json.encode(await self._carry_out(verb, arguments))
        except (Refusal, StoreError) as error:
            refusal = self.service.refusal_for(error)
            body = encode_error(refusal, None, None, self.policy, refusal.reason)
            outcome = refusal.error_type.value
        who = {"connection": connection.id, "address": connection.address.name}
        self.log.warning("admin", verb=verb, outcome=outcome, arguments=msgspec.to_builtins(arguments), **who)
        headers = {"content-type": "application/json", "outcome": outcome}
        if "request-id" in send.headers:
            headers["request-id"] = send.headers["request-id"]
        for subscription in [each for each in connection.subscriptions if each.destination == REPLIES]:
            connection.transport.deliver(subscription, OutgoingMessage(headers, body))

    async def _carry_out(self, verb: str, arguments: Arguments) -> object:
        if verb == "sessions":
            game = None if arguments.game is None else str(arguments.game)
            return {"sessions": await self.service.summaries(game, arguments.limit)}
        if verb == "queues":
            summaries = await self.store.queues.summaries(self.clock.now())
            return {"queues": [replace(each, name=_destination_of(each.name)) for each in summaries]}
        if verb == "purge":
            return await self._purge(arguments.queue)
        if verb == "unsubscribe":
            return await self._unsubscribe(arguments.queue)
        session_id = await self._session_id(arguments.session_id)
        if verb == "show":
            return Raw(await self.service.inspect(session_id))
        if verb == "history":
            return await self.service.archive.export(session_id, arguments.start)
        if verb == "end":
            await self.service.end(session_id)
            return {"sessionId": session_id}
        user_id = user_id_of(arguments.user_id)
        await self.service.kick(session_id, user_id)
        return {"sessionId": session_id, "userId": user_id}

    async def _purge(self, given: str) -> object:
        name, purged = given.removeprefix(QUEUE), 0
        if not name or (name == given and name.startswith("/") and not name.startswith(PRIVATE)):
            raise invalid_request(f"`queue` must be a queue's name, such as jobs or {QUEUE}jobs.")
        try:
            async for count in self.store.queues.purge(name):
                purged += count
        except StoreError as error:
            how_many = f"at least {purged}" if isinstance(error, StoreSilent) else purged
            detail = f"The store failed after {how_many} messages were deleted. The rest are still queued."
            raise Refusal(self.service.refusal_for(error).error_type, detail) from None
        return {"name": _destination_of(name), "purged": purged}

    async def _unsubscribe(self, name: str) -> object:
        queues = self.store.queues
        if not name.startswith(SUBSCRIPTION) or name not in await queues.declared():
            raise invalid_request("`queue` must be a durable subscription's name, as `queues` lists it.")
        await queues.exchange(Exchange(self.clock.now(), changes=[Deletion(name)]))
        if name in await queues.declared():
            raise invalid_request("The durable subscription has a subscriber, so it stays.")
        return {"name": name}

    async def _session_id(self, id_or_code: str | int) -> str:
        if not (code := entry_code_of(id_or_code)):
            return clean_text(str(id_or_code), "sessionId", 64)
        if session_id := await self.store.find(BY_CODE, code):
            return session_id
        raise Refusal(ErrorType.INVALID_ENTRY_CODE, "No unfinished session has this code.")


def _destination_of(queue: str) -> str:
    return queue if queue.startswith(PRIVATE) else QUEUE + queue
