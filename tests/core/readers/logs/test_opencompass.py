"""The files here are written to the layout in OpenCompass's source."""

import json

import pytest

from assay.errors import InputError
from assay.readers import read_replies

EXAMPLE = "以下是单项选择题。\n水的化学式是\nA. H2O\nB. CO2\n答案: A\n"


def write(root, name, content, kind="predictions"):
    path = root / kind / "qwen" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    content = dict(enumerate(content)) if isinstance(content, list) else content
    path.write_text(json.dumps(content, indent=4, ensure_ascii=False))
    return path


def sums(*numbers):
    return [
        {"origin_prompt": f"{n} + {n}?\nAnswer:", "prediction": str(2 * n), "gold": f"Double it.\n#### {2 * n}"}
        for n in numbers
    ]


def read(*sources):
    pairs = list(read_replies(sources))
    return {item.id: item for item, _ in pairs if item}, [given for _, given in pairs]


def test_shards_join_in_numeric_order_whichever_are_named(tmp_path):
    shards = [write(tmp_path, f"gsm8k_{n}", sums(n + 1)) for n in range(12)]
    for sources in ([tmp_path], shards[::-1]):
        items, replies = read(*sources)
        assert [(key, item.question, *item.references) for key, item in items.items()] == [
            (f"gsm8k/{n}", f"{n + 1} + {n + 1}?", str(2 * n + 2)) for n in range(12)
        ]
        assert {given.model for given in replies} == {"qwen"}
    shards[3].unlink()
    with pytest.raises(InputError, match=r"gsm8k_3\.json is missing"):
        read(tmp_path)


def test_a_name_that_ends_in_a_year_is_no_shard(tmp_path):
    write(tmp_path, "aime_2024", sums(1))
    write(tmp_path, "aime_2025", sums(2))
    assert list(read(tmp_path)[0]) == ["aime_2024/0", "aime_2025/0"]


@pytest.mark.parametrize("chat", [False, True])
def test_examples_are_no_part_of_the_question(tmp_path, chat):
    def prompt(question):
        own = f"{question}\nA. 铁\nB. 氧\n答案: "
        turns = [("HUMAN", EXAMPLE), ("BOT", "A"), ("HUMAN", own)]
        return [{"role": role, "prompt": text} for role, text in turns] if chat else EXAMPLE + own

    keys = {"哪个是金属": "A", "哪个是气体": "B"}
    write(tmp_path, "ceval", [{"origin_prompt": prompt(q), "prediction": "A", "gold": key} for q, key in keys.items()])
    items = read(tmp_path)[0].values()
    assert {item.question: item.references[0] for item in items} == keys
    assert all([option.text for option in item.options] == ["铁", "氧"] for item in items)


def test_runs_of_one_data_set_are_repeats_with_their_own_verdicts(tmp_path):
    write(tmp_path, "gsm8k", sums(1, 2, 1, 2))
    details = [{"example_abbr": f"gsm8k_{n}", "correct": one} for n, one in enumerate([[True, False], [True, True]])]
    write(tmp_path, "gsm8k", {"accuracy (2 runs average)": 75.0, "details": details}, "results")
    assert [(given.item_key, given.repeat, given.reply.label) for given in read(tmp_path)[1]] == [
        ("gsm8k/0", 0, "correct"),
        ("gsm8k/1", 0, "correct"),
        ("gsm8k/0", 1, "incorrect"),
        ("gsm8k/1", 1, "correct"),
    ]
    write(tmp_path, "gsm8k", sums(1, 2, 3))
    with pytest.raises(InputError, match="of 4 predictions, and there are 3"):
        read(tmp_path)


def test_a_gold_of_zero_comes_from_the_results_and_an_empty_prediction_is_a_failure(tmp_path):
    write(tmp_path, "sums", [{"origin_prompt": "1 - 1?", "prediction": ""}])
    write(tmp_path, "sums", {"accuracy": 0, "details": {"type": "GEN", "0": {"references": "0"}}}, "results")
    items, [given] = read(tmp_path)
    assert (items["sums/0"].references, given.reply.failed) == (["0"], True)


@pytest.mark.parametrize(
    ("name", "record", "cause"),
    [
        ("mmlu", {"in-context examples": "", "label: A": {"PPL": 2.0}, "prediction": "A", "gold": "A"}, "PPL mode"),
        ("openai_humaneval", {"origin_prompt": "def f():", "prediction": "pass", "gold": "HumanEval/0"}, "coding"),
        ("quiz", {"origin_prompt": "Which?\nA. x\nB. y", "prediction": "B", "gold": 1}, "from 0 or from 1"),
        ("quiz", {"origin_prompt": "Which?", "prediction": "B", "gold": {"id": 1}}, "not an answer"),
        ("quiz", {"origin_prompt": "Which?", "prediction": "B"}, "no target"),
    ],
)
def test_what_cannot_be_judged_is_refused(tmp_path, name, record, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path, name, [record]))
