"""What a seat can do: the verbs that every game shares, and the game's own moves."""

from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, Struct

from game.core import seats
from game.core.bodies import user_id_of
from game.core.draft import Draft
from game.core.model.session import GameClock, Session
from game.core.room import options
from game.plugins.catalog import has_hook
from game.rules.contract import Game, NoFields
from game.wire.dto import FormerMemberDto, MemberDto
from game.wire.errors import ErrorType, Refusal, invalid_request

GET_STATE, LEAVE, SET_OPTIONS, REMATCH = "get-state", "leave", "set-options", "rematch"
SAY, GET_CHAT = "say", "get-chat"

NewToken = Annotated[str, Meta(min_length=22, max_length=512)]


class TargetSeat(Struct, frozen=True, rename="camel"):
    """Another seat."""

    target_id: str | int


class KickSeat(TargetSeat, frozen=True):
    """Another seat, and whether its userId is barred from the room."""

    ban: bool = True


class AddBot(Struct, frozen=True, rename="camel"):
    """With a target, the bot plays that absent person's seat."""

    target_id: str | int | None = None


class Say(Struct, frozen=True):
    """A line of chat. With a `stage`, it is refused in any other."""

    text: str
    stage: str | None = None


class Rematch(Struct, frozen=True, rename="camel"):
    """A token of the sender's making lets it retry safely. Only the president may give the rest."""

    resume_token: NewToken | None = None
    game: str | int | None = None
    options: dict[str, Any] | None = None


class SetOptions(Struct, frozen=True, rename="camel"):
    """What is left out stays as it is."""

    game: str | int | None = None
    options: dict[str, Any] | None = None
    room_options: dict[str, Any] | None = None


def verbs_of(game: Game[Any]) -> dict[str, type[Struct]]:
    """Each verb of a session of this game, with the type of its body."""
    shared = {verb: body for verb, (body, _) in _SHARED.items()}
    if not has_hook(game, "bot_move"):
        del shared["add-bot"]
    own = {verb: move.body for verb, move in game.moves.items() if verb not in RESERVED}
    return own | {verb: body for verb, body in shared.items() if verb not in own}


def works_after_the_end(session: Session, verb: str) -> bool:
    """A kept room is still run between its games, until the next one opens."""
    if session.rematch:
        return session.keep_ms > 0 and verb == LEAVE
    return verb == SET_OPTIONS or (session.keep_ms > 0 and verb in (LEAVE, "kick", "make-president"))


def unknown_verb(known: Iterable[str]) -> Refusal:
    return Refusal(ErrorType.INVALID_MESSAGE_TYPE, f"Unknown command. The commands are: {', '.join(known)}.")


def perform(draft: Draft, user_id: str, verb: str, body: Struct) -> None:
    if verb not in RESERVED and (move := draft.game.moves.get(verb)):
        draft.play(verb, move, user_id, body)
        return
    if verb != LEAVE:
        draft.require_president(user_id)
    if verb in _NOT_IN_A_CONTEST and draft.is_contest() and not draft.session.result:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, f"A contest allows no `{verb}`. A player may `leave` it.")
    _, action = _SHARED[verb]
    action(draft, user_id, body)


def _start_game(draft: Draft, user_id: str, _: NoFields) -> None:
    if draft.session.started:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game has already started.")
    if len(draft.room.present) < (needed := draft.game.min_players):
        raise Refusal(ErrorType.INSUFFICIENT_PLAYERS, f"At least {needed} connected players are needed.")
    seats.start(draft)


def _add_bot(draft: Draft, user_id: str, body: AddBot) -> None:
    if body.target_id is not None:
        member = seats.member_of(draft, user_id_of(body.target_id, "targetId"))
        _require_started(draft)
        if member.connected and not member.stand_in:
            raise invalid_request("`targetId` must be a person who is not connected.")
        seats.bring_back(draft, member.user_id, as_bot=True)
        return
    session = draft.session
    known: tuple[MemberDto | FormerMemberDto, ...] = *session.members, *session.former_members
    bots = (each.user_id for each in known if each.bot and each.user_id not in session.claims)
    number = 1 + max((int(bot.removeprefix("bot-")) for bot in bots), default=0)
    seats.take_seat(draft, MemberDto(f"bot-{number}", f"Bot {number}", None, connected=True, bot=True), None)


def _require_started(draft: Draft) -> None:
    if not draft.session.started:
        raise Refusal(ErrorType.GAME_NOT_STARTED, "The game has not started.")


def _pause(draft: Draft, user_id: str, _: NoFields) -> None:
    _require_started(draft)
    if not draft.session.paused:
        draft.change(paused=True, clock=GameClock(draft.room.now, draft.room.recovered_at))


def _unpause(draft: Draft, user_id: str, _: NoFields) -> None:
    if draft.session.paused and (clock := draft.session.clock):
        draft.change(paused=False, clock=GameClock(clock.paused_at, clock.recovered_at, draft.context.now))
        for dropped in clock.untold_drops:
            draft.notify("drop", dropped)


def _delete(draft: Draft, user_id: str, _: NoFields) -> None:
    seats.end(draft, "deleted")


def _leave(draft: Draft, user_id: str, _: NoFields) -> None:
    seats.drop(draft, [user_id], "left")
    seats.remove(draft, user_id, "left")


def _kick(draft: Draft, user_id: str, target: KickSeat) -> None:
    if (target_id := user_id_of(target.target_id, "targetId")) == user_id:
        raise invalid_request("`targetId` is your own seat. Send `leave` instead.")
    seats.kick(draft, target_id, ban=target.ban)


def _make_president(draft: Draft, user_id: str, target: TargetSeat) -> None:
    member = seats.member_of(draft, user_id_of(target.target_id, "targetId"))
    if member.bot or not member.connected:
        raise invalid_request("`targetId` must be a person who is connected.")
    draft.change(president=member.user_id)


def _set_options(draft: Draft, user_id: str, body: SetOptions) -> None:
    name = None if body.game is None else options.game_named(draft.context.games, body.game)
    if body.room_options:
        options.change_room(draft, body.room_options)
    if body.options or name not in (None, draft.session.game):
        options.change_game(draft, user_id, name, body.options or {})
        seats.start_if_full(draft)


# A game cannot have a move with one of these names. If it has one named as any other verb, its move wins.
RESERVED = GET_STATE, "start-game", "add-bot", "delete", LEAVE
_NOT_IN_A_CONTEST = "delete", "kick", "pause", "add-bot"

# Each verb's body, and its action if it makes a step.
_SHARED: dict[str, tuple[type[Struct], Any]] = {
    GET_STATE: (NoFields, None),
    "start-game": (NoFields, _start_game),
    "add-bot": (AddBot, _add_bot),
    "delete": (NoFields, _delete),
    LEAVE: (NoFields, _leave),
    "pause": (NoFields, _pause),
    "unpause": (NoFields, _unpause),
    "kick": (KickSeat, _kick),
    "make-president": (TargetSeat, _make_president),
    SET_OPTIONS: (SetOptions, _set_options),
    SAY: (Say, None),
    GET_CHAT: (NoFields, None),
    REMATCH: (Rematch, None),
}
