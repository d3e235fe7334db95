import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, drawn, show

MODELS = ["zebra", "yak", f"xerus{HOSTILE}"]


def rows():
    """Every model chooses B on two items whose key is A. Rules cannot decide the two open items of one model."""
    choice = {"type": "choice", "options": {"A": "cerium", "B": HOSTILE, "C": "iron"}, "reference": "A"}
    for model in MODELS:
        for number in range(6):
            reply = f"{HOSTILE}\nAnswer: {'B' if number < 2 else 'A'}"
            yield choice | {"id": f"c{number}", "question": f"Choice {number}?", "model": model, "reply": reply}
    for number in range(2):
        item = {"id": f"s{number}", "type": "short_answer", "question": f"Open {number} {HOSTILE}?"}
        yield item | {"reference": "neodymium magnet", "model": "yak", "reply": "Probably some kind of ferrite."}


@pytest.fixture
def run(site, request):
    name = request.node.name[5:35]
    site.client.judge(list(rows()), name=name)
    return name


def begin(page, site, run, queue):
    page.add_init_script("try { localStorage.setItem('assay.author', 'tester') } catch {}")
    show(page, site.url, "review", run=run, queue=queue)


def press(page, key, at):
    page.wait_for_selector(f'.desk[data-ready="{at}"]')
    page.keyboard.press(key)


def left(page, number):
    expect(page.locator(".queues [aria-current] b")).to_have_text(str(number))


def decided(site, run):
    return {(one.model, one.item_id): one.outcome for one in site.client.answers(run) if one.decided_by == "person"}


def test_undecided_answers_are_decided_by_keyboard_and_no_decision_strays_or_is_lost(page, site, run):
    show(page, site.url, "review", run=run)
    left(page, 2)
    expect(page.locator(".card")).to_contain_text(f"Open 0 {HOSTILE}?")
    press(page, "1", at=0)
    expect(page.locator(".warning")).to_contain_text("your name")
    page.keyboard.type("tester 1\n")
    for key in ("Control+1", "Alt+2", "r"):
        page.keyboard.press(key)
    page.keyboard.type("see 3\n")
    key = "(fields) => document.body.dispatchEvent(new KeyboardEvent('keydown', {bubbles: true, ...fields}))"
    page.evaluate(f"[{{key: '3', repeat: true}}, {{key: '2'}}, {{key: '1'}}].forEach({key})")
    expect(page.locator(".warning")).to_contain_text("not counted")
    left(page, 1)
    (answer,) = (one for one in site.client.answers(run) if one.decided_by == "person")
    assert (answer.item_id, answer.outcome, answer.reason, answer.author) == ("s0", "incorrect", "see 3", "tester 1")

    press(page, "b", at=1)
    down = json.dumps({"error": {"code": "UNAVAILABLE", "message": "The database is away."}})
    page.route("**/api/OverrideVerdict", lambda route: route.fulfill(body=down), times=1)
    press(page, "3", at=0)
    press(page, "s", at=1)
    expect(page.locator(".card")).to_contain_text("Skipped: 1")
    page.get_by_role("link", name="Compare").click()
    drawn(page, "compare")
    expect(page.locator(".unsaved")).to_contain_text("The database is away.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".unsaved")).to_have_count(0)
    assert decided(site, run) == {("yak", "s0"): "not_attempted"}

    show(page, site.url, "review", run=run, queue="undecided")
    page.get_by_role("button", name="Go through them").click()
    expect(page.locator(".card")).to_contain_text("Open 1")


def test_upheld_keys_and_decided_disagreements_leave_kappa_alone(page, site):
    client, run = site.client, "labelled"
    given = [row | {"label": "incorrect" if row["id"] == "c5" else "correct"} for row in rows()]
    client.judge(given, name=run, judge="rules")
    client.rejudge(run, judge="labels", shadow=True)
    before = client.audit(run, against="labels").overall
    assert (before.false_passes, before.false_fails) == (3, 6)

    begin(page, site, run, "keys")
    expect(page.locator(".card")).to_contain_text("3 / 3")
    expect(page.locator(".card .options")).to_contain_text(HOSTILE)
    press(page, "2", at=0)
    expect(page.locator(".proposal")).to_contain_text("3 become correct, 0 become incorrect")
    press(page, "1", at=0)
    expect(page.locator(".proposal")).to_contain_text("The key stands")
    press(page, "Enter", at=0)
    press(page, "1", at=1)
    expect(page.locator(".proposal")).to_contain_text("3 unchanged")
    press(page, "Enter", at=1)
    left(page, 0)
    assert decided(site, run) == {}

    page.get_by_role("link", name="Disagreements with").click()
    left(page, 11)
    expect(page.locator(".queues")).to_contain_text("Suspected keys0")
    expect(page.locator(".card")).to_contain_text("Choice 0?")
    expect(page.locator(".card")).to_contain_text("tester upheld the key.")
    press(page, "2", at=0)
    left(page, 10)
    assert decided(site, run) == {("zebra", "c0"): "incorrect"}
    assert client.audit(run, against="labels").overall == before


def test_the_sample_is_labelled_blind_and_gives_kappa(page, site, run):
    responses = []
    page.on("response", lambda response: "/api/" in response.url and responses.append(response))
    begin(page, site, run, "sample")
    page.locator("[name=size]").fill("3")
    page.keyboard.press("Enter")
    left(page, 3)
    against_the_judge = []
    for at in range(3):
        page.wait_for_selector(f'.desk[data-ready="{at}"]')
        assert page.locator(".card mark, .card .outcome, .card .chosen").count() == 0
        shown = page.content()
        assert not any(model[:5] in shown for model in MODELS)
        passed = "Answer: A" in page.inner_text(".card")
        against_the_judge.append("incorrect" if passed else "correct")
        page.keyboard.press("2" if passed else "1")
    left(page, 0)
    # GetRun names the run's models, but no answer.
    sent = "".join(response.text() for response in responses if not response.url.endswith("GetRun"))
    assert "sample_id" in sent
    assert not any(word in sent for word in ("zebra", "yak", "xerus", "outcome", "extracted", "decided_by"))
    assert [one.label for one in site.client.sampled_answers(run)] == against_the_judge
    assert sorted(decided(site, run).values()) == sorted(against_the_judge)

    page.wait_for_selector('.desk[data-ready="3"]')
    page.get_by_role("button", name="Show κ").click()
    overall = site.client.audit(run, random_labels=True).overall
    expect(page.locator(".agreement")).to_contain_text(f"0.0% [0.0, {100 * overall.agreement_interval[1]:.1f}]")
    assert (overall.compared, overall.agreement) == (3, 0)
    expect(page.get_by_role("button", name="Back")).to_be_disabled()


def test_the_count_of_disagreements_names_its_grading_which_is_the_newest(page, site, run):
    site.client.rejudge(run, "labels", shadow=True)
    site.client.rejudge(run, "lexical", shadow=True)
    begin(page, site, run, "undecided")
    expect(page.locator(".queues")).to_contain_text("Disagreements with “lexical”")
