"""`python -m client`: the console's commands."""

from functools import partial

import click
from click import Argument, IntRange, Option

from client.console import flags
from client.console.admin import admin
from client.console.app import Activity, App
from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48 import play_2048
from client.console.load import load
from client.console.menu import run_menu
from client.console.online import launcher
from client.console.online.replay import replay

Words = partial(Argument, nargs=-1, metavar="[CODE]", callback=lambda _, __, words: " ".join(words))
CODE = Words(["code"])
GAME = Argument(["game"], required=False, type=flags.text("game", 64))
REAL_COINS_HELP = "Coin game: toss real coins, and type the result."
GAME_OPTIONS = Option(
    ["--option", "-o", "typed"],
    multiple=True,
    type=flags.CheckedText(flags.name_and_value),
    metavar="NAME=VALUE",
    help="One of the game's own options. Repeat it for more.",
)

run = click.make_pass_decorator(App, ensure=True)(App.run)


@click.group(
    invoke_without_command=True,
    params=list(flags.COMMON),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="turtleship")
def main() -> None:
    """Play Lee Soon Sin, Minesweeper and 2048. With no command, a menu."""
    if click.get_current_context().invoked_subcommand is None:
        run(run_menu)


def command(name: str, activity: Activity, *own: click.Parameter) -> None:
    """Its help is the activity's docstring. The common flags work on either side of its name."""
    params = [*own, *flags.COMMON]
    main.add_command(click.Command(name, None, partial(run, activity), params, activity.__doc__))


command(
    "create",
    launcher.create,
    Option(
        ["--game"],
        default="lee-soon-sin",
        type=flags.text("game", 64),
        help="minesweeper, 2048, or any other installed game.",
    ),
    # These three are named as the game's options are.
    Option(["--real-coins", "serverCoins"], flag_value=False, default=None, help=REAL_COINS_HELP),
    Option(["--forfeit"], type=flags.text("forfeit", 200), help="Coin game: what the loser has to do."),
    Option(["--turn-seconds", "turnSeconds"], type=flags.Seconds(0, 86_400), help="Coin game: longest turn."),
    GAME_OPTIONS,
    Option(["--listed"], is_flag=True, help="Show the room to anyone who runs `rooms`."),
)
command("join", launcher.join, CODE)
command("rooms", launcher.rooms, GAME)
command("watch", launcher.watch, Words(["session_id"]))
command("resume", launcher.resume, CODE)
command("replay", replay)
command("duel", launcher.duel, CODE)
command("bots", launcher.against_bots, GAME, GAME_OPTIONS)
command(
    "minesweeper",
    play_minesweeper,
    Option(["--seed"], type=int, help="The same seed and first open give the same board."),
    Option(["--no-guess"], is_flag=True, help="Deal boards that logic alone can clear."),
)
command("2048", play_2048, Option(["--seed"], type=int, help="Start a new game with repeatable tiles."))
command(
    "load",
    load,
    Option(["--games"], default=10, type=IntRange(1, 100_000), help="Games at once."),
    Option(["--players"], default=4, type=IntRange(2, 32), help="Connections in each game."),
    Option(["--seconds"], default=10, type=flags.Seconds(0.1, 86_400), help="How long to play."),
    Option(["--pause"], default=0, type=flags.Seconds(0, 600), help="Seconds between a game's commands."),
)
main.add_command(admin)

if __name__ == "__main__":
    main()
