"""What the page keeps, and lets a visitor do, under each sign-in."""

import json

import pytest
from playwright.sync_api import expect

import assay
from tests.support.browser import drawn
from tests.web.test_http import server

DOWN = json.dumps({"error": {"code": "UNAVAILABLE", "message": "The database is away."}})
REFUSED = json.dumps({"error": {"code": "UNAUTHENTICATED", "message": "Unknown.", "token": True}})
OPEN = {"type": "short_answer", "reference": "neodymium magnet", "model": "m", "reply": "Some kind of ferrite."}


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    """The team `default` has the run "exam", whose answers are undecided, and shares it with `other`."""
    folder = tmp_path_factory.mktemp("teams")
    with assay.Client("", home=folder) as client:
        client.judge([OPEN | {"id": f"s{n}", "question": f"Secret {n}?"} for n in range(9)], name="exam")
    with server(folder, auth="tokens") as shared:
        shared.reader, shared.writer = shared.token("default", "read"), shared.token("default", "submit")
        shared.other = shared.token("other", "submit")
        shared.client(shared.writer).share("exam", "other")
        yield shared


def sign_in(page, token, lasting=False):
    page.get_by_label("Stay signed in").set_checked(lasting)
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def decide(page, at):
    page.wait_for_selector(f'.desk[data-ready="{at}"]')
    page.locator(".buttons button").first.click()


def begin(page, teams, lasting=False):
    """Leaves one decision unsaved. Gives the later calls to store one, which get no response."""
    held = []
    page.route("**/api/OverrideVerdict", lambda route: held.append(route))
    page.route("**/api/OverrideVerdict", lambda route: route.fulfill(body=DOWN), times=1)
    page.goto(f"{teams.url}#review?run=exam&queue=undecided")
    sign_in(page, teams.writer, lasting)
    page.get_by_label("Your name").fill("Li Na")
    decide(page, 0)
    expect(page.locator(".unsaved")).to_contain_text("Secret")
    return held


def remembered(page):
    return page.content() + page.url + page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_signing_out_asks_and_then_drops_decisions_and_the_name(page, teams):
    held = begin(page, teams)
    decide(page, 1)
    decide(page, 2)
    asked = []
    page.on("dialog", lambda box: (asked.append(box.message), box.accept() if len(asked) > 1 else box.dismiss()))
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".unsaved")).to_be_visible()
    with page.expect_event("load"):
        page.get_by_role("button", name="Sign out").click()
    assert asked == ["Decisions not yet saved: 3. Sign out and drop them?"] * 2
    sign_in(page, teams.other)
    drawn(page, "runs")
    assert not any(word in remembered(page) for word in ("Secret", "Li Na", teams.writer))
    assert len(held) == 1


def test_a_refused_token_keeps_its_work_until_another_tab_signs_out(page, teams):
    held = begin(page, teams, lasting=True)
    page.route("**/api/OverrideVerdict", lambda route: route.fulfill(body=REFUSED), times=1)
    decide(page, 1)
    expect(page.locator("main.signin")).to_contain_text("Decisions not yet saved: 2")
    assert "Secret" not in page.content()
    sign_in(page, teams.writer, lasting=True)
    expect(page.get_by_label("Your name")).to_have_value("Li Na")
    with page.expect_request("**/api/OverrideVerdict") as retry:
        page.get_by_role("button", name="Try again").first.click()
    assert retry.value.headers["authorization"] == f"Bearer {teams.writer}"

    (tab := page.context.new_page()).goto(teams.url)
    tab.get_by_role("button", name="Sign out").click()
    expect(page.locator("body")).to_contain_text("unsaved decisions were dropped: 2")
    sign_in(tab, teams.other, lasting=True)
    expect(page.locator(".account")).to_contain_text("other")
    assert not any(word in remembered(page) for word in ("Secret", "Li Na", teams.writer))
    assert len(held) == 1


@pytest.mark.parametrize(
    ("token", "run", "language", "told"),
    [("reader", "exam", "en", "Your token may only read"), ("other", "default/exam", "zh", "由团队 default 共享")],
)
def test_who_may_not_change_a_run_is_told_and_offered_nothing(page, teams, token, run, language, told):
    page.goto(f"{teams.url}#review?run={run}&lang={language}")
    page.locator("[type=password]").fill(getattr(teams, token))
    page.keyboard.press("Enter")
    page.wait_for_selector('.desk[data-ready="0"]')
    expect(page.locator(".read-only")).to_contain_text(told)
    expect(page.locator(".buttons kbd")).to_have_text(["S", "B"])
    page.locator(".card a").click()
    drawn(page, "answer")
    expect(page.locator(".read-only")).to_contain_text(told)
    expect(page.locator(".override")).to_have_count(0)
    page.go_back()
    page.locator(".queues a").last.click()
    expect(page.locator(".queues a").last).to_have_attribute("aria-current", "page")
    expect(page.locator("main :is(form, input):visible")).to_have_count(0)
