"""2048 on the broker, alone or as a race: a board each, all fed by the same random stream."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from game.dto import GameStateDto, Result
from game.rules.contract import Game, Move, NoFields, Room, View
from game.rules.twenty48.board import Board, Direction, Status, Tiles
from game.rules.twenty48.bot import choose_direction

BOT_PAUSE_SECONDS = 0.5


class Slide(Struct, frozen=True):
    direction: Direction


class PlayerBoard(Struct, frozen=True):
    tiles: Tiles
    score: int
    status: Status


class RaceBoard(Struct, frozen=True):
    players: dict[str, PlayerBoard]


class Lane(Struct, frozen=True):
    board: Board
    moves: int = 0


class Track(Struct, frozen=True):
    seed: int = 0  # foretells every tile, so no view may hold it
    lanes: dict[str, Lane] = {}
    is_race: bool = False  # it started with several players, however many are left


def luck(seed: int, move: int) -> Random:
    """The same draws for everyone's nth move, whenever they make it."""
    return Random(f"{seed}/{move}")


def slide(track: Track, room: Room, player: str, body: Slide) -> Track:
    lane = track.lanes[player]
    moves = lane.moves + 1
    board = lane.board.move(body.direction, luck(track.seed, moves))
    return replace(track, lanes=track.lanes | {player: Lane(board, moves)})


def verdict(track: Track, reason: str, winners: list[str]) -> Result:
    losers = (player for player in track.lanes if player not in winners)
    return Result(reason, tuple(winners), tuple(losers))


class Race(Game[Track]):
    state_type = Track
    board_type = RaceBoard
    min_players = 1
    max_players = 8
    moves = {"move": Move(slide, Slide)}

    def setup(self, options: NoFields) -> Track:
        return Track()

    def start(self, state: Track, room: Room) -> Track:
        seed = room.random.getrandbits(53)  # the most that every JSON reader keeps exact
        lane = Lane(Board.start(luck(seed, 0)))
        return Track(seed, {member.user_id: lane for member in room.members}, is_race=len(room.members) > 1)

    def view(self, state: Track, room: Room) -> View:
        boards = {
            player: PlayerBoard(lane.board.tiles, lane.board.score, lane.board.status)
            for player, lane in state.lanes.items()
        }
        running = tuple(player for player, board in boards.items() if board.status is Status.RUNNING)
        return View(board=RaceBoard(boards), movers=running)

    def result(self, state: Track, room: Room) -> Result | None:
        statuses = {player: lane.board.status for player, lane in state.lanes.items()}
        if winners := [player for player, status in statuses.items() if status is Status.WIN]:
            return verdict(state, "reached-2048", winners)
        if not statuses or Status.RUNNING in statuses.values():
            return None
        best = max(lane.board.score for lane in state.lanes.values())
        leaders = [player for player, lane in state.lanes.items() if lane.board.score == best]
        return verdict(state, "no-moves", leaders if state.is_race else [])

    def is_contest(self, state: Track) -> bool:
        return state.is_race

    def leave(self, state: Track, room: Room, user_id: str) -> Track:
        lanes = {player: lane for player, lane in state.lanes.items() if player != user_id}
        return replace(state, lanes=lanes)

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        return BOT_PAUSE_SECONDS if view.is_my_turn else None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        board = Board(view.board.players[user_id].tiles)
        return "move", Slide(choose_direction(board, random))
