"""The report's own file, opened from disk."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, drawn
from tests.support.reports import replies

RUN = "</title></script><!--<script>"
MODEL, THEME = f"{HOSTILE}<!--", f"<!--<script>{HOSTILE}"


@pytest.fixture(scope="module")
def file(site):
    site.client.judge([*replies(MODEL, 6, theme=THEME), *replies("__proto__", 2, theme=THEME)], name=RUN)
    path = site.home / "report.html"
    site.client.write_report(RUN, path, language="zh")
    return path


def test_it_draws_translates_and_exports_without_a_request(page, site, file):
    requests = []
    page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or requests.append(request.url))
    page.goto(file.as_uri())
    drawn(page, "report")
    expect(page.locator("#findings h2")).to_have_text("主要发现")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".chart").count() == page.locator(".chart:has(.main-svg)").count() > 1
    page.get_by_role("link", name="English").click()
    expect(page.locator("#findings h2")).to_have_text("Findings")
    drawn(page, "report")
    expect(page.locator("#findings")).to_contain_text(MODEL)
    expect(page.locator("#making")).to_contain_text(f"Themes: {THEME} (8)")
    assert page.title() == f"{RUN} · Assay"
    assert page.locator("img, b, main a[href*='invalid']").count() == 0

    exports = page.locator("[data-table=leaderboard]")
    exports.get_by_role("button", name="LaTeX").click()
    with page.expect_download() as download:
        exports.get_by_role("button", name="Download").click()
    assert download.value.path().read_text() == site.client.tables(RUN, ["leaderboard"], format="latex")
    assert requests == [file.as_uri()]


def test_its_policy_refuses_a_request(browser, site, file):
    with browser.new_page() as page:
        page.goto(file.as_uri())
        refused = "url => fetch(url, {mode: 'no-cors'}).then(() => false, () => true)"
        assert page.evaluate(refused, site.url)
        page.goto(site.url)
        assert not page.evaluate(refused, "plotly.js")


def test_the_findings_and_the_leaderboard_need_no_script(browser, file):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(file.as_uri())
        expect(page.locator(".findings")).to_contain_text(MODEL)
        rows = [row.locator("td").all_inner_texts() for row in page.locator("tr").all()[1:]]
        assert [(row[0], row[2]) for row in rows] == [(MODEL, "75.0%"), ("__proto__", "25.0%")]
        assert page.locator("img, b, a").count() == 0
