"""A run's record, file and tables, from a server with teams."""

import json
from importlib.metadata import version
from types import SimpleNamespace

import pytest

import assay
from assay.reporting import standalone
from assay.reporting.standalone.trimming import shortened
from tests.analytics.access.teams import serving
from tests.support.endpoint import Raw, ScriptedEndpoint, completion
from tests.support.reports import items, replies, view_model_in

CONFIG = """
[models.local]
base_url = "{url}"
model = "/srv/private/weights-7b"
api_key_env = "PRIVATE_KEY_NAME"
temperature = 0.3
system_prompt = "Be terse."
simulated = true
extra_body = {{ routing = {{ api_key = "private-in-body" }} }}

[models.gone]
base_url = "{url}"
"""


def script(request):
    if request["model"] == "gone":
        return Raw(404, {"error": {"message": "No such model. See http://private.invalid/models."}})
    return Raw(body=completion("Answer: A", model="/srv/private/weights-7b-q4"))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    exam, config = folder / "exam.jsonl", folder / "assay.toml"
    exam.write_text("\n".join(map(json.dumps, items())))
    with ScriptedEndpoint(script) as endpoint, pytest.MonkeyPatch.context() as patch:
        config.write_text(CONFIG.format(url=endpoint.url))
        patch.setenv("PRIVATE_KEY_NAME", "private-key")
        with assay.Client("", home=folder, config=config) as client:
            client.run(exam, ["local", "gone"], repeats=2, prompts={"en": {"choice": "{question} {options} Answer: X"}})
            client.run(items(200), ["local"], name="sampled", adaptive=0.5)
            client.judge([*replies("first", 6)[::-1], *replies("second", 4), *replies("third", 2)], name="given")
            client.judge([{**row, "reference": "B"} for row in replies("first", 6)], name="rekeyed")
            client.override("given", "third", "q0", "incorrect", reason="r", author="a")
    with serving(f"sqlite:///{folder}/assay.db") as shared:
        owner, reader = shared.member("default"), shared.member("other")
        owner.share("exam", "other")
        yield SimpleNamespace(owner=owner, reader=reader, address=endpoint.url)


def pairs(counts):
    return [(one.name, one.count) for one in counts]


def test_the_record_says_how_the_run_was_made(made):
    record = made.owner.record("exam")
    assert (pairs(record.items.files), pairs(record.items.themes)) == ([("exam.jsonl", 8)], [("metals", 8)])
    assert [(one.name, one.text, one.items, one.custom) for one in record.prompts] == [
        ("en.choice", "{question} {options} Answer: X", 8, True)
    ]
    local = record.models[0]
    assert (local.model, local.served, local.system_prompt) == ("…/weights-7b", ["…/weights-7b-q4"], "Be terse.")
    assert json.loads(local.settings_json)["temperature"] == 0.3
    assert (record.asking.repeats, record.versions) == (2, [version("assay-eval")])
    assert record.created.seconds <= record.judged.seconds


def test_imported_replies_claim_no_prompts_and_a_persons_verdict_is_counted(made):
    record = made.owner.record("given")
    assert (record.prompts, record.HasField("asking"), record.models[0].imported) == ([], False, True)
    assert pairs(record.deciders) == [("rule", 23), ("person", 1)]


def test_the_digest_follows_the_keys_and_not_the_order(made):
    exam, given, rekeyed = (made.owner.record(run).items.digest for run in ("exam", "given", "rekeyed"))
    assert exam == given != rekeyed


def test_another_team_is_not_shown_the_system_prompt(made):
    record = made.reader.record("default/exam")
    assert (record.run, record.withheld, record.models[0].system_prompt) == ("default/exam", True, "")
    for client, run, shown in ((made.owner, "exam", True), (made.reader, "default/exam", False)):
        first = next(client.answer_pages(run, with_messages=True)).answers[0]
        assert (
            ("Be terse." in str(first)) == ("Be terse." in str(client.answer(run, first.model, first.item_id))) == shown
        )


def test_the_file_holds_no_key_address_or_path(made, tmp_path):
    made.owner.write_report("exam", tmp_path / "r.html")
    assert "private.invalid" in made.owner.status("exam").progress.problems[0]
    view_model = view_model_in(tmp_path / "r.html")
    assert "No such model" in view_model["run"]["progress"]["problems"][0]
    text = json.dumps(view_model) + (tmp_path / "r.html").read_text().partition("<script")[0]
    assert "private" not in text.lower()
    assert made.address.split("/")[2] not in text


def test_a_file_of_some_models_says_so_and_names_no_other(made, tmp_path):
    made.owner.write_report("given", tmp_path / "r.html", models=["second", "first"])
    assert "third" not in json.dumps(view_model_in(tmp_path / "r.html"))
    assert "shows 2 of the run&#x27;s 3 models" in (tmp_path / "r.html").read_text()


def test_what_does_not_fit_is_left_out_and_named(made, tmp_path, monkeypatch):
    path = tmp_path / "r.html"
    sizes = iter(["x" * standalone.MAX_BYTES])
    document = standalone.document
    monkeypatch.setattr(standalone, "document", lambda *given: document(*given) + next(sizes, ""))
    made.owner.write_report("given", path)
    best = view_model_in(path)["report"]["models"][0]
    assert (best["by_theme_and_type"], best["by_theme"]["metals"]["accuracy"]) == ({}, 0.75)
    assert "it leaves out scores by theme and type." in path.read_text()

    before = path.read_bytes()
    monkeypatch.setattr(standalone, "MAX_BYTES", 1_000_000)
    with pytest.raises(assay.InputError, match="over 1 MB"):
        made.owner.write_report("given", path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_shortening_changes_no_figure_as_shown():
    values = [right / total for total in range(1, 300) for right in range(-1, total)] + [0.12349999, 0.1235001, -1e-9]
    for digits in (0, 1, 2, 3):
        assert [f"{value:.{digits}f}" for value in shortened(values)] == [f"{value:.{digits}f}" for value in values]
    assert shortened({"a": [1 / 3, 2, None]}) == {"a": [0.33333, 2, None]}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/r.html", "No such file"), ("folder.html", "not an ordinary file"), ("items.csv", "must end in .html")],
)
def test_a_bad_path_is_refused(made, tmp_path, name, cause):
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(assay.InputError, match=cause):
        made.owner.write_report("given", tmp_path / name)


def test_tables_give_the_scores(made):
    assert "| first | 75.0 |\n| second | 50.0 |\n| third | 12.5 |" in made.owner.tables("given", "themes")
    assert "模型 & 选择题 \\\\" in made.owner.tables("given", "types", format="latex", language="zh")
    with pytest.raises(assay.NotFoundError, match="no figures for the table calibration"):
        made.owner.tables("given", "calibration")
    with pytest.raises(assay.InputError, match="Choose from leaderboard"):
        made.owner.tables("given", "scores")


def test_tables_keep_what_is_provisional_simulated_or_sampled_in_view(made):
    unfinished = made.owner.tables("exam", "leaderboard")
    for shown in ("| local (simulated) | 1? ", "| gone | – | 0.0–100.0 |", "provisional", "not complete"):
        assert shown in unfinished
    sampled = made.owner.tables("sampled")
    assert sampled.count("Sampled: 100 of 200 calls") == sampled.count("|---|") > 1
