"""Programs that some tests need, and that a contributor may not have."""

import os
import shutil

import pytest


def missing(reason):
    """Skip the test, except in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must not skip: {reason}")
    pytest.skip(reason)


def program(*names):
    """The path of the first of these programs on PATH."""
    for name in names:
        if path := shutil.which(name):
            return path
    return missing(f"{' or '.join(names)} is not on PATH")
