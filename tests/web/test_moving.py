"""Going back, stepping through a list, and following a run."""

import pytest
from playwright.sync_api import expect

from tests.analytics.analysis.audit.exam import row
from tests.support.browser import drawn, show


def rows(model, passed, count=120):
    return [row(n, model, passed=passed(n), theme=f"theme {n % 5}") for n in range(count)]


@pytest.fixture(scope="module")
def url(site):
    site.client.judge(rows("good", lambda n: n > 1) + rows("poor", lambda n: n % 2 == 0), name="exam", suite="law")
    return site.url


def top(locator):
    return round(locator.bounding_box()["y"])


def is_back_at(page, locator, y):
    expect(locator).to_be_in_viewport()
    page.wait_for_function(
        "([one, y]) => Math.abs(one.getBoundingClientRect().top - y) < 2", arg=[locator.element_handle(), y]
    )


def test_back_and_reload_return_to_a_chart_with_its_table_open(page, url):
    show(page, url, "report", run="exam")
    fold = page.locator("#themes details.figures").first
    fold.locator("summary").click()
    link = fold.get_by_role("link").last
    link.scroll_into_view_if_needed()
    expect(page.locator("#themes .main-svg").first).to_be_attached()
    link.evaluate("one => one.scrollIntoView({block: 'center'})")
    y = top(link)
    link.click()
    drawn(page, "answers")
    assert page.evaluate("scrollY") == 0
    page.go_back()
    is_back_at(page, link, y)
    expect(link).to_be_focused()
    page.reload()
    is_back_at(page, link, y)


def test_the_reports_file_keeps_its_place_too(page, site, url):
    site.client.write_report("exam", path := site.home / "report.html")
    page.goto(path.as_uri())
    heading = page.locator("#making h2")
    heading.evaluate("one => one.scrollIntoView({block: 'center'})")
    y = top(heading)
    page.reload()
    is_back_at(page, heading, y)


@pytest.mark.parametrize(
    ("view", "parameters"),
    [("answers", {"run": "exam", "outcome": "incorrect"}), ("failures", {"board": "law", "lang": "zh"})],
)
def test_an_answer_steps_through_its_list_across_pages_and_leads_back(page, url, view, parameters):
    show(page, url, view, **parameters)
    last = page.locator("tbody a").last
    last.scroll_into_view_if_needed()
    y = top(last)
    last.click()
    expect(page.locator(".stepper")).to_contain_text("50 / 62")
    page.go_back()
    is_back_at(page, last, y)
    page.go_forward()
    drawn(page, "answer")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".stepper")).to_contain_text("51 / 62")
    page.reload()
    expect(page.locator("h1")).to_contain_text("q97")
    page.keyboard.press("l")
    expect(page.locator("tbody tr")).to_have_count(12)
    expect(page.locator("tbody a").first).to_be_focused()
    assert "row=" not in page.url


def test_compare_keeps_its_page_and_its_answers_step_through_it(page, url):
    show(page, url, "compare", run="exam")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".steps")).to_contain_text("Page 2")
    link = page.locator("article h4 a").last
    link.scroll_into_view_if_needed()
    y = top(link)
    link.click()
    expect(page.locator("h1")).to_contain_text("q41")
    page.go_back()
    is_back_at(page, link, y)
    link.click()
    page.get_by_role("link", name="Next answer").click()
    expect(page.locator("h1")).to_contain_text("q43")
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator(".steps")).to_contain_text("Page 3")


def test_an_answer_that_left_its_list_still_has_neighbours(page, site):
    site.client.judge(rows("m", lambda n: False, 3), name="three")
    show(page, site.url, "answers", run="three", outcome="incorrect")
    page.get_by_role("link", name="q1").click()
    site.client.override("three", "m", "q1", "correct", reason="r")
    page.reload()
    expect(page.locator(".stepper")).to_contain_text("No longer in the list")
    assert "item=q0" in page.locator("[rel=prev]").get_attribute("href")
    page.locator("[rel=next]").click()
    expect(page.locator(".stepper")).to_contain_text("2 / 2")


def test_open_views_follow_changes_made_elsewhere_and_are_cheap_meanwhile(page, site):
    client, calls = site.client, []
    client.judge(rows("m", lambda n: n < 4, 10), name="live", suite="tax")
    page.clock.install()

    def polled(locator, text):
        for _ in range(200):
            page.clock.fast_forward(60_000)
            if any(text in one for one in locator.all_text_contents()):
                return
            page.wait_for_timeout(100)
        pytest.fail(f"{text} never showed")

    page.set_viewport_size({"width": 1280, "height": 300})
    show(page, site.url, "report", run="live")
    page.on("request", lambda request: "/api/" in request.url and calls.append(request.url.rpartition("/")[2]))
    while len(calls) < 3:
        page.clock.fast_forward(3000)
    assert set(calls) == {"GetRun"}
    heading = page.locator("#themes h2")
    heading.evaluate("one => one.scrollIntoView()")
    client.judge(rows("added", lambda n: n < 9, 10), name="live")
    polled(page.locator("#leaderboard"), "added")
    is_back_at(page, heading, 0)

    show(page, site.url, "answers", run="live", outcome="correct")
    page.locator("[name=field]").focus()
    client.override("live", "m", "q9", "correct", reason="r")
    polled(page.locator(".following"), "out of date")
    expect(page.locator(".total")).to_have_text("13")
    page.locator("[name=field]").blur()
    polled(page.locator(".total"), "14")
    expect(page.locator(".following")).to_have_text("")

    show(page, site.url, "board", board="tax")
    heading = page.locator("#history h2")
    heading.evaluate("one => one.scrollIntoView()")
    y = top(heading)
    client.override("live", "m", "q8", "correct", reason="r")
    polled(page.locator("#ranking"), "60.0%")
    page.evaluate("location.hash = 'failures?board=tax'")
    drawn(page, "failures")
    page.go_back()
    is_back_at(page, heading, y)
