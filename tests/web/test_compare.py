import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, drawn, show

RIGHT = {HOSTILE: range(2, 22), "__proto__": range(8), "last": range(1)}


def rows():
    item = {"type": "choice", "options": {"A": "cerium", "B": "yttrium"}, "reference": "A"}
    for model, right in RIGHT.items():
        for number in range(25):
            yield item | {
                "id": f"q{number}",
                "question": f"Question {number}?",
                "theme": [HOSTILE, "constructor"][number % 2],
                "model": model,
                "reply": f"{HOSTILE}\nAnswer: {'A' if number in right else 'B'}",
                "label": "correct" if number in right and number % 5 else "incorrect",
            }


@pytest.fixture(scope="module")
def client(site):
    site.client.judge(list(rows()), name="r", judge="rules")
    return site.client


def test_the_top_two_models_are_compared_with_the_figures_of_the_client(page, site, client):
    (pair,) = client.compare("r", models=[HOSTILE, "__proto__"]).pairs
    show(page, site.url, "compare", run="r")

    expect(page.locator(".conclusion")).to_contain_text(f"{HOSTILE} is ahead of __proto__ by 48.0 points")
    low, high = (f"{100 * bound:+.1f}" for bound in pair.interval)
    expect(page.locator(".difference")).to_contain_text(f"[{low}, {high}], p = {pair.p_value:.3f}")
    expect(page.locator("#items td.number")).to_have_text(["6", "14", "2", "3"])
    expect(page.locator("#themes td:first-child")).to_have_text([HOSTILE, "constructor"])
    first = page.locator("article").first
    expect(first).to_contain_text("yttrium")
    expect(first.locator(".reply")).to_contain_text([HOSTILE, HOSTILE])
    expect(first.locator(".outcome")).to_contain_text(["✓", "✗"])
    page.get_by_role("button", name="Next").click()
    expect(page.locator("article")).to_have_count(4)
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_label("Items on which").select_option("b")
    expect(page.locator("article h3")).to_contain_text(["q0", "q1"])
    expect(first.locator(".outcome")).to_contain_text(["✗", "✓"])


def test_a_judge_is_compared_with_the_figures_of_the_client(page, site, client):
    overall = client.audit("r").overall
    show(page, site.url, "compare", run="r", against="")

    low, high = overall.kappa_interval
    expect(page.locator(".conclusion")).to_contain_text(f"κ = {overall.kappa:.2f} [{low:.2f}, {high:.2f}]")
    expect(page.locator("#confusion td.number")).to_have_text(["22", "7", "0", "46"])
    expect(page.locator("#ranks")).to_contain_text(HOSTILE)
    expect(page.locator("article")).to_have_count(len(list(client.disagreements("r"))))


def test_a_run_with_one_model_and_one_grading_says_what_to_do(page, site):
    site.client.judge([next(rows()) | {"label": ""}], name="alone")
    show(page, site.url, "compare", run="alone")
    expect(page.locator("main")).to_contain_text("Run it again with a second")
    page.get_by_role("link", name="Two judges").click()
    drawn(page, "compare")
    expect(page.locator("main")).to_contain_text("assay rejudge")


def test_a_new_judge_is_under_test_and_decides_no_comparison_of_models_unasked(page, site):
    site.client.judge([one | {"label": ""} for one in rows()], name="two", judge="rules")
    site.client.rejudge("two", "lexical", shadow=True)
    show(page, site.url, "answers", run="two", grading="lexical")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("main")).to_contain_text("By the primary grading, “rules”.")
    page.get_by_label("Grading").select_option("lexical")
    expect(page.locator("main")).to_contain_text("By the grading “lexical”. The primary one is “rules”.")
    page.get_by_role("link", name="Two judges").click()
    expect(page.locator(".roles")).to_contain_text("“lexical” is under test, and the reference is “rules”.")
    assert "grading=rules&against=lexical" in page.get_by_role("link", name="Review queues").get_attribute("href")
    site.client.promote("two", "lexical", force=True)
    page.reload()
    expect(page.get_by_label("Under test")).to_contain_text("lexical (primary)")
    expect(page.locator(".roles")).to_contain_text("“lexical” is under test, and the reference is “rules”.")
