"""The TURTLESHIP_ variables. A misspelled one could leave a broker open to all, so it is refused."""

import re
from collections.abc import Mapping

PREFIX = "TURTLESHIP_"
CONSOLE_VARIABLES = ("URL", "NAME", "LANG", "TOKEN", "CA_FILE", "ASCII", "STAY")

# Kubernetes describes each Service in variables named after it, and ours may well be called turtleship.
_KUBERNETES_NAME = re.compile(r"_SERVICE_(HOST$|PORT)|_PORT_\d+_(TCP|UDP|SCTP)")
_KUBERNETES_PORT = re.compile(r"(tcp|udp|sctp)://")


def variable_of(setting: str) -> str:
    return PREFIX + setting.upper()


def is_from_kubernetes(name: str, value: str) -> bool:
    return bool(_KUBERNETES_NAME.search(name) or (name.endswith("_PORT") and _KUBERNETES_PORT.match(value)))


def check_variables(environment: Mapping[str, str], flags: Mapping[str, object]) -> None:
    """Raise ValueError for one that is meant for Turtleship, and that nothing reads."""
    known = {variable_of(name) for name in (*flags, *CONSOLE_VARIABLES)}
    for name, value in environment.items():
        if name.upper().startswith(PREFIX) and name not in known and not is_from_kubernetes(name, value):
            raise ValueError(f"{name} is not a setting: correct it or unset it. --help-all lists them")
    for name, flag in flags.items():
        # click takes an empty variable for an unset one, which for a secret would let everyone in.
        if flag is None and environment.get(variable_of(name)) == "":
            raise ValueError(f"{variable_of(name)} is empty: give it a value, or unset it")
