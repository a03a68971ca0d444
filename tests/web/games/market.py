"""A game with every kind of field, for the generic screen. It announces each order as it was received."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from game import Announcement, ErrorType, Game, Move, Outcome, Refusal, Result, UserId, View

Fruit = Literal["apple", "blood-orange", "pear"]


class Options(Struct, frozen=True, rename="camel"):
    starting_coins: Annotated[int, Meta(ge=1, le=9, description="For each trader")] = 3
    motto: str | None = None


class Address(Struct, frozen=True):
    street: Annotated[str, Meta(max_length=20)]
    floor: int | None = None


class Cash(Struct, frozen=True, tag="cash"):
    pass


class Credit(Struct, frozen=True, tag="credit"):
    days: int = 30


class Order(Struct, frozen=True, rename="camel"):
    fruit: Fruit
    kilos: Annotated[float, Meta(gt=0, le=5)]
    seller: UserId
    address: Address
    payment: Cash | Credit
    gift_wrap: bool = False
    witnesses: Annotated[tuple[UserId, ...], Meta(max_length=1)] = ()
    notes: tuple[str, ...] = ()
    tips: dict[UserId, int] = {}
    return_address: Address | None = None


class Accuse(Struct, frozen=True):
    suspect: UserId


class Stalls(Struct, frozen=True):
    options: Options
    traders: tuple[str, ...] = ()
    closes_at: int | None = None
    orders: tuple[Order, ...] = ()
    thief: str | None = None


def order(state, room, user_id, body):
    if body.fruit == "pear":
        raise Refusal(ErrorType.INVALID_MOVE, "No pears.", "sold-out")
    news = (
        Announcement("ordered", {"buyer": user_id, "fruit": body.fruit}),
        Announcement("receipt", msgspec.to_builtins(body)),
    )
    return Outcome(replace(state, orders=(*state.orders, body)), news)


def haggle(state, room, user_id, body):
    raise Refusal(ErrorType.WRONG_GAME_STATE, "Prices are fixed today.")


class Market(Game[Stalls]):
    state_type = Stalls
    options_type = Options
    max_players = 4
    moves = {
        "order": Move(order, Order),
        "haggle": Move(haggle),
        "accuse": Move(lambda state, room, user_id, body: replace(state, thief=body.suspect), Accuse),
    }
    words = {
        "en": {
            "refusal.sold-out": "That is sold out.",
            "event.ordered": "{buyer} ordered {fruit}.",
            "value.blood-orange": "Blood oranges",
            "result.caught": "The thief was caught.",
        },
        "ko": {"stage.open-for-trade": "영업 중", "event.ordered": "{buyer} 님이 주문했습니다."},
    }

    def setup(self, options):
        return Stalls(options)

    def start(self, state, room):
        return replace(state, traders=tuple(room.present), closes_at=room.now + 600_000)

    def view(self, state, room):
        board = {
            "motto": state.options.motto,
            "firstTrader": state.traders[0] if state.traders else None,
            "purses": {
                each: {"coins": state.options.starting_coins, "broke": False} for each in state.traders
            },
            "sold": [each.fruit for each in state.orders],
            "floorPlan": [["apple", None], [None, "pear"]],
        }
        moves = {
            each: {"accuse": {"suspect": [other for other in room.present if other != each]}}
            if state.orders
            else {"order": {}, "haggle": {}}
            for each in state.traders
        }
        return View(board=board, stage="open-for-trade", moves=moves, ends_at=state.closes_at)

    def result(self, state, room):
        return state.thief and Result("caught", (), (state.thief,))
