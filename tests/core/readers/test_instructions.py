import json

import pytest

from assay.errors import InputError
from assay.prompts import prompt_for
from assay.readers import read_items, read_replies
from assay.readers.hints import Hints

IDS = ["punctuation:no_comma", "detectable_format:number_bullet_lists"]
ROW = {"key": 7, "prompt": "List {two} things.", "instruction_id_list": IDS, "kwargs": [{}, {"num_bullets": 2}]}


def test_every_spelling_gives_one_item_whose_prompt_has_nothing_added():
    padded = [{"num_bullets": None, "keywords": None}, {"num_bullets": 2.0, "keywords": None}]
    spellings = [
        (IDS, padded),
        (json.dumps(IDS), json.dumps(padded)),
        (str(IDS), str(padded)),
        ("\n".join(IDS), padded),
    ]
    (item,) = read_items([ROW], to_ask=True)
    assert (item.id, item.type, prompt_for(item)) == ("7", "instructions", ROW["prompt"])
    for ids, kwargs in spellings:
        assert list(read_items([ROW | {"instruction_id_list": ids, "kwargs": kwargs}])) == [item]


@pytest.mark.parametrize(
    ("name", "kwargs", "cause"),
    [
        ("no_comma", {}, '"no_comma" is unknown'),
        (IDS[0], [{}, {}], "has 1 entries"),
        (IDS[0], "[{", "not a JSON list"),
        (IDS[0], {"num_words": 3}, 'takes no "num_words"'),
        (IDS[1], {"num_bullets": None}, 'lacks its "num_bullets"'),
        (IDS[1], {"num_bullets": 2.5}, "whole number"),
        ("length_constraints:number_words", {"relation": "about", "num_words": 3}, '"at least" or'),
        ("language:response_language", {"language": "Klingon"}, "one of af, "),
        ("detectable_format:regex", {"pattern": "("}, "regular expression"),
        ("detectable_format:json_schema", {"schema": {"type": "text"}}, "valid JSON Schema"),
        ("detectable_format:json_schema", {"schema": {"name": "Ann"}}, "keyword such as"),
        ("detectable_format:json_schema", {"schema": {"items": {"$ref": "other.json"}}}, "other.json is not in it"),
    ],
)
def test_an_instruction_that_cannot_be_checked_is_refused(name, kwargs, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        list(read_items([ROW | {"instruction_id_list": [name], "kwargs": kwargs}]))


def test_an_answer_that_would_go_unchecked_is_refused():
    with pytest.raises(InputError, match="both instructions and an answer"):
        list(read_items([ROW | {"answer": "Paris"}]))


def test_a_log_of_lm_evaluation_harness_is_graded_by_its_instructions(tmp_path):
    config = {"output_type": "generate_until", "doc_to_text": "prompt", "doc_to_target": 0}
    results = {"model_name": "m", "configs": {"ifeval": config}, "results": {}}
    sample = {"doc_id": 0, "doc": ROW, "target": "0", "arguments": {"gen_args_0": {"arg_0": ROW["prompt"]}}}
    sample |= {"resps": [["* a"]], "metrics": ["prompt_level_strict_acc"], "prompt_level_strict_acc": False}
    (tmp_path / "results_2025-01-01T00-00-00.1.json").write_text(json.dumps(results))
    (path := tmp_path / "samples_ifeval_2025-01-01T00-00-00.1.jsonl").write_text(
        json.dumps(sample | {"filtered_resps": ["* a"], "doc_hash": "", "prompt_hash": ""})
    )
    ((item, given),) = read_replies([path])
    assert (item.type, item.question, given.reply.label) == ("instructions", ROW["prompt"], "incorrect")


def test_replies_find_their_items_in_another_file_by_id_or_by_question(tmp_path):
    files = {
        "a": [{"key": 7, "reply": "x"}, {"key": 8, "reply": "y"}],
        "items": [ROW],
        "b": [{"prompt": ROW["prompt"], "response": "z"}],
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    notices = []
    read = list(read_replies([tmp_path / f"{name}.jsonl" for name in files], Hints(on_notice=notices.append)))
    assert [(one.model, one.item_key, one.reply.text) for _, one in read] == [("a", "7", "x"), ("b", "7", "z")]
    assert (read[0][0].theme, read[0][0].type) == ("items", "instructions")
    assert 'no item has the key "8"' in notices[0]
