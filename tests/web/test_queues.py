"""What a queue holds, who is given which entry, and what becomes of two decisions on one."""

import json

from playwright.sync_api import expect

from tests.support.browser import drawn, show, watched_page
from tests.support.endpoint import ScriptedEndpoint
from tests.support.judges import says
from tests.web.test_review import begin, decided, left, press

OPEN = {"type": "short_answer", "reference": "neodymium magnet", "model": "yak", "reply": "Probably a ferrite."}


def open_items(count):
    return [OPEN | {"id": f"s{n}", "question": f"Open {n}?"} for n in range(count)]


def shows(page, text):
    expect(page.locator(".desk[data-ready] .card")).to_contain_text(text)


def click(page, name):
    page.wait_for_selector(".desk[data-ready]")
    page.get_by_role("button", name=name).click()


def test_two_people_get_different_entries_and_the_second_to_decide_one_is_told(browser, page, site):
    site.client.judge(open_items(3), name="two")
    begin(page, site, "two", "undecided")
    shows(page, "Open 0")
    with watched_page(browser) as second:
        second.add_init_script("try { localStorage.setItem('assay.author', '李') } catch {}")
        show(second, site.url, "review", run="two", lang="zh")
        shows(second, "Open 1")
        press(second, "2", at=0)
        shows(second, "Open 2")
        # The first person's list still has the entry that was just decided.
        press(page, "1", at=0)
        shows(page, "Open with other people: 1")
        left(page, 1)
        click(page, "Open one anyway")
        shows(page, "Open 2")
        expect(page.locator(".warning")).to_contain_text("Somebody else")
        page.locator("[name=reason]").fill("A ferrite is no such magnet.")
        click(page, "Incorrect")
        left(page, 0)

        press(second, "1", at=1)
        for told in ("tester", "✗", "A ferrite is no such magnet."):
            expect(second.locator(".conflict")).to_contain_text(told)
        assert decided(site, "two")["yak", "s2"] == "incorrect"
        second.locator(".conflict button").last.click()
        expect(second.locator(".conflict")).to_have_count(0)
        assert decided(site, "two")["yak", "s2"] == "correct"

        press(second, "u", at=2)
        shows(second, "Open 2")
        left(second, 1)
        assert decided(site, "two") == {("yak", "s0"): "correct", ("yak", "s1"): "incorrect"}


def test_the_place_outlasts_leaving_and_reloading_and_a_decision_given_up_returns(page, site):
    site.client.judge(open_items(5), name="place")
    begin(page, site, "place", "undecided")
    press(page, "s", at=0)
    press(page, "1", at=1)
    shows(page, "Open 2")
    page.get_by_role("link", name="s2").click()
    drawn(page, "answer")
    page.go_back()
    shows(page, "Open 2")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    page.reload()
    shows(page, "Open 2")

    down = json.dumps({"error": {"code": "UNAVAILABLE", "message": "The database is away."}})
    page.route("**/api/OverrideVerdict", lambda route: route.fulfill(body=down), times=1)
    click(page, "Not attempted")
    shows(page, "Open 3")
    click(page, "Give up")
    expect(page.locator(".unsaved")).to_have_count(0)
    shows(page, "Open 3")
    left(page, 4)
    click(page, "Skip")
    shows(page, "Open 2")


def test_a_blind_label_meets_an_override_only_once_it_is_given(page, site):
    tools = [{"name": "look_up_magnet", "parameters": {"type": "object", "properties": {}}}]
    call = json.dumps({"name": "look_up_magnet", "arguments": {}})
    item = {"type": "tool_call", "tools": tools, "reference": call, "model": "yak", "reply": call}
    site.client.judge([item | {"id": f"t{n}", "question": f"Call {n}?"} for n in range(2)], name="blind")
    for name in ("t0", "t1"):
        site.client.override("blind", "yak", name, "incorrect", reason="It needed no tool.", author="ann")
    begin(page, site, "blind", "sample")
    expect(page.locator("[name=size]")).to_have_value("2")
    click(page, "Draw the sample")
    page.get_by_text("Tools offered").click()
    expect(page.locator(".card details")).to_contain_text("parameters")
    assert "It needed no tool." not in page.content()

    press(page, "1", at=0)
    expect(page.locator(".conflict")).to_contain_text("It needed no tool.")
    expect(page.get_by_role("button", name="Back")).to_be_disabled()
    click(page, "Keep theirs")
    left(page, 1)
    assert set(decided(site, "blind").values()) == {"incorrect"}
    press(page, "2", at=1)
    left(page, 0)
    press(page, "u", at=2)
    left(page, 1)
    assert [one.label for one in site.client.sampled_answers("blind")] == ["correct", ""]
    assert [one.author for one in site.client.answers("blind")] == ["ann", "ann"]


def test_review_chooses_its_gradings_and_queues_a_judges_lone_passes_and_failures(page, site):
    site.client.judge(open_items(3), name="judged", judge="rules")
    replies = {"Open 0": says("correct"), "Open 1": says("incorrect"), "Open 2": "No verdict here."}
    with ScriptedEndpoint(lambda request: next(replies[one] for one in replies if one in str(request))) as judge:
        site.config.write_text(f'[models.big]\nbase_url = "{judge.url}"\n')
        site.client.rejudge("judged", "big", shadow=True)
    show(page, site.url, "answers", run="judged", grading="big")
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".queues")).to_contain_text("Undecided3Disagreements with “big”1")
    page.get_by_role("link", name="Disagreements").click()
    shows(page, "Open 0")
    page.get_by_label("Grading").select_option("big")
    expect(page.locator(".queues")).to_contain_text("Undecided1Disagreements with “rules”1")
    page.get_by_role("link", name="Undecided").click()
    shows(page, "Open 2")
    expect(page.locator(".card")).to_contain_text("judge call failed")
