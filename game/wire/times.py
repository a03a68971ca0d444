"""Times as the specification writes them: to the second, with no offset."""

import time
from functools import lru_cache

_FORM = "%Y-%m-%dT%H:%M:%S"


@lru_cache(maxsize=4096)
def local_time(seconds: int) -> str:
    return time.strftime(_FORM, time.localtime(seconds))


def utc_time(seconds: int) -> str:
    return time.strftime(_FORM, time.gmtime(seconds))
