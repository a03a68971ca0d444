"""The people in a session, by name."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.text import Text

from client.console.messages import common
from client.console.messages.phrase import printable
from game.dto import GameStateDto, MemberDto


class Roster:
    """A name for everyone seen in a session, and the lines that list them or say who came and went."""

    def __init__(self, own_id: str | None) -> None:
        self._own_id = own_id
        self._names: dict[str, str] = {}
        self._namesakes: Counter[str] = Counter()

    def learn(self, state: GameStateDto) -> None:
        """Namesakes get numbers, since consoles on one machine start out with the same name."""
        for member in state.members:
            if member.user_id not in self._names:
                self._namesakes[member.name] += 1
                count = self._namesakes[member.name]
                self._names[member.user_id] = printable(member.name) + f" #{count}" * (count > 1)

    def name(self, user_id: str | None) -> str:
        return self._names.get(user_id or "", common.SOMEONE())

    def names(self, user_ids: Iterable[str]) -> str:
        return ", ".join(map(self.name, user_ids))

    def label(self, user_id: str) -> str:
        return self.name(user_id) + f" ({common.YOU()})" * (user_id == self._own_id)

    def listing(self, state: GameStateDto) -> list[Text]:
        return [self._line(member, state) for member in state.members]

    def changes(self, before: GameStateDto, state: GameStateDto) -> Iterator[Text]:
        if state.result:
            return
        was_connected = {member.user_id: member.connected for member in before.members}
        for member in state.members:
            if member.user_id not in was_connected:
                yield Text(common.JOINED(name=self.name(member.user_id)))
            elif not was_connected.pop(member.user_id) and member.connected:
                yield Text(common.CAME_BACK(name=self.name(member.user_id)))
        for user_id in was_connected:
            if user_id != self._own_id:
                yield Text(common.LEFT(name=self.name(user_id)))

    def _line(self, member: MemberDto, state: GameStateDto) -> Text:
        tags = {
            common.YOU: member.user_id == self._own_id,
            common.PRESIDENT: member.user_id == state.president_id,
            common.BOT: member.bot,
            common.AWAY: not member.connected,
        }
        told = ", ".join(tag() for tag, applies in tags.items() if applies)
        return Text.assemble(f"  {self.name(member.user_id)}", (f" ({told})" if told else "", "dim"))
