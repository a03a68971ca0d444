import pytest


@pytest.fixture
def turtleship_settings():
    return {"seed": 1}


@pytest.fixture
def url(turtleship_broker):
    return turtleship_broker.url


@pytest.fixture
def advance(turtleship_broker):
    return turtleship_broker.advance
