"""The browser client's files, and the screens that games bring.

The page asks for its files under a digest of them all. A browser may then cache them permanently, so a
reload is quick even on a slow link, and an upgrade never mixes old files with new.
"""

import hashlib
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from broker.http.exchange import HttpResponse, reply

WEB = Path(__file__).parent.parent / "web"
MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".ts": "text/plain; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https:; "
    "connect-src 'self' ws://{host} wss://{host}; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
IMMUTABLE = "max-age=31536000, immutable"


def page_file(path: str, host: str) -> HttpResponse | None:
    name = path.removeprefix("/static/")
    folder, _, rest = name.partition("/")
    if folder.startswith("@"):  # another release's too: during an upgrade, its page may ask here
        name = rest
    if name in ("/", "index.html"):
        return _reply(_index(), "text/html; charset=utf-8", host)
    if (body := _files().get(name)) is None:
        return None
    return _reply(
        body, MEDIA_TYPES[Path(name).suffix], host, IMMUTABLE if folder == _digest() else "no-store"
    )


def screen_file(folder: Path, name: str, host: str) -> HttpResponse | None:
    """A file of a game's own screen. An author's edit shows at the next reload."""
    name = unquote(name)
    if len(name) > 256 or any(
        part[:1] in ("", ".") or "\\" in part or ":" in part for part in name.split("/")
    ):
        return None
    file = folder / name
    try:
        media_type = MEDIA_TYPES[file.suffix.lower()]
        body = _read(file, file.stat().st_mtime_ns)
    except (KeyError, OSError, ValueError):
        return None
    return _reply(body, media_type, host)


def _reply(body: bytes, media_type: str, host: str, caching: str = "no-store") -> HttpResponse:
    response = reply(200, body, media_type, caching=caching)
    response.headers["Content-Security-Policy"] = CONTENT_POLICY.format(host=host)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@lru_cache(maxsize=256)
def _read(file: Path, _modified_at: int) -> bytes:
    return file.read_bytes()


@cache
def _index() -> bytes:
    page = (WEB / "index.html").read_bytes()
    return page.replace(b"static/", f"static/{_digest()}/".encode())


@cache
def _files() -> dict[str, bytes]:
    files = (file for file in sorted(WEB.rglob("*")) if file.suffix in MEDIA_TYPES)
    return {file.relative_to(WEB).as_posix(): file.read_bytes() for file in files}


@cache
def _digest() -> str:
    return "@" + hashlib.sha256(b"".join(_files().values())).hexdigest()[:12]
