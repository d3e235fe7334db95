import json

import pytest

import assay
from tests.support.cli import examinee, question

BOARD = """
[boards.all.groups.main]
weight = 0.25
suites = ["law"]
[boards.all.groups.other]
weight = 0.75
suites = ["maths"]
[suites.maths]
items = "maths.jsonl"
limit = 10
"""
PRICES = {"input_price": 0, "output_price": 1e4, "max_tokens": 5, "concurrency": 1}
"""0.05 a call."""


@pytest.fixture
def user(embedded_user):
    """`law` has a run, whose file is gone. `maths` has only its source."""
    user = embedded_user
    (user.folder / "assay.toml").write_text(BOARD)
    (user.folder / "maths.jsonl").write_text("".join(json.dumps(question(n)) + "\n" for n in range(100, 130)))
    user.asked = []

    def script(request):
        user.asked.append((request["model"], request["messages"]))
        return examinee(request)

    user.serve("knows-3", "knows-7", script=script, groups=["both"], **PRICES)
    user.api = user.client(on_notice=(notices := []).append)
    user.notices = notices
    return user


def first_run(user, items=20, **options):
    user.api.run([question(n) for n in range(items)], "knows-3", name="first", suite="law", **options)


def prompts_of(user, model):
    return sorted(json.dumps(messages) for name, messages in user.asked if name == model)


def row(user, model):
    return next(one for one in user.api.board("all").models if one.model == model)


def test_a_new_model_is_asked_and_judged_as_the_column_was(user):
    prompts = {"en": {"choice": "Pick one.\n{question}\n{options}", "choice_reply": "{answer}"}}
    first_run(user, judge="lexical", prompts=prompts, examples=[question(900)], shots=1, shuffle=4, repeats=2)
    done = user.api.run_board("all", "knows-7")

    assert done.complete
    assert [run.items for run in done.runs] == [20, 10]
    assert [prompt for prompt in prompts_of(user, "knows-7") if "Pick one" in prompt] == prompts_of(user, "knows-3")
    assert done.runs[0].gradings[0].judge == "lexical"
    assert not user.api.board("all").left_out
    assert row(user, "knows-7").rank == 1


def test_the_command_shows_the_board_and_pays_for_nothing_twice(user):
    first_run(user)
    user.api.run_board("all", "knows-7")
    user.asked.clear()
    board = json.loads(user.assay("run", "board:all", "--model", "@both", "--json").stdout)

    assert [one["suites"]["law"]["score"] for one in board["models"]] == pytest.approx([0.7, 0.3])
    assert [model for model, _ in user.asked] == ["knows-3"] * 10


def test_a_new_label_makes_new_runs(user):
    first_run(user)
    for step in (1, 2, 2):
        user.api.run_board("all", "knows-7", meta={"step": step})
    assert len(prompts_of(user, "knows-7")) == 60
    assert [cell.meta["step"] for cell in row(user, "knows-7").suites.values()] == ["2", "2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"judge": "lexical"}, 'another judge, "rules"'),
        ({"limit": 5}, "it has 20 items"),
        ({"repeats": 2}, "Leave --repeats out"),
        ({"suite": "x"}, "not for a board"),
        ({}, 'The suite "maths".*maths.jsonl'),
    ],
)
def test_nothing_is_spent_unless_every_suite_can_run(user, options, cause):
    first_run(user)
    (user.folder / "maths.jsonl").unlink()
    with pytest.raises(assay.InputError, match=cause):
        user.api.run_board("all", "knows-7", **options)
    assert not prompts_of(user, "knows-7")
    assert [run.name for run in user.api.runs()] == ["first"]


def test_one_budget_holds_for_all_suites_and_later_commands(user):
    first_run(user)
    estimate = user.api.run_board("all", "knows-7", dry_run=True).estimate
    assert (estimate.models[0].calls, estimate.cost) == (30, pytest.approx(1.5))

    for options, calls in (({"budget": 0.5}, 10), ({}, 10), ({"budget": 1.25}, 25), ({}, 25)):
        done = user.api.run_board("all", "knows-7", **options)
        assert (done.complete, len(prompts_of(user, "knows-7"))) == (False, calls)
        assert done.spent == pytest.approx(calls * 0.05)
    assert user.api.run_board("all", "knows-7", budget=float("inf")).complete
    assert len(prompts_of(user, "knows-7")) == 30


def test_a_sample_draws_on_the_column_without_repeating_its_models(user, monkeypatch):
    monkeypatch.setattr("assay_analytics.control.submission.history.MAX_RUNS", 1)
    first_run(user, 200)
    user.api.judge([question(n) | {"model": "x", "reply": "A"} for n in range(300, 500)], name="newer")
    [run] = user.api.run_board("law", "knows-7", adaptive=0.3).runs

    assert list(run.models) == ["knows-7"]
    assert any('from "first"' in notice for notice in user.notices)
    assert len(prompts_of(user, "knows-7")) <= 60
    cell = row(user, "knows-7").suites["law"]
    assert cell.sampled
    assert cell.interval[0] < 0.7 < cell.interval[1]
    assert row(user, "knows-3").suites["law"].run == "first"
    assert user.api.portfolio("board:law").best.score.accuracy == pytest.approx(cell.score)
    assert next(user.api.failure_pages("law")).sampled


def test_beside_imported_replies_a_model_gets_the_benchmarks_prompts(user):
    folder = user.folder / "home" / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.jsonl").write_text("".join(json.dumps(question(n)) + "\n" for n in range(10)))
    (folder / "law.toml").write_text(
        'title = "Law"\nlicence = "MIT"\n[splits.test]\nlocal = ["items.jsonl"]\n'
        '[prompts.en]\nchoice = "Pick one. {question} {options}"\n'
    )
    user.api.judge(["bench:law", *({"id": f"q{n}", "model": "old", "reply": "A"} for n in range(10))], name="old")
    user.api.run_board("law", "knows-7")

    assert sum("Pick one." in prompt for prompt in prompts_of(user, "knows-7")) == 10
    assert [model.model for model in user.api.board("law").models] == ["knows-7", "old"]
