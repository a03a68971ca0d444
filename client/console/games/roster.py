"""The people in a session, by name."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.text import Text

from client.console.messages import UserError, common, printable
from client.console.ui.layout import aligned
from client.console.ui.typed import look_up, normalize, not_one_of
from game import GameStateDto, MemberDto

DEPARTURES = {"kicked": common.KICKED, "timed-out": common.TIMED_OUT}


class Roster:
    """A name for everyone seen in a session, and the lines that list them or say who came and went."""

    def __init__(self, own_id: str | None) -> None:
        self._own_id = own_id
        self._names: dict[str, str] = {}
        self._namesakes: Counter[str] = Counter()
        self._seated: list[str] = []

    def learn(self, state: GameStateDto) -> None:
        """Namesakes get numbers, since consoles on one machine start out with the same name."""
        self._seated = [each.user_id for each in (*state.members, *state.awaited_players)]
        for person in (*state.members, *state.former_members, *state.awaited_players):
            if person.user_id not in self._names:
                self._namesakes[person.name] += 1
                count = self._namesakes[person.name]
                self._names[person.user_id] = printable(person.name) + f" #{count}" * (count > 1)

    def knows(self, user_id: str) -> bool:
        return user_id in self._names

    def name(self, user_id: str | None) -> str:
        return self._names.get(user_id or "", common.SOMEONE())

    def names(self, user_ids: Iterable[str]) -> str:
        return ", ".join(map(self.name, user_ids))

    def label(self, user_id: str) -> str:
        return self.name(user_id) + f" ({common.YOU()})" * (user_id == self._own_id)

    def find(self, typed: str, *, whole_name: bool = False) -> str:
        """The id of the seat with this name, or with the only name that starts so. Raises UserError."""
        seats = {self._names[user_id]: user_id for user_id in self._seated}
        exact = [seats[typed]] if typed in seats else []
        alike = [seats[name] for name in seats if look_up(_joined(typed), {_joined(name): True})]
        by_id = [typed] if self.knows(typed) else []
        begun = [seats[name] for name in seats if normalize(name).startswith(normalize(typed))]
        found = exact or alike or by_id or ([] if whole_name else begun)
        if not found:
            raise not_one_of(common.NO_SUCH_PLAYER(name=typed), typed, seats)
        if len(found) > 1 or not typed:
            raise UserError(common.WHICH_ONE(names=self.names(found)))
        return found[0]

    def listing(self, state: GameStateDto) -> list[Text]:
        seated = [self._line(member, state) for member in state.members]
        awaited = [f"  {printable(each.name)} ({common.AWAITED()})" for each in state.awaited_players]
        return seated + [Text(line, "dim") for line in awaited]

    def standings(self, state: GameStateDto) -> list[Text]:
        rows = [[Text(word, "bold cyan") for word in common.STANDINGS().split("|")]]
        for each in state.standings:
            name = self.label(each.user_id) if self.knows(each.user_id) else printable(each.name)
            rows.append([Text(str(cell)) for cell in (name, each.games, each.wins, each.losses)])
        return [Text(), *aligned(rows)] if state.standings else []

    def changes(self, before: GameStateDto, state: GameStateDto) -> Iterator[Text]:
        earlier = {member.user_id: member for member in before.members}
        for member in () if state.result else state.members:
            name, was = self.name(member.user_id), earlier.get(member.user_id)
            if was is None:
                yield Text(common.JOINED(name=name))
            elif member.stand_in and not was.stand_in:
                yield Text(common.STANDS_IN(name=name))
            elif is_here(member) and not is_here(was):
                yield Text(common.CAME_BACK(name=name))
        yield from self._departures(before, state)
        if state.president_id != before.president_id and (before.result or not state.result):
            told = common.YOU_PRESIDE if state.president_id == self._own_id else common.NEW_PRESIDENT
            yield Text(told(name=self.name(state.president_id)), "bold")

    def _departures(self, before: GameStateDto, state: GameStateDto) -> Iterator[Text]:
        """Someone whom a result names is both a member and a former one."""
        reasons = {each.user_id: each.reason for each in state.former_members}
        told = {each.user_id for each in before.former_members} if before.result else set()
        seated = {member.user_id for member in state.members}
        for user_id in (member.user_id for member in before.members if member.user_id not in told):
            is_gone = user_id in reasons if state.result else user_id not in seated
            if is_gone and user_id != self._own_id:
                yield Text(DEPARTURES.get(reasons.get(user_id, ""), common.LEFT)(name=self.name(user_id)))

    def _line(self, member: MemberDto, state: GameStateDto) -> Text:
        tags = {
            common.YOU: member.user_id == self._own_id,
            common.PRESIDENT: member.user_id == state.president_id,
            common.BOT: member.bot and not member.stand_in,
            common.STAND_IN: member.stand_in,
            common.AWAY: not member.connected,
        }
        told = ", ".join(tag() for tag, applies in tags.items() if applies)
        return Text.assemble(f"  {self.name(member.user_id)}", (f" ({told})" if told else "", "dim"))


def is_here(member: MemberDto) -> bool:
    return member.connected and not member.stand_in


def _joined(name: str) -> str:
    return name.replace(" ", "")
