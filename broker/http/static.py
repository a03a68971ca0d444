"""The browser client's files.

The page asks for them under a digest of them all. A browser may then keep them for good, so a
reload fits in a duel's grace even on a slow link, and an upgrade never mixes old with new.
"""

import hashlib
from functools import cache
from pathlib import Path

from websockets.http11 import Response

from broker.http.responses import plain, reply

WEB = Path(__file__).parent.parent / "web"
STATIC = "/static/"
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https:; "
    "connect-src 'self' ws://{host} wss://{host}; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
FOR_GOOD = "max-age=31536000, immutable"


def static_file(path: str, host: str, *, relay: bool) -> Response:
    name = "index.html" if path == "/" else path.removeprefix(STATIC)
    folder, _, rest = name.partition("/")
    if folder.startswith("@"):  # another release's too: during an upgrade, its page may ask here
        name = rest
    if (body := _files().get(name)) is None:
        return plain(404, "Nothing is here. The game is at /, and STOMP at /ws.")
    if name == "index.html":
        body = body.replace(STATIC.encode(), f"{STATIC}{_edition()}/".encode())
        body = body if relay else body.replace(b'data-relay="on"', b'data-relay="off"')
    caching = FOR_GOOD if folder == _edition() else "no-store"
    response = reply(200, body, MEDIA_TYPES[Path(name).suffix], caching=caching)
    response.headers["Content-Security-Policy"] = CONTENT_POLICY.format(host=host)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@cache
def _files() -> dict[str, bytes]:
    files = (file for file in sorted(WEB.rglob("*")) if file.suffix in MEDIA_TYPES)
    return {file.relative_to(WEB).as_posix(): file.read_bytes() for file in files}


@cache
def _edition() -> str:
    return "@" + hashlib.sha256(b"".join(_files().values())).hexdigest()[:12]
