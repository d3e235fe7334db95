"""A board on the page, and in its own file."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, drawn, show
from tests.support.reports import replies, view_model_in

BOARD = """
[boards.overall.groups.work]
weight = 3
suites = ["law", "tax"]
[boards.overall.groups.play]
weight = 1
suites = ["chess"]
"""
SERVED = ["http://10.0.0.7:8000/v1", "http://10.0.0.8:8000/v1"]
KEY = "sk-0123456789abcdef"


@pytest.fixture(scope="module")
def board(site):
    def run(name, suite, step, rights, count=40):
        rows = [one for model, right in rights.items() for one in replies(model, right, count, theme=f"{suite} basics")]
        rows = [row | {"cost": 0.002 if row["model"] == "ours" else 0.0002} for row in rows]
        site.client.judge(rows, name=name, suite=suite, meta={"step": step, "note": KEY})

    site.config.write_text(BOARD)
    for suite in ("law", "tax", "chess"):
        run(f"{suite}-1", suite, "100", {"ours": 38, HOSTILE: 20})
    run("law-2", "law", "200", {"ours": 10, SERVED[0]: 40, SERVED[1]: 4})
    run("tax-2", "tax", "200", {"ours": 38})
    run("chess-2", "chess", "200", {"ours": 36})
    run("trial", "law", "200", {"hasty": 5}, count=5)
    return site


def names(page):
    return page.locator(".matrix .scrolls tbody th")


def test_a_column_names_its_part_of_a_benchmark(page, board):
    def as_a_part(route):
        body = route.fetch().json()
        next(suite for suite in body["board"]["suites"] if suite["name"] == "law")["part"] = "limit-16"
        route.fulfill(json=body)

    page.route("**/api/board_view_model", as_a_part)
    show(page, board.url, "board", board="overall")
    expect(page.locator(".matrix thead").get_by_role("button", name="law")).to_have_text("law (limit-16)")


def test_the_first_page_leads_to_a_board_and_a_cell_to_its_report(page, board):
    show(page, board.url, "runs")
    page.get_by_role("link", name="overall").click()
    drawn(page, "board")
    rows = page.locator(".matrix tbody tr")
    firsts = [cell.split("\n")[0] for cell in rows.first.locator("th, td").all_inner_texts()]
    assert firsts == ["ours", "1", "67.5%", "60.0%", "25.0%", "95.0%", "90.0%"]
    expect(rows.last.locator("td").nth(1)).to_have_text("2 suites missing")
    expect(page.locator(".matrix thead")).to_contain_text("weight 75.0%")
    expect(page.locator("#left-out")).to_contain_text("It has other items")
    assert page.locator("main img").count() == 0

    rows.first.get_by_role("link", name="25.0%").click()
    expect(page.locator("h1")).to_have_text("law-2")
    expect(page.locator(".head")).to_contain_text("suite law")
    expect(page.locator(".head")).to_contain_text("step=200")


def test_the_address_keeps_the_order_the_search_and_the_history(page, board):
    show(page, board.url, "board", board="overall")
    page.locator(".matrix").get_by_role("button", name="law").click()
    expect(names(page)).to_have_text([SERVED[0], HOSTILE, "ours", SERVED[1]])
    page.get_by_label("Suite").select_option("law")
    assert page.url.endswith("#board?board=overall&sort=suite%3Alaw&by=step&suite=law")
    page.get_by_role("link", name="中文").click()
    expect(page.locator("#ranking h2")).to_have_text("排名")
    expect(names(page)).to_have_text([SERVED[0], HOSTILE, "ours", SERVED[1]])
    expect(page.locator(".drops li")).to_have_text(["ours · 200：25.0% [14.0, 40.4] · 显著下降"])

    page.goto(f"{page.url}&find=HTTP&reverse=1")
    expect(names(page)).to_have_text(SERVED[::-1])


def test_failures_are_filtered_and_lead_to_their_answers(page, board):
    show(page, board.url, "board", board="overall")
    expect(page.locator("#stability h2")).to_be_visible()
    expect(page.locator("#prices tbody tr").last).to_contain_text("ours")
    page.get_by_role("link", name="Failures").click()
    page.get_by_label("Model").select_option(label="ours (36 of 120)")
    expect(page.locator(".summary")).to_contain_text("36 failures")
    page.get_by_label("Theme").select_option(label="tax basics (2 of 40)")
    expect(page.locator("tbody .id")).to_have_text(["q38", "q39"])
    page.locator("tbody a").first.click()
    drawn(page, "answer")
    expect(page.locator("header .run")).to_have_text("tax-2")
    expect(page.locator("main")).to_contain_text("Question 38?")


def test_the_file_works_offline_and_keeps_addresses_keys_and_items_back(page, board):
    path, requests = board.home / "board.html", []
    board.client.write_board("overall", path, language="zh")
    page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or requests.append(request.url))
    page.goto(path.as_uri())
    drawn(page, "board")
    expect(names(page)).to_have_text(["ours", HOSTILE, "…", "… (2)"])
    page.get_by_label("横轴").select_option("date")
    expect(page.locator(".drops")).to_contain_text("显著下降")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".chart").count() == page.locator(".chart:has(.main-svg)").count() > 1
    assert (page.locator("main a, main img").count(), requests) == (0, [path.as_uri()])

    held = json.dumps(view_model_in(path)) + path.read_text()
    assert [text for text in ("10.0.0.", KEY, "Question 1", "Answer: ") if text in held] == []
    assert ">67.5% [" in path.read_text()
    board.client.write_report("law-1", path)
    assert view_model_in(path)["run"]["meta"] == {"step": "100", "note": "[key]"}
