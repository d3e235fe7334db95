import re

import pytest
from playwright.sync_api import expect

import assay
from assay.client.connection import calls_through
from assay.messages.page import translations
from assay.reporting.view_model import view_model
from assay.sample import demo_rows
from assay.v1 import analytics_pb2, answers_pb2, audit_pb2, comparisons_pb2, item_health_pb2, profiles_pb2
from tests.support.browser import HOSTILE, drawn, show
from tests.support.cli import examinee, question, questions
from tests.support.endpoint import ScriptedEndpoint


def reply(model, number, right, **fields):
    theme = HOSTILE if number % 3 == 0 else "__proto__"
    text = f"Answer: {'ABCD'[(number + (not right)) % 4]}"
    return {**question(number), "theme": theme, "model": model, "reply": text, **fields}


@pytest.fixture(scope="module")
def exam(site):
    """One model knows only the large domain, and the other only the small one."""
    rows = [reply(HOSTILE, n, n % 3 != 0, cost=0.005, confidence=1) for n in range(90)]
    rows += [reply("small", n, n % 3 == 0 or n % 9 == 1, cost=0.001) for n in range(90)]
    site.client.judge(rows, name="exam")
    return site


def expect_order(page, *models):
    expect(page.locator(".results:not([aria-busy]) tbody a")).to_have_text(list(models))


def test_weights_change_the_order_and_the_link_keeps_them(page, exam):
    show(page, exam.url, "weights", run="exam")
    expect_order(page, "small", HOSTILE)
    expect(page.locator("tbody .up, tbody .down")).to_have_text(["+1", "-1"])
    page.get_by_role("spinbutton", name="__proto__").fill("9")
    expect_order(page, HOSTILE, "small")
    expect(page.locator(".pick")).to_contain_text(f"The pick is {HOSTILE}, at 90.0%")
    expect(page.locator(".pick")).to_contain_text("The lead is real")
    page.get_by_label("Price limit").fill("2")
    expect(page.locator(".pick")).to_contain_text("within the price limit is small")

    shown = page.locator(".results").inner_text()
    page.reload()
    drawn(page, "weights")
    assert page.locator(".results").inner_text() == shown
    expect(page.get_by_role("slider", name=HOSTILE)).to_have_value("1")

    page.get_by_role("button", name="Set all to 0").click()
    expect(page.locator(".results")).to_contain_text("Every weight is 0")
    page.get_by_role("button", name="Reset").click()
    expect_order(page, "small", HOSTILE)
    assert page.url.endswith("#weights?run=exam")


def test_a_slow_response_never_replaces_a_newer_one(page, exam):
    show(page, exam.url, "weights", run="exam", **{"w.gone": 2, "w.__proto__": -1})
    expect(page.locator("main > .notice")).to_contain_text("w.gone=2, w.__proto__=-1")
    # The next response is read in full and then held, so that aborting its request cannot stop it.
    page.evaluate("""() => {
      const real = fetch;
      window.fetch = async (...given) => {
        window.fetch = real;
        const body = await (await real(...given)).json();
        await new Promise((resolve) => (window.release = resolve));
        return { ok: true, json: async () => body };
      };
    }""")
    field = page.get_by_role("spinbutton", name="__proto__")
    field.fill("9")
    page.wait_for_function("() => window.release !== undefined")
    field.fill("0")
    expect(page.locator(".pick")).to_contain_text("small, at 100.0%")
    page.evaluate("async () => { release(); await new Promise((resolve) => setTimeout(resolve)); }")
    assert "small, at 100.0%" in page.locator(".pick").inner_text()


def test_findings_keep_names_as_text_and_lead_to_the_answers(page, exam):
    show(page, exam.url, "report", run="exam", lang="zh")
    expect(page.locator("[data-topic=lead]")).to_contain_text(f"{HOSTILE} 的准确率最高")
    weak = page.locator("[data-topic=weaknesses] p").first
    expect(weak).to_contain_text(f"{HOSTILE} 的薄弱之处：{HOSTILE}（0.0%")
    address = weak.get_by_role("link").last.get_attribute("href")
    parameters = page.evaluate("(query) => Object.fromEntries(new URLSearchParams(query))", address.split("?")[1])
    assert (parameters["model"], parameters["tag.domain"], parameters["lang"]) == (HOSTILE, HOSTILE, "zh")
    assert page.locator("#findings img, #findings b").count() == 0


def test_the_demo_has_a_pick_under_a_price_limit_and_spends_nothing(page, site):
    rows = [row for row in demo_rows() if row["type"] == "true_false"]
    # A run that was stored without prices takes them.
    site.client.judge([{key: value for key, value in row.items() if key != "cost"} for row in rows], name="demo")
    assert not site.client.judge(rows, name="demo").progress.spent
    show(page, site.url, "weights", run="demo", max_price=5)
    expect(page.locator(".pick")).to_contain_text("The pick within the price limit is sim/")
    expect(page.locator(".results")).to_contain_text("are simulated too. Nothing was spent")
    assert "--" not in page.locator(".results").inner_text()


def notes_in(plain):
    for name, value in plain.items() if isinstance(plain, dict) else enumerate(plain):
        if str(name).endswith("_by_theme") or name == "marks_by_subtheme":
            continue
        if name in ("notes", "notices", "problems", "reason"):
            yield from filter(None, value if isinstance(value, list) else [value])
        elif isinstance(value, dict | list):
            yield from notes_in(value)


def test_the_notes_of_varied_runs_are_all_translated(exam):
    client, call = exam.client, calls_through(exam.client)
    opened = {"type": "short_answer", "options": None, "reference": "cerium oxide", "label": "correct"}
    rows = [reply("sim/a", n, True, confidence=0.5) for n in range(9)]
    rows += [reply("b", n, n % 2, cost=0.1 if n else None) for n in range(3)]
    rows += [reply("b", 3, True, reply="So", finish_reason="length"), reply("b", 4, True, reply="A, or B?")]
    rows += [reply("b", 20 + n, True, **opened, reply=text) for n, text in enumerate(["cerium oxide", "iron", ""])]
    client.judge(rows, name="odd", judge="lexical")
    with ScriptedEndpoint(examinee) as endpoint:
        client.run(questions(200), ["knows-9", "knows-2"], name="sampled", base_url=endpoint.url, decide="best")
    said = [call("GetAudit", audit_pb2.GetAuditRequest(run="odd"))]
    for run in ("exam", "odd", "sampled"):
        data = view_model(call, run)
        assert set(notes_in([data["report"], data["profile"], data["portfolio"]])) <= dict(data["translations"]).keys()
        for name, request in (
            ("GetReport", analytics_pb2.GetReportRequest(run=run)),
            ("GetProfile", profiles_pb2.GetProfileRequest(run=run)),
            ("GetComparison", comparisons_pb2.GetComparisonRequest(run=run)),
            ("GetPortfolio", profiles_pb2.GetPortfolioRequest(run=run, max_price=2)),
            ("ListItemHealth", item_health_pb2.ListItemHealthRequest(run=run)),
        ):
            said.append(call(name, request))
    for answer in client.answers("odd"):
        name = {"run": "odd", "model": answer.model, "item_id": answer.item_id}
        said.append(call("GetAnswer", answers_pb2.GetAnswerRequest(answer=name)))
    listing = call("ListAnswers", answers_pb2.ListAnswersRequest(run="odd", with_translatable=True))
    assert {answer.reason for answer in listing.answers} == dict(translations(listing)).keys()
    texts, chinese = (
        set(notes_in(list(map(assay.to_plain, said)))),
        {text: one["zh"] for text, one in translations(*said)},
    )
    assert len(texts) > 40
    assert [text for text in texts if not re.search("[一-鿿]|^$", chinese.get(text, text))] == []
    shown = [one[language] for _, one in translations(*said[:3]) for language in ("en", "zh")]
    assert [text for text in shown if re.search(r"--\w|`|assay\.toml|[Aa]nisotropy", text)] == []
    assert [text for text in chinese.values() if re.search("( [a-z]{2,}){3}", text)] == []


def test_an_error_shows_in_the_language_of_the_page_with_its_names_as_typed(page, exam):
    show(page, exam.url, "report", run="{run} $& <b>", lang="zh")
    expect(page.get_by_role("alert")).to_have_text("没有名为“{run} $& <b>”的运行。")
    page.get_by_role("link", name="English").click()
    expect(page.get_by_role("alert")).to_have_text('There is no run named "{run} $& <b>".')
