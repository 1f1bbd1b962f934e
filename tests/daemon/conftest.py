import pytest
from harness import Daemon


@pytest.fixture(scope="session")
def daemon():
    """One daemon with default settings, for tests that need nothing else."""
    with Daemon() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    from playground_page import start_chromium
    with start_chromium() as running:
        yield running


@pytest.fixture
def visit(browser, daemon, tmp_path):
    """Opens the playground as on a first visit. No script may fail, nor break the content security policy."""
    from playground_page import Page
    yield lambda fragment="", at=daemon, **screen: Page(browser, at.url, fragment, tmp_path, **screen)
    failures = [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
    browser.get("about:blank")
    assert failures == []
