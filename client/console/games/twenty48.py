"""2048: its boards, a race on a broker, and a game for one with no broker."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from random import Random

import msgspec
from rich.cells import cell_len
from rich.text import Text

from client import Refused
from client.console.app import App
from client.console.games.offline import YOU, OfflineView
from client.console.games.view import GameView
from client.console.messages import COMMANDS, PHRASES, UserCommand
from client.console.saved import GamesFile, SavedGame, SaveSlot, Scores
from client.console.ui.layout import aligned, heading, lines
from game import GameStateDto, Move, Result, Room
from game.rules.twenty48.board import SIZE, Board, Status, Tiles
from game.rules.twenty48.race import Lane, PlayerBoard, Race, RaceBoard, Slide, Track

TEXT = PHRASES["2048"]
VERDICTS = PHRASES["race-verdicts"]

SLIDES = tuple(COMMANDS["2048"].values())
# The arrow keys, like the rules, use the English names of the directions.
KEYS = {key: command.name.en for command in SLIDES for key in command.words if key.isascii()}

# Text on background, from the 256-colour palette so that no two values ever look alike.
TILE_STYLES = {
    0: "color(245) on color(238)",
    2: "color(236) on color(255)",
    4: "color(236) on color(223)",
    8: "color(232) on color(215)",
    16: "color(232) on color(208)",
    32: "color(231) on color(203)",
    64: "color(231) on color(160)",
    128: "color(232) on color(228)",
    256: "color(232) on color(220)",
    512: "color(232) on color(113)",
    1024: "color(231) on color(32)",
    2048: "color(231) on color(129)",
}
LARGE_TILE, SMALL_TILE = 7, 5
SMALL_BOARD = SIZE * SMALL_TILE
GAP = 3
OTHER_LINES = 5  # a blank, the title, the key hint, the commands and the prompt
Block = list[Text]


def board_lines(tiles: Sequence[Sequence[int]], *, large: bool) -> list[Text]:
    width = LARGE_TILE if large else SMALL_TILE
    drawn = []
    for row in tiles:
        numbers = Text.assemble(*((f"{tile or '.':^{width}}", f"bold {TILE_STYLES[tile]}") for tile in row))
        margin = Text.assemble(*((" " * width, TILE_STYLES[tile]) for tile in row))
        drawn += [margin, numbers, margin] if large else [numbers]
    return drawn


class RaceView(GameView):
    """Shows every board of a 2048 race, and turns keys into moves."""

    commands = SLIDES

    def __post_init__(self) -> None:
        super().__post_init__()
        self._scores = Scores(self.screen.warn)

    @property
    def _boards(self) -> dict[str, PlayerBoard]:
        return msgspec.convert(self.state.board, RaceBoard).players

    async def move(self, command: UserCommand, arguments: str) -> None:
        try:
            await self.send("move", direction=command.name.en)
        except Refused as refusal:
            if not (self.screen.live and refusal.reason == "no-change"):  # the board shows that
                raise

    def update(self, state: GameStateDto) -> list[Text]:
        news = super().update(state)
        if state.board and (board := self._boards.get(self.user_id or "")):
            self._scores.record_score(board.score)
        return news

    def keys(self) -> Mapping[str, str]:
        return {} if self.is_waiting or self.state.result or self.user_id is None else KEYS

    def moves_now(self) -> list[UserCommand | str]:
        is_typed = self.state.is_my_turn and not self.screen.live
        return [", ".join(each.name() for each in SLIDES)] if is_typed else []

    def command_hint(self) -> Text:
        if self.keys() and not self.state.is_my_turn:
            return lines(TEXT.STUCK(), super().command_hint())
        if self.keys() and self.screen.live:
            return lines(Text(TEXT.HOW_TO_SLIDE(), "dim"), super().command_hint())
        return super().command_hint()

    def draw(self) -> Text:
        """On a terminal the player's own board comes first, and is large if there is room."""
        boards, me = self._boards, self.user_id
        width, height = self.screen.console.size
        small = {user_id: self._block(user_id, board, large=False) for user_id, board in boards.items()}
        if not (self.screen.live and me in boards):
            return lines(self._title(), *in_rows(list(small.values()), width))
        mine, others = small.pop(me), list(small.values())
        large = self._block(me, boards[me], large=True)
        drawn = side_by_side([large, in_rows(others, width - large[-1].cell_len - GAP)]) if others else large
        if len(drawn) + OTHER_LINES > height or any(line.cell_len > width for line in drawn):
            drawn = in_rows([mine, *others], width)
        return lines(self._title(), *drawn)

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if verdict := VERDICTS.get(result.reason):
            yield Text(verdict(names=self.roster.names(result.winner_ids)), "bold")
        yield from self.win_or_loss(result)

    def _title(self) -> Text:
        if self.state.remaining_ms is None or self.state.result:
            return self.title()
        warning = TEXT.MOVE_OR_ENDS_IN if self.state.is_my_turn else TEXT.ENDS_IN
        seconds = max(0, self.seconds_left(self.state.remaining_ms))
        return Text.assemble(self.title(), " · ", (warning(seconds=seconds), "bold red"))

    def _block(self, user_id: str, board: PlayerBoard, *, large: bool) -> Block:
        drawn = board_lines(board.tiles, large=large)
        status = TEXT.LEFT_TAG() if board.left else "" if board.status is Status.RUNNING else board.status
        score = f" {board.score} {status}".rstrip()
        name = Text(self.roster.label(user_id), "bold")
        name.truncate(drawn[0].cell_len - cell_len(score), overflow="ellipsis")
        return [Text.assemble(name, (score, "yellow")), *drawn]


def in_rows(blocks: list[Block], width: int) -> Block:
    """Small boards, as many abreast as fit."""
    per_row = max(1, (width + GAP - 1) // (SMALL_BOARD + GAP))
    rows = (side_by_side(blocks[at : at + per_row]) for at in range(0, len(blocks), per_row))
    return [line for row in rows for line in row]


def side_by_side(blocks: list[Block]) -> Block:
    return aligned(list(zip_longest(*blocks, fillvalue=Text())), GAP)


class SavedBoard(SavedGame):
    """An entry of `2048.json`."""

    tiles: Tiles
    score: int

    def is_playable(self) -> bool:
        try:
            return Board.load(self.tiles, self.score).status is Status.RUNNING
        except ValueError:
            return False


class OfflineRaceView(RaceView, OfflineView):
    """One board, under its score and the best one."""

    def snapshot(self) -> SavedBoard:
        board = self._boards[YOU]
        return SavedBoard(board.tiles, board.score)

    def draw(self) -> Text:
        board = self._boards[YOU]
        scores = TEXT.SCORE(score=board.score), TEXT.BEST(score=self._scores.best.best_2048)
        return lines(heading("2048", *scores), *board_lines(board.tiles, large=self.screen.live))

    def ending(self, result: Result) -> Iterator[Text]:
        yield lines("", self.draw())
        verdict, colour = (TEXT.WIN, "green") if result.winner_ids else (VERDICTS["no-moves"], "red")
        yield Text(verdict(), f"bold {colour}")


async def play_2048(app: App, seed: int | None = None) -> None:
    """2048 alone. Needs no broker."""

    def slide(track: Track, room: Room, player: str, body: Slide) -> Track:
        """Adds its tile as `--seed` says."""
        return Track(lanes={player: Lane(track.lanes[player].board.move(body.direction, random))})

    rules, random = Race(), Random(seed)
    rules.moves = {"move": Move(slide, Slide)}
    slot = SaveSlot("2048.json", GamesFile[SavedBoard], app.screen)
    saved = slot.take_over() if seed is None else None
    board = Board.load(saved.tiles, saved.score) if saved else Board.start(random)
    while await OfflineRaceView(app.screen, "2048", rules, Track(lanes={YOU: Lane(board)})).play(slot):
        board = Board.start(random)
