import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, show
from tests.support.endpoint import ScriptedEndpoint
from tests.support.rubrics import JUDGES, rows
from tests.web.test_review import begin, left, press


@pytest.fixture(scope="module")
def run(site):
    with ScriptedEndpoint(JUDGES["strict"]) as strict, ScriptedEndpoint(JUDGES["lenient"]) as lenient:
        site.config.write_text(
            f'[models.strict]\nbase_url = "{strict.url}"\n[models.lenient]\nbase_url = "{lenient.url}"\n'
        )
        site.client.judge(rows(), name="essays", judge="strict")
        site.client.shadow_judge("lenient", "essays")
    return "essays"


def test_a_person_settles_a_disagreement_by_criterion(page, site, run):
    begin(page, site, run, "disagreements")
    left(page, 4)
    expect(page.locator(".checks .differs")).to_contain_text(["not met", "met"])
    expect(page.locator(".ticks :checked")).to_have_count(2)
    page.get_by_label("is <b>brief</b>").check()
    page.get_by_label("invents a source").check()
    press(page, "2", at=0)
    press(page, "1", at=1)
    left(page, 2)
    assert site.client.answer(run, "wordy", "r1").answer.score == 1

    show(page, site.url, "answer", run=run, model="wordy", item="r0")
    expect(page.locator(".verdict .checks .outcome")).to_have_text(["✓ met"] * 3 + ["✗ fault present"])
    expect(page.locator(".verdict .facts")).to_contain_text("score 60.0%")
    page.get_by_label("dates it").uncheck()
    page.get_by_label("Reason").fill("no date")
    page.get_by_role("button", name="Override", exact=True).click()
    expect(page.locator(".verdict .facts")).to_contain_text("score 30.0%")


def test_instructions_are_listed_and_follow_an_override(page, site):
    row = {"id": "i", "question": "Greet me.", "model": "m", "reply": "Hello, you"}
    row |= {"instruction_id_list": ["punctuation:no_comma", "keywords:forbidden_words"]}
    site.client.judge([row | {"kwargs": [{}, {"forbidden_words": [HOSTILE]}]}], name="greet")
    for outcome, shown in [("incorrect", "✗ 未通过"), ("correct", "✓ 通过")]:
        site.client.override("greet", "m", "i", outcome, reason="x")
        show(page, site.url, "answer", run="greet", model="m", item="i", lang="zh")
        expect(page.locator(".verdict .checks .outcome")).to_have_text([shown, "✓ 通过"])
    expect(page.locator(".expected")).to_contain_text("<img src=x")


def test_tests_show_as_code_and_a_blind_label_sees_them(page, site):
    test = "assert tag('$a$') == '<b>$a$</b>'"
    row = {"id": "c", "type": "code", "question": "Write tag.", "test": test, "entry_point": "tag", "model": "m"}
    site.client.judge([row | {"reply": "def tag(s):\n    return s", "label": "incorrect"}], name="tags", judge="labels")
    site.client.sample("tags", 1)
    begin(page, site, "tags", "sample")
    expect(page.locator(".expected pre")).to_have_text(test)
    site.client.override("tags", "m", "c", "correct", reason="x")
    show(page, site.url, "answer", run="tags", model="m", item="c")
    expect(page.locator(".verdict .checks li")).to_have_text(f"✓ passed{test}")
