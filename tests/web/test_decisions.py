"""Overrides and corrected keys: taking them back, conflicts, and lost responses."""

from playwright.sync_api import expect

from tests.support.browser import HOSTILE, drawn, show
from tests.web.test_review import MODELS, begin, left, press, rows


def override(page, outcome):
    page.locator(f".override [value={outcome}]").check()
    page.get_by_label("Reason").fill("Read it again.")
    page.get_by_label("Your name").fill("Li Na")
    page.get_by_role("button", name="Override", exact=True).click()


def test_an_override_is_undone_meets_another_and_outlasts_a_lost_response(page, site):
    client, run = site.client, "overridden"
    client.judge(list(rows()), name=run)
    show(page, site.url, "answer", run=run, model="yak", item="s0")
    verdict, tray = page.locator(".verdict .outcome"), page.locator(".unsaved")
    undo = page.get_by_role("button", name="Undo the override")
    expect(undo).to_be_hidden()

    def lose(route):
        route.fetch()
        route.fulfill(body="")

    page.route("**/api/OverrideVerdict", lose, times=1)
    override(page, "correct")
    expect(page.locator(".result")).to_contain_text("Saved as correct")
    undo.click()
    expect(page.locator(".result")).to_contain_text("Changed from correct to undecided")
    expect(undo).to_be_hidden()

    client.override(run, "yak", "s0", "incorrect", reason=HOSTILE, author="Ada")
    override(page, "correct")
    expect(tray).to_contain_text(f"Ada has already decided: ✗ incorrect · {HOSTILE}")
    expect(verdict).to_have_text("✗ incorrect")
    page.route("**/api/OverrideVerdict", lose, times=2)
    page.get_by_role("button", name="Replace it").click()
    expect(tray).to_contain_text("Perhaps not saved")
    expect(verdict).to_have_text("✓ correct")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".result")).to_contain_text("Saved as correct")
    expect(tray).to_have_count(0)
    steps = ["? undecided", "✓ correct", "? undecided", "✗ incorrect", "✓ correct"]
    expect(page.locator(".revisions .outcome")).to_have_text(steps)
    expect(page.locator(".revisions li").nth(2)).to_contain_text("After a change by Li Na")


def test_a_decision_by_the_former_key_cannot_be_forced_on_an_undecided_answer(page, site):
    client, run = site.client, "stale"
    client.judge([next(rows()) | {"reply": "Hard to say which."}], name=run)
    begin(page, site, run, "undecided")
    page.wait_for_selector(".desk[data-ready]")
    client.review_key(run, "c0", "B")
    press(page, "1", at=0)
    expect(page.locator(".unsaved")).to_contain_text("judged again meanwhile")
    page.get_by_role("button", name="Give up").click()
    expect(page.locator(".desk[data-ready] .key > b")).to_have_text("B")
    page.locator(".buttons button").first.click()
    left(page, 0)


def test_a_corrected_key_is_the_key_everywhere_until_it_is_undone(page, site):
    client, run = site.client, "rekeyed"
    given = list(rows())
    vague = given[0] | {"model": "vague", "reply": "Hard to say which."}
    wrong = [row | {"model": "wrong", "reply": "Answer: C"} for row in given[:6]]
    client.judge([vague, *given, *wrong], name=run)
    client.sample(run, 100)

    def outcomes():
        return {one.outcome for one in client.answers(run) if one.item_id == "c0" and one.model in MODELS}

    def go(view, query):
        page.evaluate("address => location.hash = address", f"{view}?run={run}&{query}")
        drawn(page, view)

    def shows_the_new_key(place):
        question = page.locator(f"{place} .question", has_text="Choice 0?")
        expect(question.locator(".key > b")).to_have_text("B")
        expect(question).to_contain_text("tester changed the key from A to B.")

    begin(page, site, run, "keys")
    expect(page.locator(".card")).to_contain_text("Choice 0?")
    press(page, "2", at=0)
    press(page, "Enter", at=0)
    left(page, 1)
    assert outcomes() == {"correct"}

    client.review_key(run, "c1", "C", author="Ada", reason="See the table.")
    press(page, "1", at=1)
    press(page, "Enter", at=1)
    expect(page.locator(".unsaved")).to_contain_text("Ada has already decided: the key is C · See the table.")
    page.get_by_role("button", name="Keep theirs").click()

    go("review", "queue=undecided")
    shows_the_new_key(".card")
    sampled = [one for one in client.sampled_answers(run) if one.question == "Choice 0?"]
    assert {(one.reference, one.key_review.author) for one in sampled} == {("B", "tester")}
    go("compare", "a=zebra&b=wrong")
    shows_the_new_key("main")
    go("answer", "model=zebra&item=c0")
    shows_the_new_key("main")
    page.get_by_role("button", name="Undo the decision on the key").click()
    expect(page.locator(".key-undo")).to_contain_text("0 become correct, 3 become incorrect")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".question .key > b")).to_have_text("A")
    assert outcomes() == {"incorrect"}

    client.review_key(run, "c0", "B", author="Ada")
    override(page, "incorrect")
    expect(page.locator(".unsaved")).to_contain_text("judged again meanwhile")
    expect(page.locator(".question .key > b")).to_have_text("B")
    assert outcomes() == {"correct"}
