"""Headless Chromium, and pages that note every console error and outside request."""

import os
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.servers import require_program

PATIENCE_MS = 60_000

# Text for names and replies. If any of it became markup, it would make a request or set `window.pwned`.
HOSTILE = '<img src=x onerror="window.pwned=1"><b>b</b></script><a href="//x.invalid">&amp;'


@contextmanager
def chromium():
    """Playwright keeps an event loop running in this thread meanwhile, so no async test may run inside."""
    program = os.environ.get("ASSAY_TEST_CHROMIUM") or require_program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, width=1280, height=900, locale="en-US"):
    """Fails at the end if there was a console error or a request that left loopback."""
    context = browser.new_context(viewport={"width": width, "height": height}, locale=locale)
    context.set_default_timeout(PATIENCE_MS)
    page, faults = context.new_page(), []

    def is_outside(url):
        parts = urlsplit(url)
        return parts.scheme not in ("file", "data", "blob") and parts.hostname not in ("127.0.0.1", "localhost")

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def logged(message):
        # An open page polls, also between the end of a test's own server and the end of the test.
        server_gone = "net::ERR_CONNECTION_" in message.text or "net::ERR_EMPTY_RESPONSE" in message.text
        if message.type == "error" and not server_gone:
            faults.append(message.text)

    context.route(is_outside, refuse)
    page.on("console", logged)
    page.on("pageerror", lambda error: faults.append(str(error)))
    try:
        yield page
        assert page.evaluate("window.pwned") is None
        assert faults == [], faults
    finally:
        context.close()


def show(page, url, view, /, **parameters):
    """Open a view afresh, and wait until it is drawn."""
    page.goto("about:blank")
    page.goto(f"{url}#{view}?{urlencode(parameters, doseq=True)}")
    drawn(page, view)


def drawn(page, view):
    page.wait_for_selector(f"main.{view}:not([aria-busy])", state="attached")
