"""A large run's page gets what is on the screen, and the rest when a reader reaches it."""

import json

import pytest
from playwright.sync_api import expect

from assay.client.connection import calls_through
from assay.reporting import view_model
from tests.support.browser import drawn, show
from tests.web.test_report import print_all, replies, traces

MODELS, THEMES = [f"m{number}" for number in range(16)], ["law", "tax", "chess"]


@pytest.fixture(scope="module")
def whole(site):
    site.client.judge(list(replies(MODELS, THEMES, 6)), name="exam")
    return json.loads(json.dumps(view_model.view_model(calls_through(site.client), "exam")))


@pytest.fixture
def calls(page, monkeypatch):
    """The page's calls, under limits that make this run a large one."""
    monkeypatch.setattr(view_model, "WHOLE_BYTES", 0)
    monkeypatch.setattr(view_model, "_SMALL_TABLE_CELLS", 0)
    made = []
    page.on("request", lambda request: "/api/" in request.url and made.append(request))
    return made


def named(calls, name):
    return [request for request in calls if request.url.endswith(f"/api/{name}")]


def test_the_report_opens_with_every_rank_and_fetches_details_of_the_models_shown(page, site, whole, calls):
    models = whole["report"]["models"]
    page.set_viewport_size({"width": 1280, "height": 400})
    show(page, site.url, "report", run="exam")
    outline = named(calls, "view_model")[0].response().json()
    assert outline["findings"] == whole["findings"]
    assert outline["page_tables"]["leaderboard"] == whole["page_tables"]["leaderboard"]
    assert len(json.dumps(outline)) < len(json.dumps(whole)) / 4
    assert named(calls, "report_parts") == []

    themes = page.locator("#themes .panel").first
    themes.scroll_into_view_if_needed()
    expect(themes.locator(".ytick")).to_have_text([model["model"] for model in models[:12]])
    asked = [request.post_data_json for request in named(calls, "report_parts")]
    assert {model for request in asked for model in request["models"]} == {model["model"] for model in models[:12]}
    assert ["calibration"] not in [request["fields"] for request in asked]

    themes.get_by_role("button", name="Markdown").click()
    expect(themes.locator("textarea")).to_have_value(whole["tables"]["themes"]["en"]["markdown"])
    page.locator(".contents").get_by_role("button", name="Calibration").click()
    expect(page.locator("#calibration figure")).to_have_count(12)
    expect(page.locator("#calibration h2")).to_be_in_viewport()
    page.locator("#stability summary").click()
    expect(page.locator("#stability tbody tr")).to_have_count(len(MODELS))

    page.reload()
    drawn(page, "report")
    assert themes.locator(".chart").count() == 1

    page.locator(".choice summary").click()
    page.locator(".choice").get_by_label(models[-1]["model"], exact=True).check()
    themes.scroll_into_view_if_needed()
    expect(themes.locator(".ytick")).to_have_count(13)
    scores = [[model["by_theme"][theme]["score"] for theme in THEMES] for model in [*models[:12], models[-1]]]
    assert themes.locator(".plot").evaluate("plot => plot.data[0].z") == scores


def test_paper_is_the_same_as_with_everything_sent(page, site, whole, calls, monkeypatch):
    def printed():
        show(page, site.url, "report", run="exam", show=[whole["report"]["models"][-1]["model"], "m0"])
        print_all(page)
        charts = [traces(page, section) for section in ("themes", "domains", "calibration")]
        return page.locator("main").text_content(), charts

    from_parts = printed()
    assert named(calls, "report_parts")
    monkeypatch.undo()
    assert printed() == from_parts


def test_compare_asks_for_the_scores_of_its_pair_alone(page, site, whole, calls):
    show(page, site.url, "compare", run="exam")
    models = whole["report"]["models"]
    expect(page.get_by_label("Model A").locator("option")).to_have_text(
        [f"{model['rank']}. {model['model']}" for model in models]
    )
    [accuracy] = named(calls, "GetAccuracy")
    assert accuracy.post_data_json["models"] == [model["model"] for model in models[:2]]
