import pytest

from tests.fixtures.support import reference_player


@pytest.fixture(scope="session")
def player():
    with reference_player() as player:
        yield player
