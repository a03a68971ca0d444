"""Minesweeper on a broker: the duel, and `minesweeper-solo`."""

from collections.abc import Iterator, Sequence

import msgspec
from rich.text import Text

from client import Refused
from client.console.games.minesweeper import messages
from client.console.games.minesweeper.board import draw_field, read_cell
from client.console.games.view import GameView
from client.console.messages.phrase import UserCommand, UserError, clock
from client.console.ui.commands import WORD
from client.console.ui.layout import lines
from game import GameStateDto, Result
from game.rules.minesweeper.field import FLAG
from game.rules.minesweeper.match import MineBoard


class FieldView(GameView):
    """Shows a minefield on a broker, and turns typed commands into its moves."""

    commands: Sequence[UserCommand] = (messages.OPEN, messages.FLAG, messages.CHORD)

    @property
    def _board(self) -> MineBoard:
        return msgspec.convert(self.state.board, MineBoard)

    def implied_command(self, typed: str) -> UserCommand | None:
        """A bare `3,4` opens."""
        first = WORD.search(typed)
        return messages.OPEN if first and first[0].isdecimal() else None

    async def move(self, command: UserCommand, arguments: str) -> None:
        x, y = read_cell(command, arguments, self._board)
        # From what the player saw, so that two who flag one cell at once do not cancel out.
        wanted = {"on": self._board.rows[y][x] != FLAG} if command is messages.FLAG else {}
        try:
            await self.seat.send(command.name.en, x=x, y=y, **wanted)
        except Refused as refusal:
            # The rules have one reason for opening and for flagging an open cell. People get two sentences.
            if command is messages.FLAG and refusal.reason == "already-open":
                raise UserError(messages.FLAG_ON_OPEN()) from None
            raise UserError(self.explain_games_refusal(refusal)) from None

    def moves_now(self) -> list[UserCommand | str]:
        return list(self.commands)

    def draw(self) -> Text:
        players = " vs ".join(self.roster.label(each.user_id) for each in self.state.members)
        return lines(self.title(players), draw_field(self._board, self.screen.ascii_only))

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        if result.reason == "mine":
            yield Text(messages.HIT_A_MINE(name=self.roster.names(result.loser_ids)), "bold")
        elif result.reason == "cleared":
            yield Text(messages.CLEARED(name=self.roster.names(result.winner_ids)), "bold")
        elif self.seat.user_id in result.winner_ids:
            yield Text(messages.OPPONENT_LEFT(), "bold")
        yield from self.win_or_loss(result)
        yield Text(messages.TOTAL_TIME(time=clock(self._board.elapsed_ms // 1000)))


class DuelView(FieldView):
    """A minefield that two share, with each move reported."""

    def waiting_for(self) -> str:
        return messages.WAITING()

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        yield from super().describe_step(before)
        if not (before.board and self.state.board):
            return
        board, earlier = self._board, msgspec.convert(before.board, MineBoard)
        move = board.last_move
        if move and (move != earlier.last_move or board.flags_left != earlier.flags_left):
            unflagged = move.move == "flag" and board.rows[move.y][move.x] != FLAG
            told = messages.MOVES["unflag" if unflagged else move.move]
            style = "" if move.user_id == self.seat.user_id else "yellow"
            yield Text(told(name=self.roster.name(move.user_id), x=move.x + 1, y=move.y + 1), style)
