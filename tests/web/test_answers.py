import pytest
from playwright.sync_api import expect

from tests.analytics.analysis.audit.exam import row
from tests.support.browser import HOSTILE, drawn, show

TEX = r"$\text{<img src=x onerror=window.pwned=1>} + \frac{1}{2}$ and $\href{//x.invalid}{y}$ cost $5 and $10."


@pytest.fixture(scope="module")
def url(site):
    rows = [
        row(n, model, passed=n % 3 == 0 or model == "good", theme="optics" if n < 4 else "magnets", confidence=0.9)
        for model in ("good", "poor")
        for n in range(60)
    ]
    site.client.judge(rows, name="exam")
    site.client.judge([row(n, passed=n == 0) for n in range(4)], name="small")
    hostile = {"id": HOSTILE, "theme": HOSTILE, "question": HOSTILE + TEX, "options": {"A": HOSTILE, "B": TEX}}
    replies = {HOSTILE: f"A {HOSTILE} {TEX}\nAnswer: A", "__proto__": "So $x^2$ it is.\n\n" * 60_000 + "Answer: B"}
    site.client.judge([row(0, model, reply=reply, **hostile) for model, reply in replies.items()], name="hostile")
    return site.url


def test_a_heat_map_cell_leads_to_its_answers_and_on_to_a_reply(page, url):
    show(page, url, "report", run="exam")
    page.locator("#themes").scroll_into_view_if_needed()
    # Of the model "poor" in optics, the only cell with two of four right.
    cell = page.locator("#themes .js-plotly-plot").first.get_by_text("(50)")
    cell.hover(force=True)
    cell.click(force=True)
    drawn(page, "answers")
    expect(page.locator(".chip")).to_have_text(["Model: poor ✕", "Theme: optics ✕"])
    expect(page.locator(".total")).to_have_text("4")
    expect(page.locator("tbody .outcome")).to_have_text(["✓ correct", "✗ incorrect", "✗ incorrect", "✓ correct"])
    page.get_by_role("link", name="q1").click()
    drawn(page, "answer")
    expect(page.locator("article .reply")).to_have_text("Model poor has thought. Answer: B")
    expect(page.locator("article mark")).to_have_text("B")
    expect(page.locator(".options li")).to_have_text(["Acerium✓ key", "Byttrium◀ chosen"])
    expect(page.locator("aside .reply")).to_contain_text("Model good")


def test_a_page_is_one_call_and_filters_come_and_go(page, url):
    pages = []
    page.on("response", lambda response: response.url.endswith("ListAnswers") and pages.append(response))
    show(page, url, "answers", run="exam", page=2)
    assert [len(response.json()["answers"]) for response in pages] == [50]
    expect(page.locator("tbody .id").first).to_have_text("q50")
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator("tbody tr")).to_have_count(20)
    assert len(pages) == 2
    for field, value, total in [("right", "1", "80"), ("theme", "optics", "4"), ("confidence", "9", "0")]:
        drawn(page, "answers")
        page.locator("[name=field]").select_option(field)
        page.locator("[name=value]").select_option(value)
        page.get_by_role("button", name="Add").click()
        expect(page.locator(".total")).to_have_text(total)
    page.get_by_role("link", name="Remove the filter Confidence: over 90%").click()
    expect(page.locator(".total")).to_have_text("4")
    show(page, url, "answers", run="exam", right="many")
    expect(page.get_by_role("alert")).to_contain_text("right")
    expect(page.locator(".chip")).to_have_count(1)


def override(page, outcome, reason):
    page.locator(f"[name=outcome][value={outcome}]").check()
    page.locator("[name=reason]").fill(reason)
    page.locator("[name=author]").fill("Reviewer")
    page.get_by_role("button", name="Override").click()


def test_an_override_changes_the_score_here_and_in_the_report(page, url):
    page.clock.install()
    show(page, url, "answer", run="small", model="m", item="q1")
    override(page, "correct", HOSTILE)
    expect(page.locator(".result")).to_contain_text("25.0% (1 of 4) → 50.0% (2 of 4)")
    expect(page.locator(".revisions .outcome")).to_have_text(["✗ incorrect", "✓ correct"])
    expect(page.locator(".verdict .reason")).to_have_text(HOSTILE)

    # As when no scorer takes it up in time.
    page.route("**/OverrideVerdict", lambda route: route.fulfill(json=route.fetch().json() | {"pending": True}))
    show(page, url, "answer", run="small", model="m", item="q2")
    override(page, "correct", "Both are right.")
    expect(page.locator(".result")).to_contain_text("no scorer has taken it up")
    page.clock.fast_forward(2000)
    expect(page.locator(".result")).to_contain_text("→ 75.0% (3 of 4)")
    page.get_by_role("link", name="Report").click()
    expect(page.locator("#leaderboard .standings")).to_contain_text("75.0%")


def test_hostile_texts_stay_text_and_a_megabyte_is_folded(page, url):
    show(page, url, "answers", run="hostile", model=HOSTILE, theme=HOSTILE)
    expect(page.locator("td.of-model")).to_have_text(HOSTILE)
    expect(page.locator(".chip").last).to_contain_text(HOSTILE)
    page.locator("tbody a").click()
    drawn(page, "answer")
    reply = page.locator("article .reply")
    expect(reply).to_contain_text(HOSTILE)
    expect(reply.locator("mtext")).to_contain_text("<img")
    expect(reply.locator(".mfrac")).to_be_visible()
    expect(page.locator("aside mark:visible")).to_have_text("B")
    assert len(page.locator("aside .reply").inner_text()) < 30_000
    assert page.locator("main img, main script, .rich [href], .rich b").count() == 0
    page.get_by_label("Raw text").first.check()
    assert reply.inner_text() == f"A {HOSTILE} {TEX}\nAnswer: A"
    folded = page.locator(".unfold").inner_text()
    page.locator(".unfold").click()
    expect(page.locator(".unfold")).not_to_have_text(folded)


def test_an_answer_shows_its_whole_conversation_as_text(page, site):
    call = {"id": "c1", "function": {"name": "look_up", "arguments": HOSTILE}}
    history = [
        {"role": "user", "content": HOSTILE},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": HOSTILE},
    ]
    open_ended = {"id": "q0", "question": "Why?", "answer": "It rained.", "model": "m", "reply": "The street was wet."}
    site.client.judge([open_ended | {"system": "Be brief.", "history": history}], name="talk")
    show(page, site.url, "answer", run="talk", model="m", item="q0")
    expect(page.locator(".conversation > li > b")).to_have_text(["System", "User", "Assistant", "Tool", "User"])
    expect(page.locator(".conversation .data")).to_have_text([f"Calls look_up{HOSTILE}", f"Result of look_up{HOSTILE}"])
    show(page, site.url, "review", run="talk", queue="undecided")
    expect(page.locator(".conversation > li")).to_have_count(5)
