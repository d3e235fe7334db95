import json

import pytest

import assay
from assay.reporting.tables.boards import standings
from tests.support.cli import examinee, question
from tests.support.endpoint import Raw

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
    user.asked, user.fault = [], lambda request: None

    def script(request):
        user.asked.append((request["model"], request["messages"]))
        return user.fault(request) or examinee(request)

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
    own_benchmark(user, map(question, range(10)), '[prompts.en]\nchoice = "Pick one. {question} {options}"')
    user.api.judge(["bench:law", *({"id": f"q{n}", "model": "old", "reply": "A"} for n in range(10))], name="old")
    user.api.run_board("law", "knows-7")

    assert sum("Pick one." in prompt for prompt in prompts_of(user, "knows-7")) == 10
    assert [model.model for model in user.api.board("law").models] == ["knows-7", "old"]


def own_benchmark(user, items, split=""):
    folder = user.folder / "home" / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (folder / "law.toml").write_text(f'title = "Law"\nlicence = "MIT"\n[splits.test]\nlocal = ["items.jsonl"]\n{split}')


def test_a_part_of_a_benchmark_never_passes_for_the_whole(user):
    own_benchmark(user, map(question, range(20)))
    user.api.run_board("law", "knows-3", limit=4)
    user.api.run_board("law", "knows-7")
    board = user.api.board("law")
    assert (len(board.models), standings(board).texts()[0][-1]) == (2, "law (limit-4)")
    assert "law (limit-4)" in board.notes[0]


def test_a_suite_without_keys_is_refused_before_any_call(user):
    own_benchmark(user, [{"id": "q", "question": "Which?", "options": {"A": "x", "B": "y"}}], "keyless = true")
    with pytest.raises(assay.InputError, match='"law" has no keys'):
        user.api.run_board("all", "knows-7")
    assert not user.asked


@pytest.mark.parametrize("rejected", [range(1, 2), range(20)])
def test_a_suite_whose_calls_are_rejected_holds_up_no_other(user, rejected):
    first_run(user)
    calls = iter(range(100))
    law = {json.dumps(messages) for _, messages in user.asked}
    user.fault = lambda request: json.dumps(request["messages"]) in law and next(calls) in rejected and Raw(400, {})
    done = user.api.run_board("all", "knows-7")
    assert [run.progress.state for run in done.runs] == ["incomplete", "complete"]
    assert row(user, "knows-7").missing == ["law"] * (len(rejected) > 1)


def test_a_model_that_is_down_holds_up_only_its_own_suites(user):
    (user.folder / "assay.toml").write_text(
        (user.folder / "assay.toml").read_text().replace('["maths"]', '["maths", "more"]')
        + '\n[suites.more]\nitems = "maths.jsonl"\nlimit = 2\n'
    )
    first_run(user)
    user.fault = lambda request: request["model"] == "knows-7" and Raw(401, {})
    done = user.api.run_board("all", ["knows-7", "knows-3"])
    assert [run.name for run in done.runs] == ["law+knows-7", "maths+knows-7", "maths+knows-3", "more+knows-3"]
    assert user.api.run_board("all", "knows-7").runs[0].name == "more+knows-7"
