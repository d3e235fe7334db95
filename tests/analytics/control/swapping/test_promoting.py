import json
from datetime import UTC, date

import pytest
from typer.testing import CliRunner

import assay
from assay.errors import DeniedError
from assay.store.database import sql
from assay.v1 import gradings_pb2 as pb
from assay_analytics.api.gradings import GradingApi
from assay_analytics.caller import Caller
from tests.support.cli import app
from tests.support.judges import PROSE, says
from tests.support.live import items, states


def test_promoting_judges_nothing_and_changes_the_report(live):
    judge = live.model("big")
    live.judged("r", judge="lexical")
    live.client.rejudge("r", "big", shadow=True)
    assert live.client.report("r").grading == "lexical"
    assert live.client.promote("r", "big").against == "lexical"
    assert (live.client.report("r").grading, len(judge.calls)) == ("big", 2)
    assert live.client.promote("r", "big").state == "skipped"
    assert states(live.client.roll_back_judge("big", "r")) == {"r": "skipped"}


@pytest.mark.parametrize(
    ("judge", "why"), [("rules", 'settles 0 of the answers, and "lexical" 2'), ("big", "unfinished")]
)
def test_a_grading_that_says_less_is_promoted_only_by_force(live, judge, why):
    live.model("big")
    live.judged("r", judge="lexical")
    live.client.shadow_judge(judge, "r", budget=1)
    with pytest.raises(assay.ConflictError, match=why):
        live.client.promote("r", judge)
    assert states(live.client.promote_judge(judge, "r")) == {"r": "left"}
    assert live.primary("r") == "lexical"
    assert why in live.client.promote("r", judge, force=True).note
    assert live.primary("r") == judge
    assert ("`assay rejudge`" in live.client.shadow_judge(judge, "r").runs[0].note) == (why == "unfinished")


def test_rolling_back_restores_each_runs_own_primary(live):
    live.model("big")
    before = {"a": "rules", "b": "lexical", "own": "rules", "born": "big"}
    for name, judge in before.items():
        live.judged(name, 1, judge=judge)
    live.client.rejudge("b", "rules", shadow=True)
    live.client.shadow_judge("big", all_runs=True)
    assert states(live.client.promote_judge("big", "a", dry_run=True)) == {"a": "ready"}
    assert live.primary("a") == "rules"
    live.client.promote_judge("big", all_runs=True)
    assert {live.primary(name) for name in before} == {"big"}
    for judge in ("lexical", "big"):
        live.client.rejudge("own", judge)
    live.config.write_text("[broken")
    for _ in range(2):
        live.client.roll_back_judge("big", all_runs=True)
        assert {name: live.primary(name) for name in before} == before | {"own": "big"}


def test_the_audit_pools_answers_and_names_the_ranks_that_change(live):
    live.model("old", lambda request: says("correct" if "Ridge" in str(request) else "incorrect"))
    live.model("new", lambda request: says("incorrect" if "Ridge" in str(request) else "correct"))
    replies = {"x": PROSE, "y": "It was somebody who was working at Argonne."}
    rows = [item | {"model": model, "reply": reply} for item in items("r", 2) for model, reply in replies.items()]
    live.client.judge(rows, name="flipped", judge="old")
    live.judged("same", 6, judge="lexical")
    live.client.shadow_judge("new", all_runs=True)
    live.judged("later")
    for _ in range(2):
        swap = live.client.audit_judge("new", all_runs=True)
        overall = swap.audit.overall
        assert states(swap) == {"later": "left", "same": "done", "flipped": "done"}
        assert (overall.compared, overall.agreement, overall.false_passes, overall.false_fails) == (10, 0.6, 2, 2)
        moved = {row.run: [(one.model, one.against_rank, one.rank) for one in row.rank_changes] for row in swap.runs}
        assert moved == {"later": [], "same": [], "flipped": [("y", 2, 1), ("x", 1, 2)]}
        live.client.promote_judge("new", all_runs=True)


def test_copies_of_a_run_do_not_narrow_the_pooled_interval(live):
    labelled = [item | {"model": "m", "reply": PROSE, "label": "correct"} for item in items("r", 8)]
    for row in labelled[:4]:
        row["label"] = "incorrect"
    for name in "abc":
        live.client.judge(labelled, name=name, judge="labels")
    live.client.shadow_judge("lexical", all_runs=True)
    one, three = (live.client.audit_judge("lexical", runs, labels=True).audit.overall for runs in ("a", list("abc")))
    assert (one.compared, three.compared) == (8, 24)
    assert three.agreement_interval == pytest.approx(list(one.agreement_interval), abs=0.03)
    assert set(states(live.client.promote_judge("lexical", all_runs=True, force=True)).values()) == {"skipped"}


def test_runs_are_chosen_by_time_and_only_an_operator_reaches_other_teams(live):
    for name in ("theirs", "old", "new"):
        live.judged(name, 1)
    since = live.client.status("new").created.ToDatetime(UTC)
    assert list(states(live.client.roll_back_judge("j", since=since))) == ["new"]
    assert not live.client.roll_back_judge("j", since=date(2999, 1, 1)).runs
    with live.database.writing() as connection:
        connection.execute(sql("UPDATE runs SET team = 'red' WHERE name = 'theirs'"))
    assert list(states(live.client.shadow_judge("lexical", all_runs=True))) == ["new", "old"]
    assert states(live.client.shadow_judge("lexical", "red/theirs", all_teams=True)) == {"red/theirs": "done"}
    api = GradingApi(live.database, live.config)
    with pytest.raises(DeniedError, match="operator"):
        api.promote_judge(
            pb.PromoteJudgeRequest(judge="lexical", runs={"all": True, "all_teams": True}), Caller(operator=False)
        )


def test_the_commands_swap_a_judge_without_a_server(tmp_path, monkeypatch):
    def command(line, status=0):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    monkeypatch.chdir(tmp_path)
    with assay.Client() as client:
        client.judge([item | {"model": "m", "reply": PROSE} for item in items("r", 2)], name="r")
    assert "1 left" in command("swap promote --judge lexical --all", status=1)
    assert "1 ready" in command("swap shadow --judge lexical --since 2020-01-01 --dry-run")
    assert "1 done" in command("swap shadow --judge lexical --all")
    assert "By run" in command("swap audit --judge lexical r")
    assert "1 done" in command("swap promote --judge lexical --all")
    assert json.loads(command("swap rollback --judge lexical --all --json"))["runs"][0]["grading"] == "rules"
    command("promote r lexical")
    assert json.loads(command("report r --json"))["grading"] == "lexical"
