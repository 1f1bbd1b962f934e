import pytest
from harness import Daemon


@pytest.fixture(scope="session")
def daemon():
    """One daemon with default settings, for tests that need nothing else."""
    with Daemon() as running:
        yield running
