"""Which view shows which game."""

from client.console.games.description import Games, find_game
from client.console.games.lee_soon_sin.view import CoinView
from client.console.games.minesweeper.view import DuelView, FieldView
from client.console.games.plugin.view import PluginView
from client.console.games.twenty48.view import RaceView
from client.console.games.view import GameView, ViewedSeat
from client.console.ui.screen import Screen

VIEWS: dict[str, type[GameView]] = {
    "lee-soon-sin": CoinView,
    "minesweeper": DuelView,
    "minesweeper-solo": FieldView,
    "2048": RaceView,
}


def make_view(screen: Screen, seat: ViewedSeat, games: Games) -> GameView:
    return VIEWS.get(seat.state.game, PluginView)(screen, seat, find_game(seat.state.game, games))
