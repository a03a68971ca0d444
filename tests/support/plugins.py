"""Games that a test installs. `released_game` is the first release's example, and is never edited."""

HIGHER_LOWER = {"higher-lower": "tests.support.released_game.higher_lower:HigherLower"}


def install_games(folder, games):
    """Write what pip would for these entry points, by game name. Put `folder` on the import path."""
    info = folder / "test_games-1.dist-info"
    info.mkdir(exist_ok=True)
    (info / "METADATA").write_text("Name: test-games\nVersion: 1\n")
    lines = [f"{name} = {target}" for name, target in games.items()]
    (info / "entry_points.txt").write_text("\n".join(["[turtleship.games]", *lines]))
    return folder
