"""The TURTLESHIP_ variables. A misspelled one could leave a broker open to all, so it is refused."""

import re
from collections.abc import Collection, Mapping

PREFIX = "TURTLESHIP_"
CONSOLE_VARIABLES = ("URL", "NAME", "LANG", "TOKEN", "CA_FILE", "ASCII", "STAY")

# Kubernetes describes each Service in variables named after it, and ours may well be called turtleship.
_KUBERNETES_NAME = re.compile(r"_SERVICE_(HOST$|PORT)|_PORT_\d+_(TCP|UDP|SCTP)")
_KUBERNETES_PORT = re.compile(r"(tcp|udp|sctp)://")


def variable_of(setting: str) -> str:
    return PREFIX + setting.upper()


def is_from_kubernetes(name: str, value: str) -> bool:
    return bool(_KUBERNETES_NAME.search(name) or (name.endswith("_PORT") and _KUBERNETES_PORT.match(value)))


def unknown_variables(environment: Mapping[str, str], settings: Collection[str]) -> list[str]:
    """Those that seem meant for Turtleship, and that nothing reads. Raises ValueError for a near miss."""
    ours = [variable_of(setting) for setting in settings]
    known = {*ours, *map(variable_of, CONSOLE_VARIABLES)}
    unknown = [
        name
        for name, value in environment.items()
        if name.upper().startswith("TUR") and name not in known and not is_from_kubernetes(name, value)
    ]
    for name in unknown:
        if meant := _near_miss(name, settings):
            raise ValueError(f"{name} is not a setting. Did you mean {variable_of(meant)}?")
    return [name for name in unknown if name.upper().startswith(PREFIX)]


def _near_miss(name: str, settings: Collection[str]) -> str | None:
    from difflib import get_close_matches

    prefix, _, rest = re.sub("[-_]+", "_", name.lower()).replace("turtle_ship", "turtleship").partition("_")
    if not get_close_matches(prefix, ["turtleship"], cutoff=0.85):
        return None
    # A setting's name with a word added, as in JWT_SECRET_FILE, is a near miss too.
    longer = [each for each in settings if rest.startswith(f"{each}_")]
    return next(iter(get_close_matches(rest, settings, 1, cutoff=0.75) or longer), None)
