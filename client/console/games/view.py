"""The base class of every game's view."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.text import Text

from client import Refused
from client.console.games.data_writer import DataWriter
from client.console.games.description import Description
from client.console.games.roster import Roster
from client.console.messages import PHRASES, SHARED, UserCommand, UserError, clock, common, printable
from client.console.messages.errors import explain
from client.console.ui.layout import command_list, heading, lines
from client.console.ui.screen import Screen
from game import ChatLineDto, ErrorType, GameErrorDto, GameEventDto, GameStateDto, MemberDto, Phase, Result

Send = Callable[..., Awaitable[GameStateDto]]  # as `Seat.send`


@dataclass
class GameView(ABC):
    """The waiting room, names and results of any game. A subclass adds a board and moves."""

    screen: Screen
    game: Description
    user_id: str | None  # None for a watcher
    state: GameStateDto  # the one on show, which can be behind the seat's
    send: Send
    implied: UserCommand | None = field(init=False, default=None)  # by a line that starts with a number

    def __post_init__(self) -> None:
        self.commands: Sequence[UserCommand]  # the game's own
        self.roster = Roster(self.user_id)
        self.roster.learn(self.state)
        self.writer = DataWriter(self.game, self.roster)
        self._state_came_at = time.monotonic()

    @abstractmethod
    def draw(self) -> Text:
        """The game in play."""

    @abstractmethod
    def moves_now(self) -> list[UserCommand | str]:
        """The game's own commands that make sense at this moment."""

    @abstractmethod
    async def move(self, command: UserCommand, arguments: str) -> None:
        """Run one of `commands`. Raises UserError or Refused."""

    @abstractmethod
    def ending(self, result: Result) -> Iterator[Text]:
        """The final board and the result of a game that had started."""

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        """What the transcript should keep of the step from `before`."""
        if before.game_state is Phase.WAITING_ROOM and self.state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")

    def describe_event(self, event: GameErrorDto) -> str | None:
        if event.error_type == ErrorType.PLAYER_DISCONNECTED and event.reason in ("left", "kicked"):
            return None  # the roster reports it, with the state
        return explain(event.error_type, event.message, name=self.roster.name(event.user_id))

    def describe_announcement(self, event: GameEventDto) -> Text:
        if event.name != "chat" or not isinstance(event.data, dict) or "text" not in event.data:
            return Text(self.writer.announcement(event.name, event.user_id, event.data), "bold yellow")
        name = self.roster.name(event.user_id)
        if isinstance(event, ChatLineDto) and event.user_name and not self.roster.knows(event.user_id or ""):
            name = printable(event.user_name)  # from an earlier game
        return Text.assemble((f"<{name}> ", "bold magenta"), printable(str(event.data["text"])))

    def explain_refusal(self, refusal: Refused) -> str:
        """For a command that the game's rules may have refused."""
        return explain(refusal.code, refusal.message, refusal.reason)

    def keys(self) -> Mapping[str, str]:
        """Keys that type a whole line."""
        return {}

    def default_move(self) -> UserCommand | None:
        """What Enter alone does once the game has started."""
        return None

    async def start_at_once(self) -> None:
        """Go from a waiting room of bots to the player's first move."""
        if not self.game.starts_by_itself:
            await self.send("start-game")

    def update(self, state: GameStateDto) -> list[Text]:
        """Move on to a newer state, and tell what happened."""
        before, self.state = self.state, state
        self._state_came_at = time.monotonic()
        self.roster.learn(state)
        news = [*self.roster.changes(before, state), *self.describe_step(before)]
        for name, label in PHRASES["room-options"].items():
            if (is_on := bool(getattr(state.room_options, name))) != bool(getattr(before.room_options, name)):
                news.append(Text(f"{label()}: {common.YES() if is_on else common.NO()}"))
        if before.paused and not (state.paused or state.result):
            news.append(Text(common.UNPAUSED()))
        return news

    def panel(self) -> Text:
        if self.state.result:
            rematch = [Text(common.REMATCH_OPEN(), "bold yellow")] if self.state.rematch else []
            return lines("", *rematch, self.command_hint())
        return lines("", self.picture(), self.command_hint())

    def picture(self) -> Text:
        if self.is_waiting:
            return self._waiting_room()
        return lines(self.draw(), Text(common.PAUSED(), "bold yellow")) if self.state.paused else self.draw()

    def command_hint(self) -> Text:
        state = self.state
        if self.user_id is None:
            return command_list([SHARED.REMATCH, SHARED.QUIT] if state.rematch else [SHARED.QUIT])
        commands: list[UserCommand | str] = []
        if state.result:
            commands += [SHARED.REMATCH, SHARED.GAME] if state.is_president else [SHARED.REMATCH]
        elif state.paused:
            commands += [SHARED.UNPAUSE] * state.is_president
        elif not self.is_waiting:
            commands += self.moves_now()
        elif state.is_president:
            commands += self.waiting_room_commands()
        keys = self.screen.live and self.keys()
        if self.screen.live and self.other_people:
            commands += [f"/{SHARED.SAY.usage}" if keys else SHARED.SAY]  # its first letter may be a move
        return command_list([*commands, SHARED.QUIT, "?" if keys else SHARED.HELP])

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except (Refused, UserError) as error:
            self.screen.warn(self.explain_refusal(error) if isinstance(error, Refused) else str(error))
            if not self.screen.live:  # a live panel shows it already
                self.screen.say(self.command_hint())

    def waiting_room_commands(self) -> list[UserCommand]:
        return [SHARED.START] * (not self.game.starts_by_itself) + [SHARED.BOT] * self.game.bots

    def default_command(self) -> UserCommand | None:
        state = self.state
        if state.result:
            return SHARED.REMATCH if state.rematch else None
        if self.user_id is None or state.paused:
            return None
        if not self.is_waiting:
            return self.default_move()
        is_ready = len(state.players) >= max(2, self.game.min_players) and not state.awaited_players
        return SHARED.START if state.is_president and is_ready and not self.game.starts_by_itself else None

    def has_only_bots_to_wait_for(self) -> bool:
        state = self.state
        is_alone = state.is_president and not (self.other_people or state.awaited_players)
        return self.is_waiting and is_alone and len(state.members) >= self.game.min_players

    @property
    def is_waiting(self) -> bool:
        return self.state.game_state is Phase.WAITING_ROOM

    @property
    def other_people(self) -> list[MemberDto]:
        people = (each for each in self.state.members if each.stand_in or not each.bot)
        return [each for each in people if each.user_id != self.user_id]

    def title(self, *details: str) -> Text:
        watching = [common.WATCHING()] if self.user_id is None else []
        return heading(self.game.shown_title(), *details, *watching)

    def entry_code(self) -> list[str]:
        """As a detail of the title, while it is of use."""
        is_over = self.state.result and not self.state.room_options.keep_seconds
        return [] if is_over else [common.ENTRY_CODE(code=self.state.entry_code)]

    def seconds_left(self, remaining_ms: int) -> int:
        """What is left now of a time that came with the state."""
        passed = 0 if self.state.paused else time.monotonic() - self._state_came_at
        return math.ceil(remaining_ms / 1000 - passed)

    def time_left(self, remaining_ms: int) -> str:
        return common.TIME_LEFT(time=clock(self.seconds_left(remaining_ms)))

    def win_or_loss(self, result: Result) -> Iterator[Text]:
        if self.user_id in result.winner_ids:
            yield Text(common.YOU_WIN(), "bold green")
        elif result.winner_ids:
            yield Text(common.WINNERS(names=self.roster.names(result.winner_ids)))
        if self.user_id in result.loser_ids:
            yield Text(common.YOU_LOSE(), "bold red")

    def _waiting_for(self) -> str:
        if self.game.starts_by_itself:
            return common.WAITING_FOR_PLAYERS()
        if self.state.is_president:
            needed = self.game.min_players
            is_short = needed > max(2, len(self.state.players))
            return common.NEEDS_PLAYERS(count=needed) if is_short else common.START_WHEN_READY()
        return common.AWAITING_PRESIDENT(name=self.roster.name(self.state.president_id))

    def _waiting_room(self) -> Text:
        title = self.title(common.WAITING_ROOM(), *self.entry_code())
        options = " · ".join(self.writer.value({name: value}) for name, value in self.state.options.items())
        details = [Text(each, "dim") for each in (self.game.shown_summary(), options) if each]
        return lines(title, *details, *self.roster.listing(self.state), self._waiting_for())
