"""Which view shows which game."""

from msgspec.structs import replace

from client.console.games.description import Description
from client.console.games.lee_soon_sin import messages as coin_messages
from client.console.games.lee_soon_sin.view import CoinView
from client.console.games.minesweeper import messages as mine_messages
from client.console.games.minesweeper.view import DuelView, FieldView
from client.console.games.plugin.view import PluginView
from client.console.games.twenty48.view import RaceView
from client.console.games.view import GameView, ViewedSeat
from client.console.messages import common
from client.console.messages.phrase import LANGUAGES
from client.console.ui.screen import Screen

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": DuelView,
    "minesweeper-solo": FieldView,
    "2048": RaceView,
}
OPTION_WORDS = {"lee-soon-sin": coin_messages.OPTION_WORDS, "minesweeper-solo": mine_messages.OPTION_WORDS}


def make_view(screen: Screen, seat: ViewedSeat, game: Description) -> GameView:
    return VIEWS.get(game.name, PluginView)(screen, seat, game)


def with_own_words(game: Description) -> Description:
    """A built-in game's title and options in the console's words."""
    if game.name not in VIEWS:
        return game
    phrases = OPTION_WORDS.get(game.name, {})
    words = {lang: {key: getattr(phrase, lang) for key, phrase in phrases.items()} for lang in LANGUAGES}
    return replace(game, title=common.GAMES[game.name]._asdict(), words=words, summary={})
