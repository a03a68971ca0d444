"""`python -m tests.fuzz codec|sockjs|commands [libFuzzer flags]`, or `growth`. Needs atheris installed."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DEFAULT_FLAGS = ["-max_total_time=600", "-timeout=5", "-max_len=768"]


def fuzz(name, flags):
    import atheris

    with atheris.instrument_imports(include=["broker", "game"]):
        from tests.fuzz.targets import TARGETS
    target = next((each for each in TARGETS if each.__name__ == name), None) or sys.exit(__doc__)
    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(TARGETS[target]):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *DEFAULT_FLAGS, *flags], target)
        atheris.Fuzz()


match sys.argv[1:]:
    case ["growth"]:
        from tests.fuzz.growth import report

        sys.exit(report())
    case [name, *flags]:
        fuzz(name, flags)
    case _:
        sys.exit(__doc__)
