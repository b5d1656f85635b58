import pytest

from tests.fixtures.support import reference_runner


@pytest.fixture(scope="session")
def runner():
    with reference_runner() as runner:
        yield runner
