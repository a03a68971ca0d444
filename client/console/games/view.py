"""The base class of every online game's view."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from rich.text import Text

from client import Seat
from client.console.messages import common
from client.console.messages.phrase import Phrase, printable
from client.console.ui.layout import command_list, heading, lines
from client.console.ui.screen import Screen
from game.dto import GameStateDto, MemberDto, Phase, Result


class GameView(ABC):
    """The waiting room, names and results of any online game. A subclass adds a board and moves."""

    commands: Mapping[str, Phrase]  # the game's own, for `help`
    starts_by_itself = False

    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        self.screen = screen
        self.seat = seat
        self.ascii_only = ascii_only
        self.state = seat.state  # the one on show, which can be behind the seat's
        self._names: dict[str, str] = {}  # of those who have left, too
        self._namesakes: Counter[str] = Counter()
        self._learn_names()

    @abstractmethod
    def draw(self) -> Text:
        """The game in play."""

    @abstractmethod
    def moves_now(self) -> list[str]:
        """Which of the game's own commands make sense at this moment."""

    @abstractmethod
    async def move(self, typed: str) -> None:
        """Carry out a line that is none of the common commands. Raises UserError or Refused."""

    @abstractmethod
    def ending(self, result: Result) -> Iterator[Text]:
        """The last word on a game that got past its waiting room."""

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        """What the transcript should keep of the step from `before`."""
        if before.game_state is Phase.WAITING_ROOM and self.state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")

    def keys(self) -> Mapping[str, str] | None:
        return None

    def update(self, state: GameStateDto) -> list[Text]:
        """Move on to a newer state, and tell what happened."""
        before, self.state = self.state, state
        self._learn_names()
        return [*self._membership_changes(before), *self.describe_step(before)]

    def panel(self) -> Text:
        return lines("", self._waiting_room() if self.is_waiting else self.draw(), self.command_hint())

    def command_hint(self) -> Text:
        if self.seat.user_id is None:
            return command_list(["quit"])
        commands = [] if self.is_waiting else self.moves_now()
        if self.state.is_president and self.is_waiting:
            commands = ["bot"] if self.starts_by_itself else ["start", "bot"]
        return command_list([*commands, "quit", "?" if self.keys() and self.screen.live else "help"])

    @property
    def is_waiting(self) -> bool:
        return self.state.game_state is Phase.WAITING_ROOM

    def title(self, *details: str) -> Text:
        watching = [common.WATCHING()] if self.seat.user_id is None else []
        return heading(game_title(self.state.game), *details, *watching)

    def name(self, user_id: str | None) -> str:
        return self._names.get(user_id or "", common.SOMEONE())

    def names(self, user_ids: Iterable[str]) -> str:
        return ", ".join(map(self.name, user_ids))

    def label(self, user_id: str) -> str:
        return self.name(user_id) + f" ({common.YOU()})" * (user_id == self.seat.user_id)

    def win_or_loss(self, result: Result) -> Iterator[Text]:
        if self.seat.user_id in result.winner_ids:
            yield Text(common.YOU_WIN(), "bold green")
        elif result.winner_ids:
            yield Text(common.WINNERS(names=self.names(result.winner_ids)))
        if self.seat.user_id in result.loser_ids:
            yield Text(common.YOU_LOSE(), "bold red")

    def waiting_for(self) -> str:
        if self.state.is_president:
            return common.START_WHEN_READY()
        return common.AWAITING_PRESIDENT(name=self.name(self.state.president_id))

    def _waiting_room(self) -> Text:
        title = self.title(common.WAITING_ROOM(), common.ENTRY_CODE(code=self.state.entry_code))
        return lines(title, *map(self._member_line, self.state.members), self.waiting_for())

    def _member_line(self, member: MemberDto) -> Text:
        tags = {
            common.YOU: member.user_id == self.seat.user_id,
            common.PRESIDENT: member.user_id == self.state.president_id,
            common.BOT: member.bot,
            common.AWAY: not member.connected,
        }
        told = ", ".join(tag() for tag, applies in tags.items() if applies)
        return Text.assemble(f"  {self.name(member.user_id)}", (f" ({told})" if told else "", "dim"))

    def _membership_changes(self, before: GameStateDto) -> Iterator[Text]:
        if self.state.result:
            return
        was_connected = {member.user_id: member.connected for member in before.members}
        for member in self.state.members:
            if member.user_id not in was_connected:
                yield Text(common.JOINED(name=self.name(member.user_id)))
            elif not was_connected.pop(member.user_id) and member.connected:
                yield Text(common.CAME_BACK(name=self.name(member.user_id)))
        for user_id in was_connected:
            if user_id != self.seat.user_id:
                yield Text(common.LEFT(name=self.name(user_id)))

    def _learn_names(self) -> None:
        """Namesakes get numbers, since consoles on one machine start out with the same name."""
        for member in self.state.members:
            if member.user_id not in self._names:
                self._namesakes[member.name] += 1
                count = self._namesakes[member.name]
                self._names[member.user_id] = printable(member.name) + f" #{count}" * (count > 1)


def game_title(game: str) -> str:
    return common.GAMES[game]() if game in common.GAMES else printable(game)
