"""Which view shows which game."""

from client.console.games.description import Games, find_game
from client.console.games.lee_soon_sin import CoinView
from client.console.games.minesweeper.view import FieldView
from client.console.games.plugin import PluginView
from client.console.games.twenty48 import RaceView
from client.console.games.view import GameView, Send
from client.console.ui.screen import Screen
from game import GameStateDto

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": FieldView,
    "minesweeper-solo": FieldView,
    "2048": RaceView,
}


def make_view(screen: Screen, games: Games, user_id: str | None, state: GameStateDto, send: Send) -> GameView:
    return VIEWS.get(state.game, PluginView)(screen, find_game(state.game, games), user_id, state, send)
