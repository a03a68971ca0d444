"""The HTTP routes."""

import io
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import parse_qs

from websockets.http11 import Request, Response

from broker.http.origins import allows_origin
from broker.http.responses import header, json, plain, reply
from broker.http.static import MEDIA_TYPES, static_file
from broker.metrics import Metrics
from broker.settings import Settings
from broker.transport.addresses import EVERY_INTERFACE, is_loopback, lan_address
from game.catalog import Catalog
from game.service.service import SessionService
from game.store.contract import StoreError

METHODS = ("GET", "HEAD", "OPTIONS")

_HOST = re.compile(r"(?P<name>[\w.-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(?P<port>:[0-9]{1,5})?", re.ASCII)
_ENTRY_CODE = re.compile(r"[0-9]{6}")


class Routes:
    """Answers every request but a WebSocket upgrade."""

    def __init__(
        self,
        settings: Settings,
        games: Catalog,
        service: SessionService,
        metrics: Metrics,
        is_stopping: Callable[[], bool],
    ) -> None:
        self._settings = settings
        self._games = games
        self._service = service
        self._metrics = metrics
        self._is_stopping = is_stopping

    async def respond(self, request: Request, *, from_proxy: bool) -> Response:
        if request.method not in METHODS:
            response = plain(405, f"The broker answers {', '.join(METHODS)}.")
        elif request.method == "OPTIONS":
            response = reply(204, b"", "text/plain")
        else:
            response = await self._get(request, from_proxy)
        if response.status_code in (204, 405):
            response.headers["Allow"] = response.headers["Access-Control-Allow-Methods"] = ", ".join(METHODS)
        origin = header(request, "Origin")
        if origin and allows_origin(self._settings.allow_origin, origin, header(request, "Host")):
            response.headers["Access-Control-Allow-Origin"] = origin
            response.headers["Access-Control-Allow-Credentials"] = "true"  # SockJS always asks with them
        return response

    async def _get(self, request: Request, from_proxy: bool) -> Response:
        path, _, query = request.path.partition("?")
        host = _HOST.fullmatch(header(request, "Host")) or _HOST.fullmatch("localhost")
        assert host
        says_https = from_proxy and header(request, "X-Forwarded-Proto") == "https"
        secure = says_https or self._settings.tls_cert is not None
        match path:
            case "/health":
                is_up = self._service.store_is_up and not self._is_stopping()
                return json({"status": "UP" if is_up else "DOWN"}, 200 if is_up else 503)
            case "/metrics":
                return await self._metrics_page()
            case "/asyncapi.json":
                from broker.http.asyncapi import describe

                return json(describe(self._games, host[0], secure=secure))
            case "/ws/info":
                info = {"websocket": True, "origins": ["*:*"], "cookie_needed": False}
                return json(info | {"entropy": secrets.randbits(31)})
            case "/ws" | "/ws/":
                return plain(200, "Welcome to SockJS!")
            case "/invite.json" | "/qr.svg":
                return self._invitation(path, query, host, secure)
        return static_file(path, host[0], relay=not self._settings.no_relay)

    async def _metrics_page(self) -> Response:
        service, census = self._service, {}
        with suppress(StoreError):
            census = await service.census() if service.store_is_up else {}
        text = self._metrics.render(census, store_is_up=service.store_is_up)
        return reply(200, text, "text/plain; version=0.0.4; charset=utf-8")

    def _invitation(self, path: str, query: str, host: re.Match[str], secure: bool) -> Response:
        code = parse_qs(query).get("code", [""])[0]
        if not _ENTRY_CODE.fullmatch(code):
            return plain(400, "`code` must be six digits.")
        name = host["name"]
        if is_loopback(name) and self._settings.host in EVERY_INTERFACE:
            name = lan_address() or name  # on a friend's phone, localhost is the phone
        url = f"{'https' if secure else 'http'}://{name}{host['port'] or ''}/?code={code}"
        if path == "/invite.json":
            return json({"url": url})
        import segno

        image = io.BytesIO()
        segno.make_qr(url).save(image, kind="svg", light="#fff", omitsize=True)
        return reply(200, image.getvalue(), MEDIA_TYPES[".svg"])
