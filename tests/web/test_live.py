"""Runs under way, signing in, and other sites, in a browser."""

import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import assay
from assay.client.connection import calls_through
from assay_analytics.web.serving import viewing
from tests.analytics.access.teams import replies
from tests.support.browser import HOSTILE, drawn, show
from tests.support.cli import Gate, User, assay_up, finished, questions

PREFIX = "/tools/assay/"


@contextmanager
def other_site(behind):
    """A blank page at /, and a reverse proxy to `behind` under PREFIX."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = 200, [("Content-Type", "text/html")], b"<!doctype html><title>Other</title>"
            if self.path.startswith(PREFIX):
                upstream = HTTPConnection(urlsplit(behind).netloc)
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                upstream.request(self.command, self.path.replace(PREFIX, "/", 1), sent, dict(self.headers))
                response = upstream.getresponse()
                status, headers, body = response.status, response.getheaders(), response.read()
                upstream.close()
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def plain_page(browser):
    """For tests in which the browser rightly logs failed requests."""
    with browser.new_context(locale="en-US") as context:
        yield context.new_page()


def test_it_follows_a_run_of_another_process_to_its_report(page, embedded_user):
    user, gate = embedded_user, Gate(4)
    user.serve("knows-7", script=gate, input_price=1e4, output_price=0)
    with viewing(calls_through(user.client()), "127.0.0.1:0") as url:
        show(page, url, "runs")
        expect(page.locator("main")).to_contain_text("No runs yet")
        process = user.start("run", user.write(questions(10)), "--model", "knows-7", "--budget", 50)
        entry = page.locator("main li")
        for text in ("running", "4 of 10 scored", "spent 0.40 of a budget of 50.00"):
            expect(entry).to_contain_text(text)
        entry.get_by_role("link").click()
        drawn(page, "report")
        expect(page.locator(".progress-strip")).to_contain_text("4 of 10 scored")
        heading = page.locator("#leaderboard h2")
        heading.evaluate("one => one.scrollIntoView()")
        gate.open()
        finished(process)
        expect(page.locator(".progress-strip")).to_have_count(0)
        expect(page.locator("main")).to_contain_text("70.0%")
        assert abs(heading.bounding_box()["y"]) < 2


def test_signing_in_keeps_the_link_and_a_role_decides_who_cancels(page, tmp_path):
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user, other_site(backbone.url) as proxy:
        with assay.Client("", home=tmp_path / "home") as operator:
            reader, writer = (operator.create_token(role, role, team="magnets").secret for role in ("read", "submit"))
        gate = Gate(2)
        user.serve("knows-7", script=gate)
        client = user.client(token=writer)
        client.run(questions(1000), "knows-7", name="exam", concurrency=1, wait=False)
        urls = []
        page.on("request", lambda request: urls.append(request.url))

        def sign_in(token):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")

        def cancel():
            page.get_by_role("button", name="Cancel run").click()
            page.get_by_role("button", name="Stop the run").click()

        page.goto(link := f"{proxy}{PREFIX}#report?run=exam&lang=en")
        sign_in("assay_wrong")
        expect(page.get_by_role("alert")).to_contain_text("does not know the token")
        sign_in(reader)
        expect(page.locator("main.report .progress-strip")).to_contain_text("2 of 1,000 scored")
        assert page.url == link

        page.get_by_role("link", name="Assay", exact=True).click()
        expect(page.locator(".cancel")).to_contain_text("Your token may only read")
        expect(page.get_by_role("button", name="Cancel run")).to_have_count(0)

        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.evaluate("sessionStorage.length + localStorage.length") == 0
        sign_in(writer)
        cancel()
        expect(page.get_by_role("status")).to_contain_text("calls in flight")
        expect(page.locator("main li .state")).to_contain_text("cancelling")
        page.get_by_role("button", name="Stop now").click()
        expect(page.locator("main li .state")).to_contain_text("cancelled")
        gate.open()

        with assay.Client("", home=tmp_path / "home") as operator:
            operator.revoke_token("submit", team="magnets")
            outsider = operator.create_token("guest", "read", team="phosphors").secret
        expect(page.locator("main.signin")).to_contain_text("revoked")
        # Another team starts afresh, with none of this team's unsaved decisions.
        with page.expect_event("load"):
            sign_in(outsider)
        expect(page.locator("main")).to_contain_text("No runs yet")
        assert page.context.cookies() == []
        assert all(url.startswith(proxy + PREFIX) and reader not in url and writer not in url for url in urls)


def test_the_link_of_assay_up_lets_its_owner_in_and_leaves_no_secret_in_the_address(page, tmp_path):
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user:
        user.client().judge(replies(), name="exam")
        team = user.client().create_token("guest", "read", team="magnets").secret
        for query in ("", "?token=owner_guessed", f"?token={team}"):
            page.goto(backbone.url + query)
            expect(page.get_by_label("Token")).to_be_visible()
        show(page, backbone.link, "report", run="exam")
        expect(page.locator("main")).to_contain_text("100.0%")
        assert page.url == f"{backbone.url}#report?run=exam"
        (tab := page.context.new_page()).goto(page.url)
        expect(tab.locator("main")).to_contain_text("100.0%")


def test_another_site_can_neither_read_nor_change_nor_frame_it(plain_page, site):
    site.client.judge(replies(), name="exam")
    override = {"answer": {"run": "exam", "model": "m", "item_id": "q0"}, "outcome": "incorrect"}
    override |= {"reason": "r", "author": "a"}
    attempts = """async ([link, override]) => {
      const [url, secret] = link.split("?token=");
      const [body, method] = [JSON.stringify(override), "POST"];
      const headers = { "Content-Type": "application/json", Authorization: `Bearer ${secret}` };
      const read = (options) => fetch(`${url}api/OverrideVerdict`, options).then((one) => one.status, () => 0);
      return [await read({ method, body, mode: "no-cors" }), await read({ method, body, headers })];
    }"""
    with other_site(site.url) as other:
        plain_page.goto(other)
        assert plain_page.evaluate(attempts, [site.url, override]) == [0, 0]
        with plain_page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            plain_page.evaluate(
                "src => document.body.append(Object.assign(document.createElement('iframe'), {src}))", site.url
            )
    assert {answer.outcome for answer in site.client.answers("exam")} == {"correct"}
    # From its own page the same request works, and an inline script does not.
    show(plain_page, site.url, "runs")
    assert plain_page.evaluate(attempts, [site.url, override]) == [415, 200]
    assert {answer.outcome for answer in site.client.answers("exam")} == {"correct", "incorrect"}
    with plain_page.expect_console_message(lambda message: "script-src" in message.text):
        plain_page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", HOSTILE)
    assert plain_page.evaluate("window.pwned") is None


def test_the_list_pages_and_outlasts_its_server(plain_page, embedded_user):
    page, client, gate = plain_page, embedded_user.client(), Gate(0)
    embedded_user.serve("knows-7", script=gate)
    names = [f"{number} <b>#?&%" for number in range(26)]
    for name in names:
        client.run(questions(1), "knows-7", name=name, wait=False)
    with viewing(calls_through(client), "127.0.0.1:0") as url:
        show(page, url, "runs")
        expect(page.locator("main h2")).to_have_text(names[:0:-1])
        page.get_by_role("link", name="Older runs").click()
        expect(page.locator("main h2")).to_have_text(names[:1])
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    gate.open()
    with viewing(calls_through(client), urlsplit(url).netloc) as again:
        # The old link's secret ended with its server. Opening the new one lets every tab in again.
        expect(page.locator("main.signin")).to_contain_text("open the link")
        page.context.new_page().goto(again)
        expect(page.locator("main .state")).to_contain_text("complete")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_reply_cannot_turn_its_digits_around(page, site):
    site.client.judge([replies(1)[0] | {"reply": "It is \u202e12 $x \\text{\u202e34}$. Answer: A"}], name="turned")
    show(page, site.url, "answer", run="turned", model="m", item="q0")
    expect(page.locator("article .reply")).to_contain_text(r"It is \u202e12")
    expect(page.locator("article .reply")).to_contain_text(r"\text{\u202e34}")
