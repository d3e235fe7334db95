import random
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

import assay
from assay.domain.money import money
from assay.messages import by_id, translate
from tests.support.browser import HOSTILE, drawn, show

LOOK_ALIKES = [f"a-very-long-family-name-of-models-{size}-instruct-preview-with-a-long-tail" for size in ("7b", "8b")]
MODELS = [HOSTILE, "2.50", "__proto__", *LOOK_ALIKES]
THEMES = [f"%{{z}} {HOSTILE}", "2024", "稀土 #?&"]


def replies(models, themes, each):
    chance = random.Random(3)
    for at, model in enumerate(models):
        for row, theme in enumerate(themes):
            for number in range(each):
                # The last theme has no true/false item, and the first model gets all of it wrong.
                last = row == len(themes) - 1
                right = chance.random() < 0.6 and not (last and at == 0)
                item = {"type": "choice", "options": {"A": "x", "B": "y"}, "reference": "A"}
                answer = "A" if right else "B"
                if number % 2 and not last:
                    item, answer = {"type": "true_false", "reference": "true"}, right
                yield item | {
                    "id": f"{row}-{number}",
                    "question": f"Question {row}-{number}",
                    "theme": theme,
                    "capability": f"skill {number % 3}",
                    "model": model,
                    "reply": f"Answer: {answer}\nConfidence: {chance.choice([0, 30, 70, 100])}%",
                    "cost": (at + 1) / 1000,
                }


@pytest.fixture(scope="module")
def report(site):
    site.client.judge(list(replies(MODELS, THEMES, 12)), name="exam")
    return assay.to_plain(site.client.report("exam"))


def print_all(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


def traces(page, section):
    """Of each chart in the section, the traces whose points lead somewhere."""
    script = "plots => plots.map(plot => plot.data.filter(trace => trace.customdata))"
    return page.locator(f"#{section} .plot").evaluate_all(script)


def filters(address):
    view, _, query = address.partition("#")[2].partition("?")
    assert view == "answers"
    return parse_qs(query)


def point_at(page, figure):
    figure.scroll_into_view_if_needed()
    box = figure.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    return place


def test_the_charts_hold_the_reports_figures_and_names_stay_text(page, site, report):
    show(page, site.url, "report", run="exam")
    assert page.locator("#cost .main-svg").count() == 0
    print_all(page)
    models = report["models"]

    [[accuracy, *_]] = traces(page, "leaderboard")
    assert accuracy["x"] == [model["accuracy"] for model in models]
    [by_theme], _, [matrix] = traces(page, "themes")
    assert by_theme["z"] == [[model["by_theme"][theme]["accuracy"] for theme in THEMES] for model in models]
    assert by_theme["z"][[model["model"] for model in models].index(HOSTILE)][2] == 0
    assert matrix["z"][2] == [models[0]["by_theme"][THEMES[2]]["accuracy"], None]
    for [curve], model in zip(traces(page, "calibration"), models, strict=True):
        bins = [one for one in model["calibration"]["bins"] if one["count"]]
        assert curve["y"] == [one["accuracy"] for one in bins]
        assert [float(filters(to)["confidence_up_to"][0]) for to in curve["customdata"]] == [0.1, 0.3, 0.7, 1]
    [bars] = traces(page, "difficulty")[0]
    counts = {right: items for right, items in enumerate(report["difficulty"]["overall"]) if items}
    assert dict(zip(bars["x"], bars["y"], strict=True)) == counts
    assert [filters(to)["right"] for to in bars["customdata"]] == [[str(right)] for right in counts]
    [[_, frontier]] = traces(page, "cost")
    assert [filters(to)["model"][0] for to in frontier["customdata"]] == site.client.portfolio("exam").frontier

    ticks = page.locator("#themes .plot").first.locator(".ytick").all_text_contents()
    assert len(set(ticks)) == len(MODELS)
    assert {tick.replace(" ", "") for tick in ticks} == {model.replace(" ", "") for model in MODELS}
    row = next(at for at, tick in enumerate(ticks) if "<img" in tick)
    point_at(page, page.locator("#themes .plot").first.locator(".textpoint").nth(row * len(THEMES)))
    expect(page.locator(".hovertext")).to_be_visible()
    assert (HOSTILE + THEMES[0]).replace(" ", "") in page.locator(".hovertext").text_content().replace(" ", "")
    assert page.locator(".plot a, .plot img, .modebar, [href*='x.invalid']:not([href^='#'])").count() == 0


def test_a_cell_leads_to_its_answers_by_mouse_and_by_keyboard(page, site, report):
    show(page, site.url, "report", run="exam", focus=HOSTILE)
    matrix = page.locator("#themes .panel").last
    matrix.scroll_into_view_if_needed()
    expected = {
        "run": ["exam"],
        "grading": [report["grading"]],
        "model": [HOSTILE],
        "theme": [THEMES[0]],
        "type": ["true_false"],
    }
    matrix.locator("summary").press("Enter")
    assert filters(matrix.locator("td a").nth(1).get_attribute("href")) == expected

    plot = matrix.locator(".plot").element_handle()
    place = point_at(page, matrix.locator(".textpoint").nth(1))
    expect(matrix.locator(".plot.leads")).to_be_visible()
    page.mouse.click(*place)
    drawn(page, "answers")
    assert filters(page.url) == expected
    assert plot.evaluate("plot => plot.data") is None


def test_every_shade_of_a_heat_map_has_readable_figures(page, site, report):
    def luminance(colour):
        channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    show(page, site.url, "report", run="exam")
    print_all(page)
    heat, figures = page.locator("#themes .plot").first.evaluate("plot => plot.data")
    shades = [luminance(colour) for _, colour in heat["colorscale"]]
    assert shades == sorted(shades, reverse=True)
    assert (shades[-1] + 0.05) / (max(map(luminance, figures["textfont"]["color"])) + 0.05) > 6


def test_domains_named_like_themes_get_their_own_map_and_so_do_subthemes(page, site):
    places = [("x", "y", "s", "1"), ("y", "x", "t", "2")]
    rows = [
        {"type": "reasoning", "question": f"In {theme}?", "reference": "1", "model": "m", "reply": f"Answer: {answer}"}
        | {"theme": theme, "domain": domain, "subtheme": subtheme}
        for theme, domain, subtheme, answer in places
    ]
    site.client.judge(rows, name="crossed")
    show(page, site.url, "report", run="crossed")
    print_all(page)

    def cells(trace, parameter):
        return {filters(to)[parameter][0]: z for to, z in zip(trace["customdata"][0], trace["z"][0], strict=True)}

    [by_domain], _ = traces(page, "domains")
    assert cells(by_domain, "tag.domain") == {"y": 1, "x": 0}
    assert cells(traces(page, "marks")[-1][0], "tag.subtheme") == {"s": 5, "t": 0}


def test_the_choice_among_many_models_is_kept_in_the_address(page, site):
    site.client.judge(list(replies([f"m{number}" for number in range(15)], THEMES[1:], 2)), name="many")
    show(page, site.url, "report", run="many")
    expect(page.locator("#leaderboard tbody tr")).to_have_count(15)
    page.get_by_text("The charts show the top 12 of 15 models.").click()
    page.locator(".choice").get_by_label("Search").fill("M14")
    page.get_by_role("button", name="All listed below").click()
    page.reload()
    drawn(page, "report")
    page.locator(".contents").get_by_role("button", name="Leaderboard").click()
    expect(page.locator("#leaderboard .ytick")).to_have_text(["m14"])


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_few_models_can_be_narrowed_and_the_one_model_charts_follow(page, site, report, lang):
    def said(english):
        return translate(by_id(english), lang)

    show(page, site.url, "report", run="exam", focus=HOSTILE, lang=lang)
    choice, focus = page.locator(".choice"), page.locator("#themes .focus select")
    choice.locator("summary").click()
    choice.get_by_role("button", name=said("None")).click()
    expect(page.locator("#themes .chart")).to_have_count(0)
    page.reload()
    expect(page.locator("#leaderboard")).to_contain_text(said("No model is chosen"))
    choice.evaluate("fold => fold.open = true")
    for model in ("2.50", "__proto__"):
        choice.get_by_label(model).check()
    expect(focus.locator("option")).to_have_count(2)
    last = focus.locator("option").last.get_attribute("value")
    focus.select_option(last)
    page.reload()
    expect(focus).to_have_value(last)
    expect(page.locator("#themes .chart").last).to_have_attribute("aria-label", f"{said('Theme × type')} · {last}")
    choice.evaluate("fold => fold.open = true")
    choice.get_by_role("button", name=said("All")).click()
    expect(focus.locator("option")).to_have_count(len(MODELS))


def test_paper_has_every_chart_at_its_own_size_and_every_finding(page, site):
    models = [f"model-{number}" for number in range(6)]
    themes = [f"Quantum mechanics {number}" for number in range(20)]
    site.client.judge([row | {"confidence": 1} for row in replies(models, themes, 2)], name="wide")
    show(page, site.url, "report", run="wide")
    folds = page.locator("#findings details[open]")
    unnamed = page.locator("#findings .unfolding").first
    assert "more" in unnamed.inner_text()
    unnamed.get_by_role("button").click()
    assert "more" not in unnamed.inner_text()
    assert "model-" in unnamed.inner_text()

    print_all(page)
    assert folds.count() == page.locator("#findings details").count() > 0
    assert page.locator(".chart:not(:has(.main-svg))").count() == 0
    assert max(page.locator(".plot").evaluate_all("plots => plots.map(plot => plot.layout.width)")) <= 700
    ticks = page.locator("#themes .chart").first.locator(".xtick").all_text_contents()
    assert sorted(tick.replace(" ", "") for tick in ticks) == sorted(theme.replace(" ", "") for theme in themes)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folds.count() == 0


def test_figures_are_rounded_as_in_the_terminal_and_the_exports(page, site):
    values = [right / total * 100 for total in (16, 80, 400, 2000, 7) for right in range(1, total)] + [-6.25, -18.75]
    show(page, site.url, "runs")
    script = "async values => { const { fixed } = await import('assay/words.js'); return values.map(v => fixed(v, 1)) }"
    assert page.evaluate(script, values) == [f"{value:.1f}" for value in values]
    amounts = [0, 0.000012, 0.05, 0.1234, 0.9996, 0.125, 1.125, 1234.5]
    script = "async amounts => amounts.map((await import('assay/words.js')).money)"
    assert page.evaluate(script, amounts) == list(map(money, amounts))
