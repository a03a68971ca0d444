"""Steps through one of the player's recent games, as their seat saw it."""

from dataclasses import dataclass

from rich.text import Text

from client import GameStateDto, HistoryStepDto, Phase
from client.console.games.catalog import Games, make_view
from client.console.messages import UserError, clock, common, printable
from client.console.messages import replay as messages
from client.console.messages.commands import HELP, QUIT
from client.console.messages.replay import BACK, FIRST, LAST, NEXT
from client.console.online.connecting import connected
from client.console.online.downloads import fetch_games
from client.console.saved.seats import RECENT, SeatStore
from client.console.settings import ConsoleSettings
from client.console.ui.layout import command_list, help_table, lines
from client.console.ui.prompts import choose
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import parse

COMMANDS = (NEXT, BACK, FIRST, LAST, QUIT, HELP)
SHORTCUTS = {"right": "next", "left": "back", "up": "first", "down": "last"}
MOST_LISTED = 15


@dataclass
class PastSeat:
    """A seat at one version of a finished game."""

    user_id: str
    state: GameStateDto

    async def send(self, verb: str, /, **body: object) -> GameStateDto:
        raise TypeError("a replay takes no moves")


async def replay(screen: Screen, settings: ConsoleSettings) -> None:
    if not (seats := SeatStore(RECENT, screen.warn).newest_first()[:MOST_LISTED]):
        raise UserError(messages.NO_GAMES())
    if (index := await choose(screen, [seat.label() for seat in seats])) is None:
        return
    seat = seats[index]
    settings.url = settings.url or seat.url
    async with connected(screen, settings) as client:
        steps = [step async for step in client.history(seat.session_id, resume_token=seat.resume_token)]
    end = next((n for n, step in enumerate(steps) if step.state.result), len(steps))  # then people only leave
    try:
        await step_through(screen, steps[: end + 1], seat.user_id, await fetch_games(settings))
    finally:
        screen.show(None)


async def step_through(screen: Screen, steps: list[HistoryStepDto], user_id: str, games: Games) -> None:
    at = next((n for n, step in enumerate(steps) if step.state.game_state is not Phase.WAITING_ROOM), 0)
    while True:
        picture = draw_step(screen, steps, at, user_id, games)
        screen.show(picture.copy, lambda: Shortcuts(NEXT.name(), SHORTCUTS))
        typed = await screen.read()
        try:
            if typed.isdecimal() and len(typed) < 10:
                at = int(typed) - 1
            elif typed:
                if (command := parse(typed, COMMANDS)[0]) is QUIT:
                    return
                if command is HELP:
                    screen.say(help_table([NEXT, BACK, FIRST, LAST]))
                at = {NEXT: at + 1, BACK: at - 1, FIRST: 0, LAST: len(steps)}.get(command, at)
        except UserError as error:
            screen.warn(str(error))
        at = max(0, min(at, len(steps) - 1))


def draw_step(screen: Screen, steps: list[HistoryStepDto], at: int, user_id: str, games: Games) -> Text:
    step = steps[at]
    before = steps[max(0, at - 1)].state
    seat = PastSeat(user_id, before if before.game == step.state.game else step.state)
    view = make_view(screen, seat, games)
    news = view.update(step.state)
    title = messages.STEP(number=at + 1, count=len(steps), time=clock((step.at_ms - steps[0].at_ms) / 1000))
    cause = f" · {view.roster.name(step.user_id)}: {printable(step.verb)}" if step.verb else ""
    if result := step.state.result:
        has_board = before.game_state is not Phase.WAITING_ROOM and result.reason != "game-error"
        shown = [*(view.ending(result) if has_board else ()), Text(common.GAME_OVER())]
    else:
        shown = [view.picture()]
    return lines("", Text(title + cause, "bold"), *news, *shown, command_list([messages.NUMBER(), *COMMANDS]))
