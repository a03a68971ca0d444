"""The base class of every online game's view."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from client import Seat
from client.console.games.roster import Roster
from client.console.messages import common
from client.console.messages.commands import BOT, HELP, QUIT, START
from client.console.messages.phrase import Command, clock, printable
from client.console.ui.layout import command_list, heading, lines
from client.console.ui.screen import Screen
from game.dto import GameStateDto, MemberDto, Phase, Result


class GameView(ABC):
    """The waiting room, names and results of any online game. A subclass adds a board and moves."""

    commands: Sequence[Command]  # the game's own
    starts_by_itself = False
    min_players = 2

    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        self.screen = screen
        self.seat = seat
        self.ascii_only = ascii_only
        self.state = seat.state  # the one on show, which can be behind the seat's
        self.roster = Roster(seat.user_id)
        self.roster.learn(self.state)
        self._state_came_at = time.monotonic()

    @abstractmethod
    def draw(self) -> Text:
        """The game in play."""

    @abstractmethod
    def moves_now(self) -> list[Command | str]:
        """The game's own commands that make sense at this moment."""

    @abstractmethod
    async def move(self, command: Command, arguments: str) -> None:
        """Run one of `commands`. Raises UserError or Refused."""

    @abstractmethod
    def ending(self, result: Result) -> Iterator[Text]:
        """The final board and the result of a game that had started."""

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        """What the transcript should keep of the step from `before`."""
        if before.game_state is Phase.WAITING_ROOM and self.state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")

    def complete(self, typed: str) -> str:
        """Put the command in front of a line that may leave it out."""
        return typed

    def keys(self) -> Mapping[str, str]:
        """Keys that type a whole line."""
        return {}

    def default_move(self) -> Command | None:
        """What Enter alone does once the game has started."""
        return None

    def needs_every_seat(self) -> bool:
        """Whether a started game ends if one seat goes."""
        return len(self.state.members) <= self.min_players

    def is_contest(self) -> bool:
        """Whether a started game goes on without its president, who cannot end it."""
        return False

    async def start_at_once(self) -> None:
        """Go from a waiting room of bots to the player's first move."""
        if not self.starts_by_itself:
            await self.seat.send("start-game")

    def update(self, state: GameStateDto) -> list[Text]:
        """Move on to a newer state, and tell what happened."""
        before, self.state = self.state, state
        self._state_came_at = time.monotonic()
        self.roster.learn(state)
        return [*self.roster.changes(before, state), *self.describe_step(before)]

    def panel(self) -> Text:
        return lines("", self._waiting_room() if self.is_waiting else self.draw(), self.command_hint())

    def command_hint(self) -> Text:
        if self.seat.user_id is None:
            return command_list([QUIT])
        commands = [] if self.is_waiting else self.moves_now()
        if self.state.is_president and self.is_waiting:
            commands = [BOT] if self.starts_by_itself else [START, BOT]
        return command_list([*commands, QUIT, "?" if self.keys() and self.screen.live else HELP])

    def default_command(self) -> Command | None:
        if self.seat.user_id is None:
            return None
        if not self.is_waiting:
            return self.default_move()
        can_start = len(self.state.players) >= max(2, self.min_players) and not self.starts_by_itself
        return START if self.state.is_president and can_start else None

    @property
    def is_waiting(self) -> bool:
        return self.state.game_state is Phase.WAITING_ROOM

    @property
    def other_people(self) -> list[MemberDto]:
        return [each for each in self.state.members if not each.bot and each.user_id != self.seat.user_id]

    def title(self, *details: str) -> Text:
        watching = [common.WATCHING()] if self.seat.user_id is None else []
        return heading(game_title(self.state.game), *details, *watching)

    def seconds_left(self, remaining_ms: int) -> int:
        """What is left now of a time that came with the state."""
        return math.ceil(remaining_ms / 1000 - (time.monotonic() - self._state_came_at))

    def time_left(self, remaining_ms: int) -> str:
        return common.TIME_LEFT(time=clock(self.seconds_left(remaining_ms)))

    def win_or_loss(self, result: Result) -> Iterator[Text]:
        if self.seat.user_id in result.winner_ids:
            yield Text(common.YOU_WIN(), "bold green")
        elif result.winner_ids:
            yield Text(common.WINNERS(names=self.roster.names(result.winner_ids)))
        if self.seat.user_id in result.loser_ids:
            yield Text(common.YOU_LOSE(), "bold red")

    def waiting_for(self) -> str:
        if self.state.is_president:
            return common.START_WHEN_READY()
        return common.AWAITING_PRESIDENT(name=self.roster.name(self.state.president_id))

    def _waiting_room(self) -> Text:
        title = self.title(common.WAITING_ROOM(), common.ENTRY_CODE(code=self.state.entry_code))
        return lines(title, *self.roster.listing(self.state), self.waiting_for())


def game_title(game: str) -> str:
    return common.GAMES[game]() if game in common.GAMES else printable(game)
