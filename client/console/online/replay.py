"""Steps through one of the player's recent games, as their seat saw it."""

from dataclasses import replace

from rich.text import Text

from client import GameStateDto, HistoryStepDto, Phase
from client.console.app import App
from client.console.games.description import Games
from client.console.messages import COMMANDS, PHRASES, SHARED, UserError, clock, common, printable
from client.console.online.connecting import connected
from client.console.room.display import make_view
from client.console.saved import RECENT, SavedSeat, SeatStore
from client.console.ui.layout import command_list, help_table, lines
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import parse

TEXT = PHRASES["replay"]
COMMAND = COMMANDS["replay"]

OFFERED = (*COMMAND.values(), SHARED.QUIT, SHARED.HELP)
SHORTCUTS = {"right": "next", "left": "back", "up": "first", "down": "last"}
MOST_LISTED = 15


async def replay(app: App) -> None:
    """Step through one of your recent games."""
    if not (seats := SeatStore(RECENT, app.screen.warn).newest_first()[:MOST_LISTED]):
        raise UserError(TEXT.NO_GAMES())
    if not (seat := await app.screen.choose(seats, SavedSeat.label)):
        return
    async with connected(replace(app, url=app.url or seat.url)) as player:
        history = player.client.history(seat.session_id, resume_token=seat.resume_token)
        steps = [step async for step in history]
    end = next((n for n, step in enumerate(steps) if step.state.result), len(steps))  # then people only leave
    await step_through(app.screen, steps[: end + 1], seat.user_id, player.games)
    app.screen.show(None)


async def step_through(screen: Screen, steps: list[HistoryStepDto], user_id: str, games: Games) -> None:
    at = next((n for n, step in enumerate(steps) if step.state.game_state is not Phase.WAITING_ROOM), 0)
    last = len(steps) - 1
    while True:
        picture = draw_step(screen, steps, at, user_id, games)
        screen.show(picture.copy, lambda: Shortcuts(COMMAND.NEXT.name(), SHORTCUTS))
        typed = await screen.read()
        try:
            if typed.isdecimal() and len(typed) < 10:
                at = int(typed) - 1
            elif typed:
                if (command := parse(typed, OFFERED)[0]) is SHARED.QUIT:
                    return
                if command is SHARED.HELP:
                    screen.say(help_table([*COMMAND.values()]))
                goals = {COMMAND.NEXT: at + 1, COMMAND.BACK: at - 1, COMMAND.FIRST: 0, COMMAND.LAST: last}
                at = goals.get(command, at)
        except UserError as error:
            screen.warn(str(error))
        at = max(0, min(at, last))


async def no_move(*_: object) -> GameStateDto:
    raise TypeError("a replay takes no moves")


def draw_step(screen: Screen, steps: list[HistoryStepDto], at: int, user_id: str, games: Games) -> Text:
    step = steps[at]
    before = steps[max(0, at - 1)].state
    start = before if before.game == step.state.game else step.state
    view = make_view(screen, games, user_id, start, no_move)
    news = view.update(step.state)
    title = TEXT.STEP(number=at + 1, count=len(steps), time=clock((step.at_ms - steps[0].at_ms) / 1000))
    cause = f" · {view.roster.name(step.user_id)}: {printable(step.verb)}" if step.verb else ""
    if result := step.state.result:
        has_board = before.game_state is not Phase.WAITING_ROOM and result.reason != "game-error"
        shown = [*(view.ending(result) if has_board else ()), Text(common.GAME_OVER())]
    else:
        shown = [view.picture()]
    return lines("", Text(title + cause, "bold"), *news, *shown, command_list([TEXT.NUMBER(), *OFFERED]))
