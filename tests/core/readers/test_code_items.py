import csv
import json

import pytest

from assay.errors import InputError
from assay.kinds.code import suite
from assay.prompts import prompt_for
from assay.readers.items import read_items
from assay.readers.replies import read_replies
from assay.readers.writing import item_as_row

HUMANEVAL = {
    "task_id": "Own/0",
    "prompt": '\n\ndef one():\n    """A) Return 1.\n    B) Or ____.\n    """\n',
    "entry_point": "one",
    "canonical_solution": "    return 1\n",
    "test": "def check(candidate):\n    assert candidate() == 1\n    for n in 2, 3:\n        assert candidate() < n\n",
}
TESTS = ["assert set(both([1], [1])) == {1}", "assert math.isclose(len(both([], [2])), 0)"]
MBPP = {"task_id": 2, "code": "def both(a, b):\r\n  return {*a} & {*b}", "test_list": TESTS}
FULL = MBPP | {"text": "Find the shared ones.", "test_setup_code": "import math", "challenge_test_list": []}
SANITIZED = MBPP | {"prompt": "Find the shared ones.", "test_imports": ["import math"], "source_file": "a.ipynb"}


def read(row):
    (item,) = read_items([row])
    return item


def test_humaneval_keeps_its_whitespace_and_hides_its_tests():
    item = read(HUMANEVAL)
    assert (item.type, item.id, item.question) == ("code", "Own/0", HUMANEVAL["prompt"])
    assert item.solution == "    return 1\n"
    assert len(suite(item).tests) == 2
    assert HUMANEVAL["prompt"] in prompt_for(item)
    assert "assert" not in prompt_for(item)


@pytest.mark.parametrize("row", [FULL, SANITIZED])
def test_mbpp_shows_one_test_so_that_the_model_learns_the_name(row, tmp_path):
    item = read(row)
    assert (item.type, item.id, suite(item).tests, suite(item).names) == ("code", "2", TESTS, ["both"])
    assert [test in prompt_for(item) for test in TESTS] == [True, False]
    with (path := tmp_path / "mbpp.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    for again in (read(item_as_row(item)), *read_items([path])):
        assert (again.type, again.data) == ("code", item.data)


def test_samples_of_one_task_are_repeats_and_keep_their_indents(tmp_path):
    texts = ["    return 1\n", "\treturn 2"]
    (tmp_path / "tasks.jsonl").write_text(json.dumps(HUMANEVAL))
    (tmp_path / "own.jsonl").write_text("\n".join(json.dumps({"task_id": "Own/0", "completion": t}) for t in texts))
    given = [one for _, one in read_replies([tmp_path / "tasks.jsonl", tmp_path / "own.jsonl"])]
    assert [(one.repeat, one.reply.text) for one in given] == list(enumerate(texts))


def test_a_function_may_have_the_name_of_a_built_in():
    assert suite(read({"text": "Add.", "test_list": ["assert sum(1, 2) == 3"]})).names == ["sum"]


def test_an_ordinary_column_named_test_stays_a_tag():
    item = read({"question": "2 + 2?", "answer": "4", "test": "midterm"})
    assert (item.type, item.tags["test"]) == ("short_answer", "midterm")


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("assert one( == 1", "not Python"),
        ("one() == 1", "no `assert`"),
        ("def check(candidate):\n    assert True", "no `assert`"),
        ("def unused():\n    assert one()", "no `assert`"),
        ("assert other() == 1", "do not call"),
    ],
)
def test_tests_that_could_not_judge_a_reply_are_refused(test, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        read(HUMANEVAL | {"test": test})
