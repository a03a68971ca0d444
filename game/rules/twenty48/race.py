"""2048 on the broker, alone or as a race: a board each, all fed by the same random stream."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from game.rules.contract import Game, Move, NoFields, Room, View
from game.rules.twenty48.board import Board, Direction, Status, Tiles
from game.rules.twenty48.bot import choose_direction
from game.wire.dto import GameStateDto, Result

BOT_PAUSE_SECONDS = 0.5
COUNTDOWN_MS = 15_000  # long enough to reload a page
IDLE_MS = 60_000  # with no move by a person, while another is stuck, before the countdown starts


class Slide(Struct, frozen=True):
    """The body of `move`."""

    direction: Direction


class PlayerBoard(Struct, frozen=True, omit_defaults=True):
    """One racer's board, as everyone sees it."""

    tiles: Tiles
    score: int
    status: Status
    left: bool = False


class RaceBoard(Struct, frozen=True):
    """Every racer's board, by user id."""

    players: dict[str, PlayerBoard]


class Lane(Struct, frozen=True, omit_defaults=True):
    """One racer's stored progress."""

    board: Board
    moves: int = 0
    left: bool = False  # the seat is gone, and the score still counts

    @property
    def can_move(self) -> bool:
        return not self.left and self.board.status is Status.RUNNING


class Track(Struct, frozen=True):
    """The stored state."""

    seed: int = 0  # foretells every tile, so no view may hold it
    lanes: dict[str, Lane] = {}
    is_race: bool = False  # it started with several players, however many are left
    active_at: int = 0  # when a person last moved, came or went
    countdown_at: int | None = None  # when the countdown started, if it is running
    time_up: bool = False


def luck(seed: int, move: int) -> Random:
    """The same draws for everyone's nth move, whenever they make it."""
    return Random(f"{seed}/{move}")


def slide(track: Track, room: Room, player: str, body: Slide) -> Track:
    lane = track.lanes[player]
    moves = lane.moves + 1
    board = lane.board.move(body.direction, luck(track.seed, moves))
    track = replace(track, lanes=track.lanes | {player: Lane(board, moves)})
    return reset_countdown(track, room) if player in people_present(room) else track


def people_present(room: Room) -> list[str]:
    return [member.user_id for member in room.members if member.connected and not member.bot]


def reset_countdown(track: Track, room: Room) -> Track:
    """After a person has moved, come or gone: the countdown runs if all who are present are stuck."""
    people = people_present(room)
    if not people or any(track.lanes[person].can_move for person in people):
        return replace(track, active_at=room.now, countdown_at=None)
    return replace(track, active_at=room.now, countdown_at=track.countdown_at or room.now)


def countdown_end(track: Track, room: Room) -> int | None:
    return None if track.countdown_at is None else max(track.countdown_at, room.recovered_at) + COUNTDOWN_MS


def verdict(track: Track, reason: str, winners: list[str]) -> Result:
    losers = (player for player in track.lanes if player not in winners)
    return Result(reason, tuple(winners), tuple(losers))


class Race(Game[Track]):
    """The game `2048`."""

    title = {"en": "2048", "ko": "2048"}
    summary = {
        "en": "Slide and merge, alone or racing to the 2048 tile.",
        "ko": "밀고 합쳐서 2048 타일까지. 혼자서도, 경주로도.",
    }
    state_type = Track
    state_format = 2  # 1 could also count moves, which `upgrade` may ignore
    board_type = RaceBoard
    min_players = 1
    max_players = 8
    public_refusals = True
    moves = {"move": Move(slide, Slide)}

    def setup(self, options: NoFields) -> Track:
        return Track()

    def start(self, state: Track, room: Room) -> Track:
        seed = room.random.getrandbits(53)  # the most that every JSON reader keeps exact
        lane = Lane(Board.start(luck(seed, 0)))
        lanes = {member.user_id: lane for member in room.members}
        return Track(seed, lanes, is_race=len(lanes) > 1, active_at=room.now)

    def view(self, state: Track, room: Room) -> View:
        boards = {
            player: PlayerBoard(lane.board.tiles, lane.board.score, lane.board.status, lane.left)
            for player, lane in state.lanes.items()
        }
        movers = tuple(player for player, lane in state.lanes.items() if lane.can_move)
        return View(board=RaceBoard(boards), movers=movers, ends_at=countdown_end(state, room))

    def result(self, state: Track, room: Room) -> Result | None:
        if winners := [player for player, lane in state.lanes.items() if lane.board.status is Status.WIN]:
            return verdict(state, "reached-2048", winners)
        if not state.time_up and any(lane.can_move for lane in state.lanes.values()):
            return None
        best = max(lane.board.score for lane in state.lanes.values())
        leaders = [player for player, lane in state.lanes.items() if lane.board.score == best]
        return verdict(state, "time-up" if state.time_up else "no-moves", leaders if state.is_race else [])

    def is_contest(self, state: Track) -> bool:
        return state.is_race

    def drop(self, state: Track, room: Room, user_id: str) -> Track:
        return reset_countdown(state, room)

    def resume(self, state: Track, room: Room, user_id: str) -> Track:
        return reset_countdown(state, room)

    def leave(self, state: Track, room: Room, user_id: str) -> Track:
        return replace(state, lanes=state.lanes | {user_id: replace(state.lanes[user_id], left=True)})

    def deadline(self, state: Track, room: Room) -> int | None:
        if state.countdown_at is not None:
            return countdown_end(state, room)
        if all(state.lanes[person].can_move for person in people_present(room)):
            return None  # nobody is waiting
        return max(state.active_at, room.recovered_at) + IDLE_MS

    def expire(self, state: Track, room: Room) -> Track:
        if state.countdown_at is None:
            return replace(state, countdown_at=room.now)
        return replace(state, time_up=True)

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        return BOT_PAUSE_SECONDS if view.is_my_turn else None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        board = Board(view.board.players[user_id].tiles)
        return "move", Slide(choose_direction(board, random))
