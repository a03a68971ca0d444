"""Minesweeper on a broker: the duel, and `minesweeper-solo`."""

from collections.abc import Iterator

import msgspec
from rich.text import Text

from client import Refused
from client.console.games.minesweeper import messages
from client.console.games.minesweeper.board import (
    MOVES,
    draw_field,
    draw_last_field,
    implied_open,
    read_move,
    refused_move,
)
from client.console.games.view import GameView
from client.console.messages.phrase import UserCommand, clock
from client.console.ui.layout import lines
from game.rules.minesweeper.duel import DuelBoard
from game.rules.minesweeper.field import FLAG
from game.wire.dto import GameStateDto, Result


class FieldView(GameView):
    """Shows a minefield on a broker, and turns typed commands into its moves."""

    commands = MOVES

    @property
    def _board(self) -> DuelBoard:
        return msgspec.convert(self.state.board, DuelBoard)

    def implied_command(self, typed: str) -> UserCommand | None:
        return implied_open(typed)

    async def move(self, command: UserCommand, arguments: str) -> None:
        rows = self._board.rows
        move = read_move(command, arguments, rows)
        # From what the player saw, so that two who flag one cell at once do not cancel out.
        wanted = {"on": rows[move.y][move.x] != FLAG} if move.verb == "flag" else {}
        try:
            await self.seat.send(move.verb, x=move.x, y=move.y, **wanted)
        except Refused as refusal:
            raise refused_move(move, refusal.code, refusal.message, refusal.reason) from None

    def moves_now(self) -> list[UserCommand | str]:
        return list(self.commands)

    def draw(self) -> Text:
        board = self._board
        if self.state.result:
            exploded = (board.exploded.x, board.exploded.y) if board.exploded else None
            wrong_flags = [(cell.x, cell.y) for cell in board.wrong_flags]
            field = draw_last_field(
                board.rows, board.flags_left, self.screen.ascii_only, exploded, wrong_flags
            )
        else:
            last_cell = (board.last_move.x, board.last_move.y) if board.last_move else None
            field = draw_field(board.rows, board.flags_left, self.screen.ascii_only, last_cell)
        return lines(
            self.title(" vs ".join(self.roster.label(each.user_id) for each in self.state.members)), field
        )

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
        board, earlier = self._board, msgspec.convert(before.board, DuelBoard)
        move = board.last_move
        if move and (move != earlier.last_move or board.flags_left != earlier.flags_left):
            unflagged = move.move == "flag" and board.rows[move.y][move.x] != FLAG
            told = messages.MOVES["unflag" if unflagged else move.move]
            style = "" if move.user_id == self.seat.user_id else "yellow"
            yield Text(told(name=self.roster.name(move.user_id), x=move.x + 1, y=move.y + 1), style)
