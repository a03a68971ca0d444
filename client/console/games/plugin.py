"""A game that is not built in, played from its description."""

import json
import sys
from collections.abc import Iterator

from rich.text import Text

from client import Refused
from client.console.games.description import readable
from client.console.games.form import Form
from client.console.games.view import GameView
from client.console.messages import PHRASES, Phrase, UserCommand, UserError, common, printable
from client.console.ui.layout import lines
from game import ErrorType, GameErrorDto, GameStateDto, Result

TEXT = PHRASES["plugin"]

# Any other code may be the game's own, with a meaning of its own.
BROKERS_REFUSALS = {
    ErrorType.INTERNAL_SERVER_ERROR,
    ErrorType.INVALID_MESSAGE_TYPE,
    ErrorType.NETWORK_TIMEOUT,
    ErrorType.RATE_LIMIT_EXCEEDED,
    ErrorType.SESSION_NOT_FOUND,
}
BROKERS_EVENTS = {ErrorType.CONNECTION_LOST, ErrorType.INSUFFICIENT_PLAYERS, ErrorType.PRESIDENT_LEFT}
BROKERS_RESULTS = {"deleted", "idle", "insufficient-players", "president-left"}


class PluginView(GameView):
    """Shows a game that is not built in, and reads its moves, in the game's own words."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._verbs = {self._command(verb): verb for verb in self.game.moves}
        self.commands = list(self._verbs)
        if len(self.commands) == 1 and self.commands[0].arguments:
            self.implied = self.commands[0]

    async def move(self, command: UserCommand, arguments: str) -> None:
        verb = self._verbs[command]
        try:
            body = self._form(verb).read(arguments)
        except UserError as error:
            raise UserError(f"{error} {TEXT.USAGE(usage=self._usage(command))}") from None
        await self.send(verb, **body)

    def explain_refusal(self, refusal: Refused) -> str:
        if word := self.game.word(f"refusal.{refusal.reason}"):
            return word
        is_brokers = refusal.code in BROKERS_REFUSALS or refusal.reason in ("paused", "stage-changed")
        if is_brokers or self.is_waiting or self.state.result:
            return super().explain_refusal(refusal)
        if refusal.code == ErrorType.NOT_CURRENT_TURN and not refusal.reason and self.state.current_player:
            return common.THEIR_TURN(name=self.roster.name(self.state.current_player.user_id))
        return printable(refusal.message)

    def describe_event(self, event: GameErrorDto) -> str | None:
        is_departure = event.error_type == ErrorType.PLAYER_DISCONNECTED and event.reason
        if is_departure or event.error_type in BROKERS_EVENTS:
            return super().describe_event(event)
        message, name = printable(event.message), self.roster.name(event.user_id)
        return message if event.user_id is None or name in message else f"{name}: {message}"

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        yield from super().describe_step(before)
        if self.screen.live and self.state.stage not in (None, before.stage):
            yield Text(f"-- {self._stage()[0]} --", "cyan")

    def moves_now(self) -> list[UserCommand | str]:
        return [self._usage(command) for command in self._available()]

    def default_move(self) -> UserCommand | None:
        """Only where the game itself says that there is one move, with nothing to choose."""
        commands = self._available() if self.state.available_moves else []
        return commands[0] if len(commands) == 1 and commands[0].arguments is None else None

    def draw(self) -> Text:
        """Scripts rely on a line with the board as JSON, and on one that names whose turn it is."""
        state = self.state
        countdown = [] if state.remaining_ms is None else [self.time_left(state.remaining_ms)]
        drawn = [self.title(*self._stage(), *countdown)]
        if for_script := not sys.stdout.isatty():
            drawn.append(Text(printable(json.dumps(state.board, ensure_ascii=False))))
        else:
            drawn += self.writer.board(state.board)
        if state.current_player and (for_script or not state.is_my_turn):
            drawn.append(Text(common.THEIR_TURN(name=self.roster.name(state.current_player.user_id))))
        if state.is_my_turn:
            drawn.append(Text(common.YOUR_TURN(), "bold yellow"))
        return lines(*drawn)

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if result.reason not in BROKERS_RESULTS:
            yield Text(self.game.label("result", result.reason), "bold")
        yield from self.win_or_loss(result)

    def _stage(self) -> list[str]:
        return [self.game.label("stage", self.state.stage)] if self.state.stage else []

    def _available(self) -> list[UserCommand]:
        state = self.state
        if state.available_moves is not None:
            return [command for command, verb in self._verbs.items() if verb in state.available_moves]
        denied = [] if state.is_president else self.game.president_only
        return [command for command in self.commands if self._verbs[command] not in denied]

    def _form(self, verb: str) -> Form:
        choices = (self.state.available_moves or {}).get(verb)
        return Form(self.game.moves[verb], self.game, self.roster, choices)

    def _usage(self, command: UserCommand) -> str:
        """With the choices of this moment."""
        return f"{command.name()} {self._form(self._verbs[command]).usage()}".rstrip()

    def _command(self, verb: str) -> UserCommand:
        game, words = self.game, self.game.translations(f"move.{verb}")
        name = Phrase(printable(verb), words.get("ko", printable(verb)))
        purpose = game.label("move", verb) + f" {TEXT.PRESIDENTS()}" * (verb in game.president_only)
        aliases = (verb.replace("-", ""), readable(verb).lower(), *words.values())
        form = Form(game.moves[verb], game, self.roster)
        return UserCommand(name, Phrase(purpose, purpose), form.usage() or None, aliases)
