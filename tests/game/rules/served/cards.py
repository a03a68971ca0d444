"""Games that use the parts of the contract that the built-in ones do not."""

from msgspec import Struct

from game import Game, Move, View


class Deck(Struct):
    cards: list[str]


def jam(state, room, user_id, body):
    raise ZeroDivisionError


class Cards(Game[dict]):
    """A card each, which only its holder sees."""

    state_type = dict[str, str]
    options_type = Deck
    moves = {"jam": Move(jam, president_only=True)}

    def setup(self, options):
        return dict(zip(["ann", "bob"], options.cards, strict=True))

    def view(self, state, room):
        return View(board="face down", private_boards=state)


class Hands(Cards):
    """The next release, where a player may hold several."""

    state_type = dict[str, list[str]]
    state_format = 2

    def upgrade(self, stored, state_format):
        return {player: [card] for player, card in stored.items()} if state_format == 1 else stored
