"""Stored runs and browsers, for the tests of every page."""

import pytest

from tests.pages.browsers import Browser, Chromium, start_chromium, start_firefox
from tests.pages.runs import Runs


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


@pytest.fixture(scope="session")
def chromium():
    with start_chromium() as session:
        yield session


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with start_firefox(tmp_path_factory.mktemp("downloads")) as session:
        yield session


@pytest.fixture
def browser(chromium, tmp_path):
    """Fails the test if a page wrote to the console, or asked for anything but itself."""
    browser = Chromium(chromium, tmp_path / "downloads")
    browser.requests()
    yield browser
    browser.clear()
    assert (chromium.get_log("browser"), browser.requests()) == ([], browser.opened)


@pytest.fixture
def firefox_browser(firefox):
    browser = Browser(firefox, firefox.downloads)
    yield browser
    browser.clear()
