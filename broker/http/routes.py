"""The HTTP routes. What only one route needs is imported at its first request."""

import asyncio
import io
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from broker.connection.connections import Connections
from broker.http.exchange import HttpRequest, HttpResponse, json, no_content, plain, reply
from broker.http.handshake import below_endpoints
from broker.http.public_address import PublicAddress, asked_host, public_address
from broker.http.static import MEDIA_TYPES, page_file, screen_file
from broker.transport.addresses import EVERY_INTERFACE, Address, is_loopback, lan_address
from game.plugins.catalog import Catalog
from game.service.service import SessionService
from game.store.errors import StoreError

METHODS = ("GET", "HEAD", "OPTIONS")
PUBLISH_METHODS = ("POST", "OPTIONS")
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_ENTRY_CODE = re.compile(r"[0-9]{6}")
_SCREEN_FILE = re.compile(r"/games/([^/]+)/(.+)")


class Routes:
    """Answers every request but a WebSocket upgrade."""

    def __init__(self, connections: Connections, games: Catalog, service: SessionService) -> None:
        self._connections = connections
        self._settings = connections.settings
        self._games = games
        self._service = service
        self._scrape: asyncio.Task[bytes] | None = None

    def respond(
        self, request: HttpRequest, address: Address, read_body: Callable[[], Awaitable[bytes]]
    ) -> HttpResponse | Awaitable[HttpResponse]:
        methods = PUBLISH_METHODS if request.path.startswith("/publish/") else METHODS
        if request.method not in methods:
            response = plain(405, f"This path takes {', '.join(methods)}.")
        elif request.method == "POST":
            from broker.http.publish import publish

            return publish(self._connections, request, address, read_body)
        elif request.method == "OPTIONS":
            # Some load balancers check health with OPTIONS.
            is_down = request.path == "/health" and not self._is_up()
            response = self._health() if is_down else no_content()
        elif request.path == "/metrics":
            return self._metrics_page()
        else:
            response = self._get(request) or plain(404, "Not found. The page is at /, and STOMP at /ws.")
        if response.status in (204, 405):
            response.headers["Allow"] = response.headers["Access-Control-Allow-Methods"] = ", ".join(methods)
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Login, Passcode"
        return response

    def _get(self, request: HttpRequest) -> HttpResponse | None:
        path, host, address = request.path, asked_host(request), public_address(request, self._settings)
        match path:
            case "/health":
                return self._health()
            case "/asyncapi.json":
                from broker.http.asyncapi import with_server

                return json(with_server(self._asyncapi, address))
            case "/games.json":
                return json(self._descriptions)
            case "/invite.json" | "/qr.svg":
                return self._invitation(request, address)
            case "/turtleship.js":
                return page_file("/static/turtleship.js", host)
            case "/turtleship.d.ts":
                return page_file("/static/types/turtleship.d.ts", host)
        if found := _SCREEN_FILE.fullmatch(path):
            folder = game.screen if (game := self._games.get(found[1])) else None
            return screen_file(folder, found[2], host) if isinstance(folder, Path) else None
        return page_file(path, host) or self._sockjs_page(path)

    def _is_up(self) -> bool:
        return self._service.store_is_up and not self._connections.stopping

    def _health(self) -> HttpResponse:
        return json({"status": "UP"}) if self._is_up() else json({"status": "DOWN"}, 503)

    def _sockjs_page(self, path: str) -> HttpResponse | None:
        if "/info" in (rests := below_endpoints(self._settings.endpoint, path)):
            info = {"websocket": True, "origins": ["*:*"], "cookie_needed": False}
            return json(info | {"entropy": secrets.randbits(31)})
        return plain(200, "Welcome to SockJS!") if rests & {"", "/"} else None

    @cached_property
    def _asyncapi(self) -> dict[str, object]:
        from broker.http.asyncapi import describe

        return describe(self._games)

    @cached_property
    def _descriptions(self) -> object:
        from game.plugins.description import describe_games

        return describe_games(self._games)

    async def _metrics_page(self) -> HttpResponse:
        if self._scrape is None or self._scrape.done():  # requests that overlap share the work
            self._scrape = asyncio.create_task(self._render_metrics())
        return reply(200, await self._scrape, METRICS_TYPE)

    async def _render_metrics(self) -> bytes:
        service, census = self._service, {}
        with suppress(StoreError):
            census = await service.census() if service.store_is_up else {}
        return self._connections.log.metrics.render(census, store_is_up=service.store_is_up)

    def _invitation(self, request: HttpRequest, address: PublicAddress) -> HttpResponse:
        code = request.query.get("code", "")
        if not _ENTRY_CODE.fullmatch(code):
            return plain(400, "`code` must be six digits.")
        if is_loopback(address.name) and self._settings.host in EVERY_INTERFACE:
            # On a phone, localhost is the phone.
            address = address._replace(name=lan_address() or address.name)
        url = f"{address.page_url}?code={code}"
        if request.path == "/invite.json":
            return json({"url": url})
        import segno

        image = io.BytesIO()
        segno.make_qr(url).save(image, kind="svg", light="#fff", omitsize=True)
        return reply(200, image.getvalue(), MEDIA_TYPES[".svg"])
