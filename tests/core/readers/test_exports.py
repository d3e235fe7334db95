"""Assay's own exports, read as replies files."""

import pytest

import assay

ITEMS = [
    {"id": "c", "question": "Which is a metal?", "options": {"A": "Neon", "B": "Iron"}, "reference": "B"},
    {"id": "s", "type": "short_answer", "question": "What is element 58?", "reference": ["cerium", "Ce"]},
    {"id": "b", "type": "fill_blank", "question": "NdFeB holds ____ and ____.", "blanks": [["iron", "Fe"], "boron"]},
]
REPLIES = {"good": ["B", "Ce", "Fe; boron"], "mixed": ["A", "cerium", "iron; boron"]}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_an_export_gives_the_same_items_and_verdicts(tmp_path, suffix):
    def read(run):
        return [(one.model, one.item_id, one.reference, one.outcome) for one in client.answers(run)]

    rows = [
        item | {"model": model, "reply": f"Answer: {said}"}
        for model, answers in REPLIES.items()
        for item, said in zip(ITEMS, answers, strict=True)
    ]
    with assay.Client("", home=tmp_path) as client:
        client.judge(rows, name="first")
        client.export("first", tmp_path / f"answers.{suffix}")
        client.judge(tmp_path / f"answers.{suffix}", name="again")
        assert read("again") == read("first")
        assert [outcome for *_, outcome in read("again")].count("correct") == 5
