"""Episodes' tasks, and episodes that were played elsewhere."""

import json

import pytest

from assay.errors import InputError
from assay.readers import read_items, read_replies
from assay.readers.hints import Hints
from assay.readers.writing import item_as_row

ROW = {"environment": "shop", "question": "Buy it.", "theme": "t", "id": "a"}
TASK = {"answer": 3, "context": "A long day.", "gift": True, "order": "0012", "sku": "1E5", "stock": {"A": [1.5]}}
CALL = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
SAID = [
    {"role": "system", "content": "The policy."},
    {"role": "user", "content": "Hello."},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "name": "look", "content": ""},
    {"role": "assistant", "content": "Booked."},
    {"role": "user", "content": "###STOP###"},
]


def test_every_other_column_is_the_task_however_the_file_is_saved(tmp_path):
    path = tmp_path / "tasks.csv"
    path.write_text(f'{",".join(ROW | TASK)}\nshop,Buy it.,t,a,3,A long day.,TRUE,0012,1E5,"{{""A"": [1.5]}}"\n')
    [given] = read_items([ROW | TASK])
    assert (given.type, given.question, json.loads(given.data["task"])) == ("episode", "Buy it.", TASK)
    (tmp_path / "tasks.json").write_text(json.dumps([TASK | ROW], indent=1))
    for source in (path, tmp_path / "tasks.json", item_as_row(given), ROW | {"task": TASK}):
        [item] = read_items([source])
        assert (item.question, item.data, item.tags, item.references) == (given.question, given.data, {}, [])


def test_tau_bench_results_are_episodes_and_a_crash_is_no_wrong_answer(tmp_path):
    info = {"task": {"instruction": "You want a seat.", "user_id": "mia", "actions": [], "outputs": []}}
    rows = [{"task_id": 7, "reward": reward, "info": info, "traj": SAID, "trial": reward} for reward in (0, 1)]
    crash = {"task_id": 7, "reward": 0.0, "info": {"error": "Rate limit", "traceback": "…"}, "traj": [], "trial": 2}
    (path := tmp_path / "gpt.json").write_text(json.dumps([crash, *rows, crash | {"task_id": 8}]))
    notices = []
    read = list(read_replies([path], Hints(on_notice=notices.append)))
    [item] = [item for item, _ in read if item]
    assert (item.id, item.type, item.question, item.system) == ("7", "episode", "You want a seat.", "The policy.")
    got = [(one.model, one.repeat, one.reply.episode_score, one.reply.error) for _, one in read]
    assert got == [("gpt", 0, 0, ""), ("gpt", 1, 1, ""), ("gpt", 2, 0, "Rate limit")]
    assert [message.role for message in read[0][1].reply.conversation] == [one["role"] for one in SAID[1:]]
    assert "task 8" in notices[0]


@pytest.mark.parametrize(("reward", "cause"), [(None, "no score"), (2, "from 0 to 1"), ("good", "from 0 to 1")])
def test_a_played_episode_needs_its_score(reward, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        list(read_replies([ROW | {"model": "m", "reply": "Done.", "reward": reward}]))
