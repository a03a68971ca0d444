"""The coin game's fields, which the specification puts in every game's state."""

from itertools import product
from typing import Any, Literal

CoinState = Literal["head", "tail"]
Coins = tuple[CoinState | None, CoinState | None]

_FIELDS = {
    (way, first, second): {"is_clockwise": way, "first_coin_state": first, "second_coin_state": second}
    for way, first, second in product([True, False], *[[None, "head", "tail"]] * 2)
}


def coin_fields(clockwise: bool = True, coins: Coins = (None, None)) -> dict[str, Any]:
    try:
        return _FIELDS[bool(clockwise), *coins]
    except KeyError:
        raise ValueError("a View's coins are two of None, 'head' and 'tail'") from None
