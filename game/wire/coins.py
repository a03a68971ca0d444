"""The coin game's fields, which the specification puts in every game's state."""

from typing import Literal

CoinState = Literal["head", "tail"]
Coins = tuple[CoinState | None, CoinState | None]
