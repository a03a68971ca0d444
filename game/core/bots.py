"""A bot's move takes two inputs, so that the shell can let the bot think between them."""

from random import Random
from typing import Any

from game.core import verbs
from game.core.bodies import convert
from game.core.draft import Draft, require
from game.core.model.inputs import BotMove
from game.core.model.step import Thought
from game.core.views import state_for
from game.plugins.budget import BOT_SECONDS, budgeted
from game.plugins.catalog import Catalog
from game.wire.errors import Refusal

ASK_AGAIN_MS = (BOT_SECONDS + 5) * 1000  # in case the broker that was asked has gone


def ask(draft: Draft, bot: str) -> None:
    """The bot's pause is over. Its timer moves on, so that other timers run, and no other broker asks it."""
    session, due = draft.session, draft.room.now + ASK_AGAIN_MS
    view = state_for(draft, draft.view(), bot)
    draft.thought = Thought(bot, due, view, draft.context.random.getrandbits(64))
    draft.change(bot_times=session.bot_times | {bot: due})


def think(thought: Thought, games: Catalog) -> BotMove:
    """The guard around a bot. It may run on any thread."""
    view, bot = thought.view, thought.bot
    try:
        chosen = budgeted(view.game, games[view.game].bot_move, view, bot, Random(thought.seed))
        verb, body = require(tuple[str, dict[str, Any] | None], chosen)
        return BotMove(bot, thought.due, view.version, verb, body or {})
    except BaseException as error:
        return BotMove(bot, thought.due, view.version, error=error)


def play(draft: Draft, move: BotMove) -> bool:
    """Make the move, unless play has gone on meanwhile and no longer allows it."""
    draft.method, draft.actor, draft.timer = "bot_move", move.bot, move.bot
    if move.error:
        raise move.error
    try:
        body = convert(move.body, verbs.verbs_of(draft.game)[move.verb])
        verbs.perform(draft, move.bot, move.verb, body)
    except Refusal as refusal:
        if move.version == draft.before.version:
            draft.method = "bot_move"
            raise ValueError(f"the bot's {move.verb!r} was refused") from refusal
        return False
    return True


def ask_again(draft: Draft, bot: str) -> None:
    if bot in draft.session.bot_times:
        draft.change(bot_times=draft.session.bot_times | {bot: draft.room.now})
