"""Taking, dropping, resuming and removing seats, and the endings that follow from that."""

from collections.abc import Collection

from msgspec.structs import replace

from game.core.draft import Draft
from game.core.model import standings
from game.core.model.session import Claim, Session
from game.core.model.step import Close
from game.plugins.catalog import has_hook
from game.rules.contract import Event
from game.wire.dto import FormerMemberDto, MemberDto, Result
from game.wire.errors import ErrorType, Refusal

REMEMBERED_SEATS = 100  # of those that were removed
REMEMBERED_BANS = 100
HANDOVER_SECONDS, PAUSED_HANDOVER_SECONDS = 15, 600

_GONE = {"dropped": "has lost the connection", "left": "has left", "kicked": "was removed"}


def member_of(draft: Draft, user_id: str) -> MemberDto:
    for member in draft.session.members:
        if member.user_id == user_id:
            return member
    raise Refusal(ErrorType.PLAYER_NOT_FOUND, "Nobody with that id has a seat.")


def is_open(draft: Draft) -> bool:
    """Whether a new player could join, without taking the seat of someone who is expected."""
    session = draft.session
    if session.room_options.locked:
        return False
    has_room = len(session.members) + len(session.awaited) < draft.game.max_players
    return has_room and not session.result and (not session.started or _takes_latecomers(draft))


def is_attended(draft: Draft) -> bool:
    return any(member.connected and not member.bot for member in draft.session.members)


def away(draft: Draft) -> list[str]:
    """The people who have no live connection, whether or not that has counted as a drop yet."""
    orphans = draft.orphans()
    return [seat for seat, claim in draft.session.claims.items() if not claim.holder or seat in orphans]


def heir(draft: Draft) -> str | None:
    """The person who has had a seat the longest, of those who are here."""
    gone = away(draft)
    return next((user_id for user_id in draft.session.claims if user_id not in gone), None)


def hands_over(session: Session) -> bool:
    """A guest who presides only in the host's absence always does."""
    return session.room_options.handover or session.host not in ("", session.president)


def handover_seconds(session: Session) -> int | None:
    """How long the president may be away. A pause removes no seat, so someone must be able to end it."""
    if hands_over(session):
        return HANDOVER_SECONDS
    return PAUSED_HANDOVER_SECONDS if session.paused else None


def pass_presidency(draft: Draft) -> None:
    """During a pause it is only lent, since a break is no reason to lose it."""
    session = draft.session
    if session.paused and not session.host and session.president in session.claims:
        draft.change(host=session.president)
    draft.change(president=heir(draft) or next(iter(session.claims), session.president))


def stop_awaiting(draft: Draft, user_ids: Collection[str]) -> None:
    draft.change(awaited=tuple(each for each in draft.session.awaited if each.user_id not in user_ids))
    if draft.session.president not in draft.session.people:
        pass_presidency(draft)


def take_seat(draft: Draft, member: MemberDto, claim: Claim | None) -> None:
    session, user_id = draft.session, member.user_id
    if session.started and not (claim and _takes_latecomers(draft)):
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game has started.")
    if any(seated.user_id == user_id for seated in session.members):
        raise Refusal(ErrorType.PLAYER_ALREADY_JOINED, "This userId already has a seat.")
    if len(session.members) >= draft.game.max_players:
        raise Refusal(ErrorType.SESSION_FULL, f"All {draft.game.max_players} seats are taken.")
    if claim and session.keep_ms and len(session.claims) == 1:
        [(alone, held)] = session.claims.items()
        if held.dropped_at is not None:  # their grace period begins now that someone waits for them
            change_claims(draft, [alone], dropped_at=draft.context.now)
            session = draft.session
    draft.change(
        members=(*session.members, member),
        claims=session.claims | {user_id: claim} if claim else session.claims,
        former_members=tuple(each for each in session.former_members if each.user_id != user_id),
        awaited=tuple(each for each in session.awaited if each.user_id != user_id),
    )
    if session.started:
        draft.run("join", draft.game.join, user_id)
    start_if_full(draft)


def start(draft: Draft) -> None:
    stop_awaiting(draft, draft.session.people)
    draft.change(started=True, host="")
    draft.must_take_effect = False  # the game may refuse to start
    draft.run("start", draft.game.start)


def start_if_full(draft: Draft) -> None:
    session, game = draft.session, draft.game
    is_full = game.starts_by_itself and len(draft.room.present) == game.max_players
    if is_full and not session.started and not (session.quick_match and away(draft)):
        start(draft)


def resume(draft: Draft, user_id: str, holder: str) -> None:
    old = draft.session.claims[user_id]
    change_claims(draft, [user_id], holder=holder, dropped_at=None, lost_at=None)
    if draft.session.started and user_id == draft.session.host:
        draft.change(president=user_id, host="")
    if old.dropped_at is not None:
        bring_back(draft, user_id)
    elif old.holder not in (None, holder):
        tell_displaced(draft, user_id, old.holder)
    start_if_full(draft)


def bring_back(draft: Draft, user_id: str, *, as_bot: bool = False) -> None:
    """A dropped seat plays again. The game hears of it only if it takes the seat to be empty."""
    was_missed = user_id not in draft.room.present and not _take_untold_drop(draft, user_id)
    _change_people(draft, [user_id], connected=True, stand_in=as_bot)
    if was_missed:
        draft.notify("resume", user_id)


def tell_displaced(draft: Draft, user_id: str, old_holder: str) -> None:
    lost = Event(ErrorType.CONNECTION_LOST, "Another connection has resumed this seat.", user_id)
    draft.announce(lost, to=(old_holder,))


def note_lost_connection(draft: Draft, user_ids: Collection[str]) -> None:
    change_claims(draft, user_ids, holder=None, lost_at=draft.context.now)


def drop(draft: Draft, user_ids: Collection[str], reason: str = "dropped") -> None:
    """All go at once, so that a skipped turn never passes to another of them."""
    present = [user_id for user_id in user_ids if user_id in draft.room.present]
    change_claims(draft, user_ids, holder=None, dropped_at=draft.context.now, lost_at=None)
    _change_people(draft, user_ids, connected=False)
    if (clock := draft.session.clock) and draft.session.paused:
        draft.change(clock=replace(clock, untold_drops=(*clock.untold_drops, *present)))
    else:
        for user_id in present:
            draft.notify("drop", user_id)
    for user_id in user_ids:
        message = f"{draft.room.name_of(user_id)} {_GONE[reason]}."
        draft.announce(Event(ErrorType.PLAYER_DISCONNECTED, message, user_id), reason)


def kick(draft: Draft, user_id: str, *, ban: bool = True) -> None:
    if ban and user_id in draft.session.people:
        draft.change(banned=(*draft.session.banned, user_id)[-REMEMBERED_BANS:])
    if any(each.user_id == user_id for each in draft.session.awaited):
        stop_awaiting(draft, [user_id])
        return
    member_of(draft, user_id)
    if claim := draft.session.claims.get(user_id):
        hashes = (*draft.session.kicked_token_hashes, *claim.token_hashes)
        draft.change(kicked_token_hashes=hashes[-REMEMBERED_SEATS:])
        for holder in claim.holders:
            told = Event(ErrorType.CONNECTION_LOST, "You were removed from the room.", user_id)
            draft.announce(told, "kicked", to=(holder,))
            if draft.seating.seats_by_holder[holder] == (user_id,):
                draft.closes += (Close(holder, come_back=False, is_kick=True),)
    drop(draft, [user_id], "kicked")
    remove(draft, user_id, "kicked")


def vacate(draft: Draft, user_id: str, reason: str) -> None:
    """Free a seat, and keep only the name."""
    session, gone = draft.session, member_of(draft, user_id)
    former = FormerMemberDto(user_id, gone.name, gone.profile_image_url, gone.bot, reason)
    draft.requests = {seat: ids for seat, ids in draft.requests.items() if seat != user_id}
    draft.change(
        members=tuple(member for member in session.members if member is not gone),
        claims={seat: claim for seat, claim in session.claims.items() if seat != user_id},
        former_members=(*session.former_members, former)[-REMEMBERED_SEATS:],
        host="" if session.started and user_id == session.host else session.host,
    )


def remove(draft: Draft, user_id: str, reason: str) -> None:
    """Remove the seat of a player who has dropped, and end the session if it cannot go on."""
    if _take_untold_drop(draft, user_id):
        draft.notify("drop", user_id)
    session, game = draft.session, draft.game
    vacate(draft, user_id, reason)
    is_queued = session.quick_match and not session.started
    if user_id == session.president and (hands_over(session) or is_queued or session.result):
        pass_presidency(draft)
    if session.result:
        draft.change(members=session.members)  # the result may name them
        return
    draft.notify("leave", user_id)
    needed = game.min_players if game.min_players_to_continue is None else game.min_players_to_continue
    if user_id == draft.session.president and not draft.is_contest():
        end(draft, "president-left", Event(ErrorType.PRESIDENT_LEFT, "The president has left.", user_id))
    elif session.started and (result := draft.result()):
        if user_id in (*result.winner_ids, *result.loser_ids):
            draft.change(members=session.members)  # in the same place as before
        finish(draft, result)
    elif session.started and len(draft.session.members) < needed:
        too_few = Event(ErrorType.INSUFFICIENT_PLAYERS, "Too few players are left.", user_id)
        end(draft, "insufficient-players", too_few)
    elif not draft.session.claims:
        end(draft, "idle")
    if draft.session.result and session.started and game.closes_connections:
        holders = {claim.holder for claim in draft.before.claims.values()}
        draft.closes += tuple(Close(holder, come_back=False) for holder in holders if holder)


def finish(draft: Draft, result: Result) -> None:
    """End the session. Everyone that the result names is among the members, for clients to show."""
    _change_people(draft, [each.user_id for each in draft.session.members if each.stand_in], connected=False)
    session = draft.session
    missing = {*result.winner_ids, *result.loser_ids} - {member.user_id for member in session.members}
    named = (
        MemberDto(each.user_id, each.name, each.profile_image_url, connected=False, bot=each.bot)
        for each in session.former_members
        if each.user_id in missing
    )
    draft.change(result=result, members=(*session.members, *named), paused=False, clock=None)
    if session.started and session.keep_ms:
        players = *draft.before.members, *draft.session.members
        draft.change(standings=standings.after_game(session.standings, players, result))


def end(draft: Draft, reason: str, only_event: Event | None = None) -> None:
    """End the session with no winner."""
    draft.notify("abandon")
    finish(draft, Result(reason))
    draft.messages = tuple(each for each in draft.messages if each.topic != "errors" or each.to)
    if only_event:
        draft.announce(only_event)


def change_claims(draft: Draft, user_ids: Collection[str], **fields: object) -> None:
    claims = draft.session.claims
    draft.change(
        claims=claims | {seat: replace(claims[seat], **fields) for seat in user_ids if seat in claims}
    )


def _change_people(
    draft: Draft, user_ids: Collection[str], *, connected: bool, stand_in: bool = False
) -> None:
    def changed(member: MemberDto) -> MemberDto:
        is_bot = stand_in or (member.bot and not member.stand_in)
        return replace(member, connected=connected, bot=is_bot, stand_in=stand_in)

    members = draft.session.members
    draft.change(members=tuple(changed(each) if each.user_id in user_ids else each for each in members))


def _take_untold_drop(draft: Draft, user_id: str) -> bool:
    clock = draft.session.clock
    if not clock or user_id not in clock.untold_drops:
        return False
    others = tuple(each for each in clock.untold_drops if each != user_id)
    draft.change(clock=replace(clock, untold_drops=others))
    return True


def _takes_latecomers(draft: Draft) -> bool:
    return draft.session.room_options.late_join and has_hook(draft.game, "join")
