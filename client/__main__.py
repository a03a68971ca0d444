"""`python -m client`: the console's commands."""

import click

from client.console import flags
from client.console.admin import admin
from client.console.games.catalog import game_named
from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.plugin.form import TypedOptions
from client.console.games.twenty48.solo import play_2048
from client.console.load import LoadTest
from client.console.menu import run_menu
from client.console.online.downloads import local_games
from client.console.online.launcher import Launcher
from client.console.online.replay import replay
from client.console.run import Activity, run
from client.console.settings import ConsoleSettings


def start(activity: Activity) -> None:
    context = click.get_current_context()
    context.exit(run(activity, context.ensure_object(ConsoleSettings)))


@click.group(
    invoke_without_command=True,
    params=flags.common_flags(from_environment=True),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="turtleship")
@click.pass_context
def main(context: click.Context) -> None:
    """Play Lee Soon Sin, Minesweeper and 2048. With no command, a menu."""
    if context.invoked_subcommand is None:
        start(run_menu)


game_options = click.option(
    "--option",
    "-o",
    "typed",
    multiple=True,
    type=flags.CheckedText(flags.name_and_value),
    metavar="NAME=VALUE",
    help="One of the game's own options. Repeat it for more.",
)


@main.command()
@click.option(
    "--game",
    default="lee-soon-sin",
    show_default=True,
    type=flags.text("game", 64),
    help="minesweeper, 2048, or any other installed game.",
)
@click.option("--real-coins", is_flag=True, help="Coin game: toss real coins, and type the result.")
@click.option("--forfeit", type=flags.text("forfeit", 200), help="Coin game: what the loser has to do.")
@click.option(
    "--turn-seconds", type=flags.Seconds(0, 86_400), help="Coin game: skip a turn that takes longer."
)
@game_options
@click.option("--listed", is_flag=True, help="Show the room to anyone who runs `rooms`.")
def create(
    game: str,
    real_coins: bool,
    forfeit: str | None,
    turn_seconds: float | None,
    typed: TypedOptions,
    listed: bool,
) -> None:
    """Host a game, and get its entry code."""
    options: dict[str, object] = {}
    if real_coins or forfeit or turn_seconds:
        if game_named(game, local_games()) != "lee-soon-sin":
            raise click.UsageError("--real-coins, --forfeit and --turn-seconds are for lee-soon-sin only")
        options = {"serverCoins": not real_coins, "forfeit": forfeit, "turnSeconds": turn_seconds or 0}
    start(lambda screen, settings: Launcher(screen, settings).create(game, options, typed, listed))


@main.command()
@click.argument("code", nargs=-1)
def join(code: tuple[str, ...]) -> None:
    """Join a game by its entry code."""
    start(lambda screen, settings: Launcher(screen, settings).join(" ".join(code)))


@main.command()
@click.argument("game", required=False, type=flags.text("game", 64))
def rooms(game: str | None) -> None:
    """List the open rooms, and join one."""
    start(lambda screen, settings: Launcher(screen, settings).rooms(game))


@main.command()
@click.argument("session_id", nargs=-1, metavar="[CODE]")
def watch(session_id: tuple[str, ...]) -> None:
    """Follow a game without playing, by its entry code or session id."""
    start(lambda screen, settings: Launcher(screen, settings).watch(" ".join(session_id)))


@main.command()
@click.argument("code", nargs=-1)
def resume(code: tuple[str, ...]) -> None:
    """Go back to a game. With --token, CODE works from any device."""
    start(lambda screen, settings: Launcher(screen, settings).resume(" ".join(code)))


@main.command("replay")
def replay_a_game() -> None:
    """Step through one of your recent games."""
    start(replay)


@main.command()
@click.argument("code", nargs=-1)
def duel(code: tuple[str, ...]) -> None:
    """Minesweeper against the next player, or a friend's CODE."""
    start(lambda screen, settings: Launcher(screen, settings).duel(" ".join(code)))


@main.command()
@click.argument("game", required=False, type=flags.text("game", 64))
@game_options
def bots(game: str | None, typed: TypedOptions) -> None:
    """Play any GAME against bots. Starts a broker if none is running."""
    start(lambda screen, settings: Launcher(screen, settings).against_bots(game, typed))


@main.command()
@click.option("--seed", type=int, help="The same seed and first open give the same board.")
@click.option("--no-guess", is_flag=True, help="Deal boards that logic alone can clear.")
def minesweeper(seed: int | None, no_guess: bool) -> None:
    """Minesweeper alone. Needs no broker."""
    start(lambda screen, _: play_minesweeper(screen, seed, no_guess))


@main.command("2048")
@click.option("--seed", type=int, help="Start a new game with repeatable tiles.")
def twenty48(seed: int | None) -> None:
    """2048 alone. Needs no broker."""
    start(lambda screen, _: play_2048(screen, seed))


@main.command(context_settings={"show_default": True})
@click.option("--games", default=10, type=click.IntRange(1, 100_000), help="Games at once.")
@click.option("--players", default=4, type=click.IntRange(2, 32), help="Connections in each game.")
@click.option("--seconds", default=10, type=flags.Seconds(0.1, 86_400), help="How long to play.")
@click.option("--pause", default=0, type=flags.Seconds(0, 600), help="Seconds between a game's commands.")
def load(games: int, players: int, seconds: float, pause: float) -> None:
    """Measure your own broker with real coin games."""
    start(lambda screen, settings: LoadTest(screen).run(settings, games, players, seconds, pause))


for command in main.commands.values():
    command.params += flags.common_flags()  # so that they work on either side of its name
main.add_command(admin)

if __name__ == "__main__":
    main()
