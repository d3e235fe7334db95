import pytest
from playwright.sync_api import expect

from tests.analytics.analysis.audit.exam import row
from tests.support.browser import show

REPLY = r"""<think>Perhaps **A**.</think>
## Working 😀

1. $0.\overline{123}$ and $2x+y=5 \tag{1}$
1. $2\sin x\cos x$ and $\ce{H2O}$, but $\nosuch{1}$ and echo $PATH:$HOME

<answer>2*3*4</answer> ![a](a.png) [b](javascript:window.pwned=1)

Answer: **B**"""


@pytest.fixture(scope="module")
def url(site):
    site.client.judge([row(0, "rich", reply=REPLY), row(0, "plain", passed=True), row(1, "plain")], name="texts")
    return site.url


@pytest.mark.parametrize(
    ("view", "parameters", "raw", "reasoning"),
    [
        ("answer", {"model": "rich", "item": "q0", "lang": "en"}, "Raw text", "Reasoning"),
        ("compare", {"a": "plain", "b": "rich", "lang": "zh"}, "显示原文", "思考过程"),
    ],
)
def test_a_reply_is_rendered_with_its_meaning_and_is_one_press_from_its_source(
    page, url, view, parameters, raw, reasoning
):
    show(page, url, view, run="texts", **parameters)
    reply = page.locator("article .reply", has_text="Working")
    expect(reply.locator("h5")).to_have_text("Working 😀")
    expect(reply.locator("li > span")).to_have_text(["1.", "1."])
    expect(reply.locator("strong mark")).to_have_text("B")
    expect(reply.locator(".katex-html")).to_have_text(["0.123", "2x+y=5(1)", "2sinxcosx", "HX2O"])
    bar, digits = (reply.locator(part).first.bounding_box() for part in (".overline-line", ".katex-overline .mord"))
    assert bar["width"] >= digits["width"] > 20
    tag, five = (reply.locator(".katex-html").nth(1).get_by_text(text).last.bounding_box() for text in ("(", "5"))
    assert tag["x"] - five["x"] > 3 * five["width"]
    expect(reply.locator(".mop")).to_have_text(["sin", "cos"])
    for kept in (r"$\nosuch{1}$ and echo $PATH:$HOME", "<answer>2*3*4</answer> ![a](a.png) [b](javascript:"):
        expect(reply.locator(".rendered")).to_contain_text(kept)
    assert page.evaluate("document.fonts.load('1em KaTeX_Main').then((fonts) => fonts.length)") == 1

    expect(reply).not_to_contain_text("Perhaps")
    reply.locator("summary", has_text=reasoning).click()
    expect(reply.locator("details strong")).to_have_text("A")
    (page if view == "answer" else reply).get_by_label(raw).check()
    assert reply.locator("> .rich").inner_text() == REPLY.partition("\n")[2]
    expect(reply.locator("mark:visible")).to_have_text("B")


def test_a_reply_whose_form_is_graded_starts_as_written_and_needs_no_katex(page, site):
    item = {"id": "i", "question": "Greet me.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
    site.client.judge([item | {"model": "m", "reply": "**Hello** for $5 or $10"}], name="form")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    show(page, site.url, "answer", run="form", model="m", item="i")
    text = page.locator("article .reply .rich")
    assert text.inner_text() == "**Hello** for $5 or $10"
    page.get_by_label("Raw text").uncheck()
    page.reload()
    assert text.inner_text() == "Hello for $5 or $10"
    assert not [address for address in fetched if "katex" in address]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_answer_shows_in_the_middle_of_a_long_reply_that_runs_on(page, site, lang):
    filler = "𠮷 😀 and **so** on.\n\n" * 1200
    text = f"<think>😀 B?</think>{filler}Answer: B, surely.<|im_end|>{filler}<think>Again.</think>Answer: A"
    site.client.judge([row(0, "long", reply=text)], name=f"long-{lang}")
    show(page, site.url, "answer", run=f"long-{lang}", model="long", item="q0", lang=lang)
    reply = page.locator("article .reply")
    expect(reply.locator("mark:visible")).to_have_text("B")
    expect(reply.locator("mark:visible").locator("..")).to_contain_text("Answer: B, surely.")
    expect(reply.locator(".unfold")).to_have_count(2)


THOUGHTS = [
    ("choice", "Hmm.</think>", "B"),
    ("choice", "◁think▷Hmm.◁/think▷", "B"),
    ("choice", "[THINK]Hmm.[/THINK]", "B"),
    ("choice", "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>", "B"),
    ("choice", '<details type="reasoning">Hmm.</details>', "B"),
    ("choice", "Hmm.\n## Final Response", "B"),
    ("choice", "<think>Hmm.</think>", "B<|im_end|><think>Again.</think>A"),
    ("choice", "", "B <think>Sure?</think> Done."),
    ("choice", "", "<think>B</think>"),
    ("instructions", "", "Dear all\n## Final Response\nB"),
]


def test_reasoning_is_folded_by_the_judges_markers_and_hides_nothing_that_is_graded(page, url):
    page.goto(url)
    script = """async (answer) => {
        const element = await (await import("assay/texts/reply.js")).reply(answer);
        const text = element.querySelector(":scope > .rich");
        return [!!element.querySelector("details"), (text.querySelector(".source") ?? text).textContent];
    }"""
    for kind, thought, said in THOUGHTS:
        assert page.evaluate(script, {"reply": f"{thought}\n{said}", "type": kind}) == [bool(thought), said]
