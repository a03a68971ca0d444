"""Turns a SEND to /app into a request for the session service."""

import re

from broker.stomp.actions import Send
from broker.stomp.destinations import APP
from game.errors import ErrorType, OverLimit, invalid_request
from game.sessions.requests import Caller, Request, verb_of
from game.sessions.service import SessionService

_PATH = re.compile(rf"{APP}(?:session/([^/]*)/?)?(.{{0,64}})", re.DOTALL)  # no verb is longer
_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


def route(send: Send, caller: Caller, service: SessionService) -> None:
    path = _PATH.match(send.destination)
    assert path, "a command's destination starts with /app/"
    session_id, verb = path.groups()
    request = Request(caller, verb_of(verb), session_id, send.body)
    if (request_id := send.headers.get("request-id")) is not None:
        if not _REQUEST_ID.fullmatch(request_id):
            service.refuse(request, invalid_request("The `request-id` header takes 1 to 64 of A-Za-z0-9_-."))
            return
        request.request_id = request_id
    if send.over_rate:
        request.logged = send.over_rate == 1  # or a flood would fill the disk
        service.refuse(
            request, OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "rate-limit", "Too many frames a second")
        )
    else:
        service.handle(request)
