"""Repeats, from a file of replies to the report and back."""

import json

import pytest

from assay import Client


def test_equal_wrong_answers_outvote_the_right_one(tmp_path):
    said = {"2": ["2", "2", "0.5", "The answer is 1/2.", r"\boxed{\frac{1}{2}}"], "7": ["7", "7", "1,000", "1000", ""]}
    rows = [
        {"id": key, "question": f"Sum {key}?", "reference": key, "model": "m", "repeat": n, "reply": reply}
        for key, replies in said.items()
        for n, reply in enumerate(replies)
    ]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with Client(home=tmp_path / "home") as client:
        client.judge(tmp_path / "r.jsonl", name="r")
        own = client.report("r").models[0].repeats
    assert (own.majority, own.pass_at["2"], own.pass_all["2"]) == pytest.approx((0.25, 0.7, 0.1))


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_export_of_episodes_reads_back(tmp_path, suffix):
    task = {"environment": "shop", "id": "a", "question": "Buy it.", "system": "Be brief.", "sku": 3, "model": "m"}
    said = [{"role": "assistant", "content": "Which?"}, {"role": "user", "content": "The red."}]
    ends = [{"reward": 1}, {"reward": 0.5}, {"finish_reason": "length"}]
    rows = [task | {"repeat": n, "reply": "Done.", "conversation": said} | end for n, end in enumerate(ends)]
    (tmp_path / "e.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with Client(home=tmp_path / "home") as client:
        client.judge(tmp_path / "e.jsonl", name="first")
        client.export("first", tmp_path / f"out.{suffix}")
        client.judge(tmp_path / f"out.{suffix}", name="again")
        for run in ("first", "again"):
            client.export(run, tmp_path / f"{run}.jsonl")
    names = "item_id", "repeat", "theme", "tags", "data", "messages", "reply", "outcome", "score"
    first, again = (
        [[json.loads(line)[name] for name in names] for line in (tmp_path / f"{run}.jsonl").read_text().splitlines()]
        for run in ("first", "again")
    )
    assert [row[-2] for row in again] == ["correct", "incorrect", "truncated"]
    assert again == first
