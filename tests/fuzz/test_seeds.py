"""Keeps the fuzz targets in working order between runs of the fuzzer."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_each_targets_properties_hold_for_its_seeds(target):
    assert TARGETS[target]
    for seed in TARGETS[target]:
        target(seed)
