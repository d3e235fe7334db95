from types import SimpleNamespace

import pytest

import assay
from assay.client.connection import calls_through
from assay_analytics.web.serving import viewing
from tests.support.browser import chromium, watched_page
from tests.support.cli import embedded_user  # noqa: F401


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An embedded client with no runs yet, and the URL of its page."""
    folder = tmp_path_factory.mktemp("site")
    config = folder / "assay.toml"
    config.touch()
    with (
        assay.Client("", home=folder / "home", config=config) as client,
        viewing(calls_through(client), "127.0.0.1:0") as url,
    ):
        yield SimpleNamespace(client=client, url=url, config=config, home=folder / "home")
