"""Which game was named, and which view shows it."""

from msgspec.structs import replace

from client.console.games.description import Description
from client.console.games.lee_soon_sin import messages as coin_messages
from client.console.games.lee_soon_sin.view import CoinView
from client.console.games.minesweeper import messages as mine_messages
from client.console.games.minesweeper.view import DuelView, FieldView
from client.console.games.plugin.view import PluginView
from client.console.games.twenty48.view import RaceView
from client.console.games.view import GameView, ViewedSeat
from client.console.messages import LANGUAGES, common
from client.console.ui.screen import Screen
from client.console.ui.typed import look_up, not_one_of

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": DuelView,
    "minesweeper-solo": FieldView,
    "2048": RaceView,
}
OPTION_WORDS = {"lee-soon-sin": coin_messages.OPTION_WORDS, "minesweeper-solo": mine_messages.OPTION_WORDS}
DEFAULT_OPTIONS: dict[str, dict[str, object]] = {"lee-soon-sin": {"serverCoins": True}}

Games = dict[str, Description]


def make_view(screen: Screen, seat: ViewedSeat, games: Games) -> GameView:
    return VIEWS.get(seat.state.game, PluginView)(screen, seat, find_game(seat.state.game, games))


def with_own_words(game: Description) -> Description:
    """A built-in game's title and options in the console's words."""
    if game.name not in VIEWS:
        return game
    phrases = OPTION_WORDS.get(game.name, {})
    words = {lang: {key: getattr(phrase, lang) for key, phrase in phrases.items()} for lang in LANGUAGES}
    return replace(game, title=common.GAMES[game.name]._asdict(), words=words, summary={})


def game_named(typed: str, games: Games) -> str | None:
    """A game goes by its name, or by its title in any language."""
    titles = {title.replace(" ", ""): name for name, game in games.items() for title in game.title.values()}
    names = {name: name for name in games}
    return look_up(typed.replace("_", "-"), names) or look_up(typed.replace(" ", ""), titles)


def find_game(typed: str, games: Games) -> Description:
    if (name := game_named(typed, games)) is None:
        names = [*games, *(game.shown_title() for game in games.values())]
        raise not_one_of(common.NO_SUCH_GAME(game=typed, games=", ".join(games)), typed, names)
    return games[name]
