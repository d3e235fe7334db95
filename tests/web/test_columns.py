import pytest
from playwright.sync_api import expect

from tests.analytics.analysis.audit.exam import row
from tests.support.browser import HOSTILE, drawn, show


@pytest.fixture(scope="module")
def url(site):
    levels = [HOSTILE, "__proto__", "", ""]
    site.client.judge([row(n, passed=n % 4 != 2, Level=levels[n % 4]) for n in range(8)], name="exam")
    return site.url


def test_a_chosen_column_is_kept_in_the_address_and_leads_to_its_answers(page, url):
    show(page, url, "report", run="exam", by="missing")
    page.locator("#columns").scroll_into_view_if_needed()
    expect(page.locator("#columns")).to_contain_text("Choose from")
    page.locator("#columns select").select_option("Level")
    expect(page.locator("#columns h3")).to_have_text("By Level")
    page.reload()
    page.locator("#columns").get_by_text("As a table").click()
    page.locator("#columns").get_by_role("link", name="(50)").click()
    drawn(page, "answers")
    expect(page.locator(".chip")).to_have_text(["Model: m ✕", "Level: (blank) ✕"])
    expect(page.locator(".total")).to_have_text("4")


def test_sections_that_do_not_apply_to_the_run_are_left_out(page, url):
    show(page, url, "report", run="exam")
    expect(page.locator("#leaderboard")).to_contain_text("Settled")
    expect(page.locator("#domains, #difficulty, #stability, #cost, #calibration")).to_have_count(0)


@pytest.mark.usefixtures("url")
def test_a_file_has_the_columns_that_it_was_written_with(page, site, tmp_path):
    site.client.write_report("exam", tmp_path / "report.html", by=["level", "type"], language="zh")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#columns h3")).to_have_text(["按 level", "按 type"])
    page.locator("#columns").scroll_into_view_if_needed()
    expect(page.locator("#columns .js-plotly-plot").first).to_contain_text("（空白）")
