"""Points, from a file to the report, the totals and an export."""

from contextlib import closing

import pytest

from assay.store import runs
from assay.store.database import Database
from assay.store.events import after
from tests.support.backbone import quicken
from tests.support.cli import User, examinee, questions


def test_points_weigh_every_result_and_change_for_free(tmp_path, monkeypatch):
    def rows(heavy):
        return [row | {"Marks": heavy if number == 9 else ""} for number, row in enumerate(questions(10))]

    quicken(monkeypatch)
    with User(tmp_path) as user:
        endpoint = user.serve("knows-8", script=examinee)
        client = user.client()
        client.run(rows("11 marks"), ["knows-8"], name="exam")
        [model] = client.report("exam").models
        assert (model.score, model.accuracy) == (0.4, 0.8)
        client.run(rows("7分"), ["knows-8"], name="exam")
        assert (client.report("exam").models[0].score, len(endpoint.calls)) == (0.5, 10)
        assert [answer.revision for answer in client.answers("exam")] == [1] * 9 + [2]

        database = Database(f"sqlite:///{user.folder / 'home' / 'assay.db'}")
        with closing(database), database.reading() as connection:
            events = after(connection, runs.find(connection, "default", "exam").id, 0).events
        resent = events[-3].answer_scored
        assert (resent.points, resent.revision) == (7, 2)
        totals = events[-2].model_totalled.totals
        assert (sum(one.earned for one in totals), sum(one.settled_points for one in totals)) == (8, 16)

        for suffix in ("jsonl", "csv"):
            client.export("exam", path := tmp_path / f"answers.{suffix}")
            client.judge(path, name=suffix)
            assert client.report(suffix).models[0].score == pytest.approx(0.5)
