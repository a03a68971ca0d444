from tests.game.service.conftest import (  # noqa: F401
    _turtleship_parts,
    broker,
    clock,
    faulty,
    log,
    store,
    url,
)
