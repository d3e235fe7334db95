"""A real sampled run of scripted models, with replies outside its sample."""

import csv
from dataclasses import replace

import pytest

from assay.store import samples
from tests.support.cli import embedded_user, questions

__all__ = ["embedded_user"]

ITEMS = questions(120)
MODELS = ["knows-5", "knows-8"]


def leave_out_the_last(count, monkeypatch):
    """No submission leaves a reply outside the sample, so the stored sample is cut short."""
    load = samples.load

    def shorter(*arguments, **options):
        plan = load(*arguments, **options)
        return replace(plan, counts=plan.design.counts_of(plan.counts.sum(axis=1) - count))

    monkeypatch.setattr(samples, "load", shorter)


def test_exports_and_audits_have_the_reports_weights_and_lose_no_reply(embedded_user, tmp_path, monkeypatch):
    embedded_user.configure(MODELS[1], base_url=embedded_user.serve(MODELS[0]).url)
    notices = []
    client = embedded_user.client(on_notice=notices.append)
    client.run(ITEMS, MODELS, name="exam", judge="rules", adaptive=0.5)
    leave_out_the_last(5, monkeypatch)
    report = {model.model: model for model in client.report("exam").models}
    client.export("exam", tmp_path / "all.csv")
    assert any("is sampled" in notice for notice in notices)
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for model in client.portfolio("exam").models:
        own = [(float(r["weight"]), r["outcome"]) for r in rows if r["model"] == model.model]
        assert sum(weight for weight, _ in own) == pytest.approx(len(ITEMS))
        right = sum(weight for weight, outcome in own if outcome == "correct")
        assert right / len(ITEMS) == pytest.approx(report[model.model].accuracy)
        assert model.usage.replies == report[model.model].usage.replies == len(own)

    outside = [r for r in rows if float(r["weight"]) == 0]
    assert len(outside) == 10
    assert client.sample("exam", 1000).size == len(rows) - len(outside)
    client.label("exam", [{"model": r["model"], "item_id": r["item_id"], "label": "incorrect"} for r in outside])
    assert client.audit("exam").audited == len(outside)
    first = next(r for r in outside if r["outcome"] == "correct")
    client.override("exam", first["model"], first["item_id"], outcome="incorrect", reason="A guess.", author="reviewer")
    assert [answer.weight for answer in client.answers("exam", decided_by="person")] == [0]
    for model in client.report("exam").models:
        assert model.accuracy == report[model.model].accuracy
        assert not model.corrected.labels

    client.label("exam", [{"sample_id": one.sample_id, "label": "correct"} for one in client.sampled_answers("exam")])
    audit = client.audit("exam")
    assert audit.notes[0].startswith("The run is sampled")
    for change in audit.ranks:
        assert change.score.accuracy == pytest.approx(report[change.model].accuracy)
    assert [model.corrected.accuracy for model in client.report("exam").models] == pytest.approx([1, 1])
    health = client.item_health("exam", by="difficulty")
    assert all(bool(item.difficulty_range) == (item.total == 2) for item in health.items)
