"""Boards, through real runs."""

import json

import pytest
from typer.testing import CliRunner

import assay
from assay.errors import NotFoundError
from assay.reporting.tables import boards
from assay_analytics.control import summarising
from tests.support.cli import app, until
from tests.support.endpoint import Raw
from tests.support.judges import PROSE
from tests.support.live import Held

TWO_SUITES = '\n[boards.all]\nsuites = ["s", "t"]\n'


def questions(count, suite="s"):
    return [
        {"id": f"q{n}", "type": "true_false", "question": f"Is {suite} {n} so?", "answer": "true"} for n in range(count)
    ]


def replies(right, count=20, suite="s"):
    """`right` says for each model how many of the first items it gets right."""
    return [
        item | {"model": model, "reply": f"Answer: {n < own}"}
        for model, own in right.items()
        for n, item in enumerate(questions(count, suite))
    ]


def judge(live, name, right, count=20, suite="s", **options):
    return live.client.judge(replies(right, count, suite), name=name, suite=suite, **options)


def configure(live, text):
    live.config.write_text(live.config.read_text() + text)


def cells(live, suite="s"):
    return {one.model: (one.suites[suite].run, one.suites[suite].score) for one in live.client.board(suite).models}


def reasons(live):
    return {one.run: one.reason for one in live.client.board("s").left_out}


def test_reles_overall_scores_come_out_of_its_domain_scores(live):
    suites = ["education", "medicine", "finance", "law", "reasoning", "language", "agents"]
    configure(live, f"[boards.all.groups.professional]\nweight = 0.3\nsuites = {suites[:4]}\n")
    configure(live, f"[boards.all.groups.general]\nweight = 0.7\nsuites = {suites[4:]}\n")
    published = zip((644, 878, 841, 850, 764, 733, 544), (504, 809, 825, 820, 751, 772, 532), strict=True)
    for suite, (a, b) in zip(suites, published, strict=True):
        # Three items, whose points give both models their published scores.
        points = [min(a, b), abs(a - b), 1000 - max(a, b)]
        rows = replies({"a": 1 + (a > b), "b": 1 + (b > a)}, 3, suite)
        live.client.judge([row | {"points": points[n % 3]} for n, row in enumerate(rows)], name=suite, suite=suite)

    first, second = assay.to_plain(live.client.board("all"))["models"]
    assert [(one["model"], round(100 * one["score"], 1), one["rank"]) for one in (first, second)] == [
        ("a", 71.7, 1),
        ("b", 70.1, 2),
    ]
    assert first["suites"]["law"]["score"] == pytest.approx(0.85)
    assert first["groups"]["professional"] == pytest.approx(0.80325)


def test_a_suite_alone_has_the_figures_of_its_report(live):
    rows = replies({"a": 58, "b": 50, "c": 20}, 60)
    live.client.judge([row | {"points": 1 + n % 60 % 3} for n, row in enumerate(rows)], name="r", suite="s")
    for shown, reported in zip(live.client.board("s").models, live.client.report("r").models, strict=True):
        assert (shown.model, shown.rank, shown.rank_range) == (reported.model, reported.rank, reported.rank_range)
        assert [shown.score, *shown.interval] == pytest.approx([reported.score, *reported.score_interval])


def test_a_missing_suite_gives_no_score_and_an_earlier_run_is_no_rival(live):
    configure(live, TWO_SUITES)
    judge(live, "old", {"a": 20, "b": 20})
    live.client.judge(replies({"a": 10})[::-1], name="new", suite="s")
    judge(live, "t", {"a": 20}, suite="t")
    board = live.client.board("all")
    assert [(one.model, one.HasField("score"), one.rank, one.missing) for one in board.models] == [
        ("a", True, 1, []),
        ("b", False, 0, ["t"]),
    ]
    assert (board.models[0].score, list(board.left_out)) == (0.75, [])
    assert boards.standings(board).texts()[2] == ["b", "–", "–", "100.0%", "missing"]
    assert list(live.client.boards().suites) == ["s", "t"]
    with pytest.raises(NotFoundError, match='"all", "s", "t"'):
        live.client.board("al")


def test_a_stored_summary_never_outlives_a_change(live_on, database_url, tmp_path, monkeypatch):
    live = live_on(database_url)
    client = live.client
    judge(live, "old", {"a": 5})
    judge(live, "r", {"a": 10})
    with monkeypatch.context() as patched:
        patched.setattr(summarising, "summarise", None)
        assert cells(live) == {"a": ("r", 0.5)}

    client.override("r", "a", "q19", "correct", reason="It is right.", author="ann")
    assert cells(live) == {"a": ("r", 0.55)}
    client.archive("old", tmp_path / "old.assay")
    client.delete("old")
    client.restore(tmp_path / "old.assay")
    assert cells(live) == {"a": ("r", 0.55)}
    client.delete("r")
    assert cells(live) == {"a": ("old", 0.25)}

    rows = replies({"a": 5})
    rows[0] |= {"answer": "false"}
    client.judge(rows, name="old")
    assert cells(live) == {"a": ("old", 0.2)}
    rows[1] |= {"points": 21}
    client.judge(rows, name="old")
    assert cells(live) == {"a": ("old", 0.6)}
    client.rejudge("old", "lexical", shadow=True)
    assert client.board("s").suites[0].judge == "rules"
    client.promote("old", "lexical")
    assert client.board("s").suites[0].judge == "lexical"


def test_runs_that_do_not_compare_are_listed_with_the_reason(live):
    judge(live, "full", {"a": 10, "b": 5})
    judge(live, "trial", {"a": 10, "b": 10, "c": 10, "d": 10, "e": 10}, 10)
    judge(live, "judged", {"c": 20}, judge="lexical")
    live.client.judge([row | {"answer": "false"} for row in replies({"d": 0})], name="keys", suite="s")
    live.client.judge(replies({"b": 6}) + replies({"e": 9})[:9], name="part", suite="s")

    assert cells(live) == {"a": ("full", 0.5), "b": ("part", 0.3)}
    said = reasons(live)
    expected = {"trial": "other items (10)", "judged": "assay rejudge", "keys": "keys or points", "part": "no reply"}
    assert said.keys() == expected.keys()
    assert all(words in said[run] for run, words in expected.items())


def test_a_column_moves_when_all_its_models_have(live):
    judge(live, "before", {"a": 10, "b": 5})
    judge(live, "a", {"a": 19}, 19)
    assert cells(live)["a"] == ("before", 0.5)
    judge(live, "b", {"b": 0}, 19)
    assert cells(live) == {"a": ("a", 1), "b": ("b", 0)}


def test_only_finished_models_replace_their_cells(live):
    client, items = live.client, questions(4)
    endpoint, held = live.model("a", "Answer: True"), live.model("held", Held("Answer: True"))
    client.run(items, "a", name="r", suite="s")
    client.run(items, "held", name="r", wait=False)
    until(lambda: held.calls)
    assert cells(live) == {"a": ("r", 1)}
    client.cancel("r", force=True)
    list(client.follow("r"))
    endpoint.script = lambda request: Raw(400, {}) if "s 1 so" in str(request) else "Answer: False"
    client.run(items, "a", name="failing", suite="s")
    assert cells(live) == {"a": ("r", 1)}
    assert ("not finished" in reasons(live)["r"], "calls failed" in reasons(live)["failing"]) == (True, True)

    endpoint.script = lambda _: "Answer: False"
    client.run(items, "a", name="failing")
    assert cells(live) == {"a": ("failing", 0)}


def test_other_asking_is_left_out_and_another_endpoint_is_named(live):
    for name in "ab":
        live.model(name, "Answer: True")
    live.client.run(questions(4), ["a", "b"], name="r", suite="s")
    live.client.run(questions(4), "a", name="shots", suite="s", shots=1, examples=questions(2, "example"))
    live.client.run(questions(4), "b", name="hot", suite="s", temperature=1.5)
    assert list(reasons(live)) == ["shots"]
    (note,) = live.client.board("s").notes
    assert "the runs of b differ in request settings" in note


def test_a_sampled_run_counts_with_its_own_interval(live):
    live.model("a", lambda request: f"Answer: {'1 so' not in str(request)}")
    judge(live, "full", {"b": 180}, 200)
    live.client.run(questions(200), "a", name="sampled", suite="s", adaptive=0.3)
    shown = {one.model: one.suites["s"] for one in live.client.board("s").models}
    (reported,) = live.client.report("sampled").models
    assert (shown["a"].sampled, shown["b"].sampled) == (True, False)
    assert [shown["a"].score, *shown["a"].interval] == pytest.approx([reported.score, *reported.score_interval])


def test_unsettled_answers_give_a_range_and_provisional_ranks(live):
    items = [{"id": f"q{n}", "type": "short_answer", "question": f"Who {n}?", "reference": "Jacob"} for n in range(4)]
    said = {"a": ["Jacob", "Jacob", PROSE, PROSE], "b": ["Jacob"] * 3 + [PROSE]}
    rows = [item | {"model": m, "reply": own[n]} for m, own in said.items() for n, item in enumerate(items)]
    live.client.judge(rows, name="r", suite="s")
    assert boards.standings(live.client.board("s")).texts()[1:] == [
        ["b", "1? [1–2]", "75.0–100.0%"],
        ["a", "2? [1–2]", "50.0–100.0%"],
    ]


def test_history_follows_the_label_and_marks_only_real_drops(live):
    configure(live, TWO_SUITES)
    for step, right in ((900, 38), (2000, 20), (1000, 36)):
        judge(live, f"s{step}", {"a": right}, 40, meta={"step": str(step), "team": "x"})
        judge(live, f"t{step}", {"a": 30}, 40, "t", meta={"step": str(step), "team": "x"})
    history = live.client.board_history("all")
    assert (history.by, history.keys) == ("step", ["step", "team"])
    assert [(one.label, one.dropped, one.dropped_suites) for one in history.models[0].points] == [
        ("900", False, []),
        ("1000", False, []),
        ("2000", True, ["s"]),
    ]
    assert boards.history(history.models[0], "step").texts()[3][2:] == ["▼ 50.0%", "75.0%"]

    dated = live.client.board_history("all", by="date").models[0].points
    assert (dated[-1].score, any(one.dropped for one in dated)) == (live.client.board("all").models[0].score, True)
    for wrong in ({"by": "commit"}, {"models": "z"}):
        with pytest.raises(NotFoundError, match="Choose from"):
            live.client.board_history("all", **wrong)


def test_a_run_without_keys_is_on_no_board(live, tmp_path):
    live.model("a", "答案：A")
    (tmp_path / "law_test.csv").write_text("id,question,A,B,C,D\n0,哪个最重,铁,铜,锌,银\n")
    live.client.run("bench:ceval", "a", data=tmp_path, split="test", shots=0, suite="s")
    board = live.client.board("s")
    assert (list(board.models), "no keys" in board.left_out[0].reason) == ([], True)


def test_the_command_prints_a_board_with_its_reasons_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suite = "[b]法律"
    with assay.Client() as client:
        for name, right, count in (("monday", 20, 20), ("tuesday", 5, 20), ("trial", 5, 5)):
            client.judge(replies({"a": right}, count), name=name, suite=suite)

    def printed(*words):
        return " ".join(CliRunner().invoke(app, ["board", *words]).stdout.split())

    assert suite in printed()
    assert json.loads(printed(suite, "--json"))["models"][0]["suites"][suite]["score"] == 0.25
    assert printed(suite).endswith("or give the run another --suite.")
    assert "#2 ▼ 25.0%" in printed(suite, "--history")


def test_a_few_failed_calls_are_unsettled_answers_and_never_lift_a_model(live):
    live.model("a", lambda request: Raw(400, {}) if "s 7 so" in str(request) else "Answer: True")
    judge(live, "whole", {"b": 20})
    live.client.run(questions(20), "a", name="r", suite="s")
    board = live.client.board("s")
    assert [(one.model, one.rank, *one.score_range) for one in board.models] == [("b", 1, 1, 1), ("a", 2, 0.95, 1)]
    assert (board.ranks_provisional, "calls failed in r" in board.notes[0]) == (True, True)
    shown, (reported,) = board.models[1], live.client.report("r").models
    assert [shown.score, *shown.interval] == pytest.approx([reported.score, *reported.score_interval])
    assert shown.rank_range == [1, 2]


def test_a_sampled_model_keeps_its_cell_while_only_another_is_asked(live):
    live.model("a", "Answer: True")
    held = live.model("held", Held("Answer: True"))
    live.client.run(questions(200), "a", name="r", suite="s", adaptive=0.3)
    live.client.run(questions(200), ["a", "held"], name="r", adaptive=0.3, wait=False)
    until(lambda: held.calls)
    shown = cells(live)
    live.client.cancel("r", force=True)
    assert shown == {"a": ("r", 1)}


def test_a_run_that_is_named_like_a_board_still_has_its_profile(live):
    judge(live, "board:s", {"a": 10})
    judge(live, "other", {"b": 10})
    assert [one.model for one in live.client.profile("board:s").models] == ["a"]
