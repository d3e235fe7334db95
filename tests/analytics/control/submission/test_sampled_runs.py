import math

import numpy as np
import pytest

from assay.archives import read_archive, write_archive
from assay.client.flags import points, positive_points, share
from assay.errors import ConflictError, InputError
from assay.sampling.settings import check_sampling, completed
from assay.store import runs, samples
from assay.store.database import Database
from assay.v1.domain_pb2 import Progress, Sampling
from assay_analytics.control.submission import history
from assay_analytics.store import deletion
from assay_cli.terminal import show_progress
from tests.support.backbone import quicken
from tests.support.cli import User, asked_about, is_right, question, questions

ROWS, MODELS = questions(60), ["knows-7", "knows-3"]


def replies(model, numbers):
    return [
        {**question(n), "model": model, "reply": f"Answer: {'ABCD'[(n + (not is_right(model, n))) % 4]}"}
        for n in numbers
    ]


class Lab:
    def __init__(self, user):
        self.notices, self.folder = [], user.folder
        self.endpoint = user.serve(*MODELS, "knows-5", input_price=1, output_price=2)
        self.client = user.client(on_notice=self.notices.append)

    def run(self, models=MODELS, rows=ROWS, name="exam", **settings):
        self.notices.clear()
        return self.client.run(rows, models, name=name, **settings)

    def asked(self):
        return [(call["model"], asked_about(call)) for call in self.endpoint.calls]

    def read(self, reader):
        database = Database(f"sqlite:///{self.folder / 'home' / 'assay.db'}")
        try:
            with database.reading() as connection:
                return reader(connection)
        finally:
            database.close()

    def plan(self, name="exam"):
        team = self.client.status(name).team
        return self.read(lambda connection: samples.load(connection, runs.find(connection, team, name)))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    quicken(monkeypatch)
    with User(tmp_path) as user:
        yield Lab(user)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"share": math.nan}, "--adaptive cannot be nan"),
        ({"share": 5}, "--adaptive cannot be 5"),
        ({"precision": 1}, "one point is 0.01"),
        ({"precision": math.nan}, "--precision cannot"),
        ({"decision": "best", "margin": -0.01}, "--margin cannot"),
        ({"decision": "better"}, "best or worse"),
        ({"share": 0.1, "strategy": "neyman"}, "default or rele"),
        ({"seed": 3}, "for a sampled run"),
        ({"share": 0.1, "margin": 0}, "--margin is for"),
        ({"decision": "best", "baseline": "a"}, "--baseline is for"),
        ({"decision": "best", "precision": 0.01}, "when to stop"),
        ({"decision": "worse", "strategy": "rele"}, "the same items"),
    ],
)
def test_settings_that_make_no_goal_are_refused(settings, said):
    with pytest.raises(InputError, match=said):
        check_sampling(Sampling(**settings))


def test_a_decision_gets_its_defaults_or_is_refused():
    worse = Sampling(decision="worse")
    filled = completed(worse, ["a", "b"], ["b"])
    assert (filled.baseline, filled.margin, filled.share) == ("b", 0.01, 1)
    assert completed(Sampling(decision="worse", margin=0), ["a", "b"], ["b"]).margin == 0
    assert completed(Sampling(decision="best"), ["a", "b"], []).margin == 0
    for whole in ([], ["a", "b"]):
        with pytest.raises(InputError, match="--baseline one of: a, b, c"):
            completed(worse, ["a", "b", "c"], whole)
    with pytest.raises(InputError, match="only one"):
        completed(Sampling(decision="best"), ["a"], [])


def test_flags_take_percent_and_points():
    assert (share("5%"), share("0.05"), points("0"), positive_points("±1")) == (0.05, 0.05, 0, 0.01)
    for parse, text in ((share, "5"), (share, "0"), (share, "nan"), (points, "-1"), (positive_points, "0")):
        with pytest.raises(ValueError, match="give"):
            parse(text)


def test_a_sample_only_grows_up_to_a_full_run(lab):
    for settings, said in (({"adaptive": 0}, "cannot be 0"), ({"adaptive": 0.01}, "Give at least")):
        with pytest.raises(InputError, match=said):
            lab.run(**settings)
    estimate = lab.run(adaptive=0.2, dry_run=True).estimate
    assert ([row.calls for row in estimate.models], estimate.saving.calls) == ([12, 12], 96)
    assert estimate.saving.cost == pytest.approx(4 * estimate.cost)
    for settings, calls, unsure in (({}, 24, False), ({"precision": 0.01}, 25, True)):
        estimate = lab.run(adaptive=0.21, dry_run=True, **settings).estimate
        assert sum(row.calls for row in estimate.models) == calls
        assert any("splits it by their answers" in line for line in estimate.assumptions) == unsure
    lab.run(adaptive=0.2)
    assert len(lab.asked()) == 24

    lab.run(adaptive=0.1)
    assert "nothing new is asked" in lab.notices[0]
    for settings, said in (
        ({"seed": 1}, "Give --seed 0"),
        ({"strategy": "rele"}, "Give --strategy default"),
        ({"rows": questions(61)}, "Make it a full run"),
        ({"models": [*MODELS, "knows-5"], "adaptive": 0.1}, "too little for a new one"),
    ):
        with pytest.raises(ConflictError, match=said):
            lab.run(**{"adaptive": 0.3} | settings)
    with pytest.raises(ConflictError, match="lack 1 of 60"):
        lab.client.judge(replies("knows-9", range(59)), name="exam")
    assert lab.client.rejudge("exam", "lexical", shadow=True).progress.scored == len(lab.asked()) == 24
    assert lab.client.rejudge("exam", "knows-5", skip_rules=True, dry_run=True).estimate.judges[0].calls == 24

    most = lab.run(decide="best", dry_run=True).estimate
    assert most.saving.stops_early
    assert sum(row.calls for row in most.models) == 96
    lab.run([*MODELS, "knows-5"], adaptive=0.3)
    assert len(lab.asked()) == 54
    lab.run("knows-7")
    assert 'stays a sample for "knows-3", "knows-5"' in lab.notices[0]
    assert lab.plan().counts.sum(axis=1).tolist() == [60, 18, 18]
    lab.run([*MODELS, "knows-5"], questions(61))
    assert any("up to 87 more calls" in notice for notice in lab.notices)
    assert lab.plan() is None
    assert len(lab.asked()) == len(set(lab.asked())) == 183


def test_a_decision_stays_on_record_when_a_smaller_share_asks_nothing(lab):
    lab.run(decide="best", adaptive=0.5)
    lab.run(adaptive=0.1)
    assert lab.plan().goal.decision == "best"


def test_a_partly_answered_model_cannot_begin_a_sample_and_a_whole_one_is_the_baseline(lab):
    lab.client.judge(replies("knows-9", range(40)), name="exam")
    with pytest.raises(ConflictError, match='"knows-9" would lack 20 of 60'):
        lab.run("knows-3", decide="worse")
    lab.client.judge(replies("knows-9", range(60)), name="exam")
    lab.run(["knows-3"], decide="worse", adaptive=0.2)
    plan = lab.plan()
    assert (plan.goal.baseline, plan.counts.sum(axis=1).tolist(), plan.design.history.size) == (0, [60, 12], 0)


def test_history_is_of_unsampled_models_and_is_frozen(lab, monkeypatch):
    lab.run("knows-7", name="sampled", adaptive=0.8)
    lab.client.judge(replies("knows-4", range(59, -1, -1)) + replies("knows-8", range(29)), name="earlier")
    lab.run("knows-3", adaptive=0.1, fresh=True)
    assert lab.notices[0] == 'The estimates draw on the earlier results of 1 model on these items, from "earlier".'
    design = lab.plan().design
    assert abs(np.corrcoef(design.history[:, 0], design.item % 10 < 4)[0, 1]) == pytest.approx(1)

    lab.client.judge(replies("knows-2", range(60)), name="later")
    lab.run("knows-3", adaptive=0.2)
    assert np.array_equal(lab.plan().design.history, design.history)
    monkeypatch.setattr(history, "MAX_MODELS", 1)
    lab.run(name="bounded", adaptive=0.1, dry_run=True)
    assert lab.notices[0].endswith('1 model on these items, from "later".')


def test_an_archive_keeps_the_sample_and_deletion_removes_it(lab, tmp_path):
    client, path = lab.client, tmp_path / "out"
    client.judge(replies("knows-4", range(60)), name="earlier")
    client.judge(replies("knows-9", range(60)), name="exam")
    lab.run(adaptive=0.5, seed=2)
    report, plan = client.report("exam"), lab.plan()
    client.archive("exam", path)
    client.delete(["exam", "earlier"])
    assert not lab.read(
        lambda connection: any(
            connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()
            for table in deletion.tables_of_runs(connection)
            if table in ("samples", "rounds")
        )
    )

    for field, damage in (
        ("positions", lambda records: setattr(records[0], "item", records[1].item)),
        ("positions", lambda records: setattr(records[0], "stratum", 2**32 - 1)),
        ("positions", lambda records: records[0].history.__setitem__(0, math.nan)),
        ("positions", lambda records: records.pop()),
        ("rounds", lambda records: records[-1].counts.__setitem__(3, 21)),
        ("rounds", lambda records: records[0].counts.pop()),
        ("rounds", lambda records: setattr(records[0], "stop", "tired")),
        ("run", lambda run: run.asking.ClearField("sampling")),
        ("run", lambda run: run.ClearField("whole_models")),
    ):
        parts = list(read_archive(path))
        damage(next(value for part in parts for name, value in part.ListFields() if name.name == field))
        with (tmp_path / "bad").open("wb") as file:
            write_archive(file, parts)
        with pytest.raises(InputError, match="did not write it"):
            client.restore(tmp_path / "bad")

    client.restore(path)
    assert np.array_equal(lab.plan().design.history, plan.design.history)
    assert client.report("exam") == report
    lab.run(adaptive=0.6, seed=2)
    assert len(lab.asked()) == len(set(lab.asked())) == 72


def test_free_text_without_a_judge_is_warned_of(lab):
    prose = [{"id": f"p{n}", "type": "short_answer", "question": f"Why {n}?", "reference": "Heat"} for n in range(20)]
    for judge, warnings in (("rules", 1), ("lexical", 0)):
        lab.run(rows=ROWS + prose, adaptive=0.2, judge=judge, dry_run=True)
        assert sum("may leave 25% of the items undecided" in notice for notice in lab.notices) == warnings


def test_a_log_gets_a_line_for_each_round(capsys):
    show_progress(Progress(state="running", round=n, total=10 * n, scored=10 * n - 10) for n in (1, 1, 2))
    assert [line[:22] for line in capsys.readouterr().err.splitlines()] == [
        "round 1, so far 0/10 s",
        "round 2, so far 10/20 ",
    ]
