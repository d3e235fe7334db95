import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from assay.errors import InputError
from assay.readers import Hints, folders, item_as_row, parquet, read_items, read_replies

WRITTEN = Path(__file__).parent / "logs/written"
LETTERED = {"question": "q", "choices": ["x", "y"], "answer": "A"}


def rows(*sources, **hints):
    return [item_as_row(item) for item in read_items(sources, Hints(**hints))]


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (["A", "AB", "O"], "AB"),
        (["Ba", "Ca", "Cd"], "Ca"),
        (["Ba", "Cd", "Na", "K"], "cd"),
        (["3", "1,2", "2"], "1, 2"),
    ],
)
def test_a_key_that_spells_one_option_is_not_taken_for_several(options, answer):
    given = [{"question": "q", "choices": options, "answer": answer}, LETTERED]
    with pytest.raises(InputError, match="--key-form text"):
        rows(*given)
    assert rows(*given, key_form="text")[0]["reference"] == "B"


@pytest.mark.parametrize(
    "question",
    [
        "Compare (A) iron and (B) copper. Which conducts better?",
        "Given points A: (1,2) and B: (3,4), name the nearer.",
        "比较(A)铁、(B)铜，哪个导电更好？",
    ],
)
def test_a_sentence_is_not_cut_into_options(question):
    with pytest.raises(InputError, match="no one way"):
        rows({"question": question, "answer": "B"})
    assert rows({"question": question, "answer": "B"}, type="short_answer")[0]["question"] == question


@pytest.mark.parametrize("ending", ["\nAnswer: B", " 【答案】B", "\n答案：B"])
def test_an_answer_left_in_the_question_is_not_sent(ending):
    with pytest.raises(InputError, match="ends in its answer"):
        rows({"question": "Which? A. La B. Lu" + ending, "answer": "B"})


def test_small_letters_are_options_only_when_the_answer_is_one():
    choice, parts = rows(*({"question": "Pick\na) La\nb) Lu", "answer": answer} for answer in ("b", "57, 71")))
    assert (choice["question"], choice["options"], choice["reference"]) == ("Pick", {"A": "La", "B": "Lu"}, "B")
    assert parts["type"] == "short_answer"


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ({"answers": ["La", "Lu"], "correct": 1}, {"answers": "options", "correct": "reference"}),
        ({"answers": ["La", "Lu"], "label": 1}, {"answers": "options", "label": "reference"}),
        ({"opts": ["La", "Lu"], "answer": "B"}, {"opts": "options"}),
        ({"answer1": "La", "answer2": "Lu", "answer": "B"}, {"answer1": "A", "answer2": "B"}),
    ],
)
def test_options_under_another_name_are_not_lost(row, columns):
    with pytest.raises(InputError, match=f"={next(iter(columns.values()))}"):
        rows({"question": "q"} | row)
    [item] = rows({"question": "q"} | row, columns=columns, key_form="from-0")
    assert (item["options"], item["reference"]) == ({"A": "La", "B": "Lu"}, "B")


def test_an_input_keeps_its_instruction():
    assert rows({"instruction": "Translate.", "input": "cat", "answer": "猫"})[0]["question"] == "Translate.\n\ncat"


@pytest.mark.parametrize(("name", "dump"), [("a.json", json.dumps), ("a.yaml", yaml.safe_dump)])
@pytest.mark.parametrize("wrap", [list, lambda sections: {"data": sections}])
def test_sections_give_their_rows_a_theme_but_no_id(save, name, dump, wrap):
    row = {"question": "q", "answer": "a"}
    sections = [{"id": 7, "theme": "ores", "questions": [row, row | {"主题": "own"}]}, {"主题": "磁", "题目": [row]}]
    found = [(item["id"], item["theme"]) for item in rows(save(name, dump(wrap(sections))))]
    assert found == [("1", "ores"), ("2", "own"), ("3", "磁")]


def test_squad_is_read_nested_or_flat(save):
    spans = [{"text": text, "answer_start": 0} for text in ("La", "La", "La is")]
    paragraph = {"context": "La is light.", "qas": [{"id": "x", "question": "Which?", "answers": spans}]}
    nested = save("a.json", json.dumps({"version": "1.1", "data": [{"title": "t", "paragraphs": [paragraph]}]}))
    flat = {
        "context": "La is light.",
        "question": "Which?",
        "answers": {"text": ["La", "La is"], "answer_start": [0, 0]},
    }
    for [item] in (rows(nested), rows(flat)):
        assert (item["question"], item["reference"]) == ("La is light.\n\nWhich?", ["La", "La is"])
    with pytest.raises(InputError, match="unanswerable"):
        rows(flat | {"answers": {"text": [], "answer_start": []}})


@pytest.mark.parametrize(
    ("solution", "answer"),
    [(r"So $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"), (r"$\boxed{\{1}$", r"\{1"), (r"$\boxed 2$, $\boxed{2}$", "2")],
)
def test_a_boxed_solution_gives_the_answer(solution, answer):
    [item] = rows({"problem": "q", "type": "Algebra", "solution": solution})
    assert (item["type"], item["theme"], item["reference"]) == ("reasoning", "Algebra", answer)


@pytest.mark.parametrize("solution", [r"\boxed{1} or \boxed{2}", r"\boxed{\frac{1}{2}"])
def test_a_solution_without_one_whole_box_is_refused(solution):
    with pytest.raises(InputError, match="box"):
        rows({"problem": "q", "solution": solution})


@pytest.mark.parametrize("word", ["null", "~"])
@pytest.mark.parametrize("rest", ["options: [x, y, %s], answer: A", "A: x, B: y, C: %s, answer: A", "answer: %s"])
def test_a_yaml_null_does_not_vanish_from_answers_or_options(save, word, rest):
    with pytest.raises(InputError, match="unquoted null"):
        rows(save("a.yaml", f"- {{question: q, {rest % word}}}"))
    [item] = rows(save("a.yaml", f"- {{question: q, {rest % repr(word)}}}"))
    assert word in (item["reference"], item.get("options", {}).get("C"))


def test_a_yaml_null_elsewhere_is_empty(save):
    path = save("a.yaml", "- {question: q, options: null, theme: ~, note: null, answer: x}\n--- null\n")
    assert rows(path) == [{"id": "1", "type": "short_answer", "theme": "a", "question": "q", "reference": "x"}]


def test_accents_may_be_composed_either_way_in_replies():
    given = [{"id": "x", "question": "q", "answer": text, "model": text, "reply": ""} for text in ("é", "e\u0301")]
    assert [item is None for item, _ in read_replies(given)] == [False, True]


def test_an_old_workbook_is_to_be_saved_anew(save):
    with pytest.raises(InputError, match=r"save it as \.xlsx"):
        rows(save("a.xls", b"\xd0\xcf"))


@pytest.mark.parametrize("folder", ["inspect/quiz", "evalscope/quiz", "lm-eval/chat"])
def test_a_log_is_not_read_as_items(folder):
    with pytest.raises(InputError, match="assay judge"):
        rows(WRITTEN / folder)


def test_parquet_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"question": ["q"], "answer": ["a"]}), path, compression="zstd")
    monkeypatch.setattr(parquet, "PARQUET_ALLOWANCE", 0)
    assert len(rows(path)) == 1
    pq.write_table(pa.table({"question": ["q" * 4_000_000], "answer": ["a"]}), path, compression="zstd")
    with pytest.raises(InputError, match="expands to over 1,000 times"):
        rows(path)


def test_a_folder_of_too_many_files_is_refused(save, monkeypatch):
    monkeypatch.setattr(folders, "FOLDER_FILES", 2)
    for name in "ab":
        save(f"set/{name}.jsonl", [LETTERED])
    assert len(rows("set")) == 2
    save("set/c.jsonl", [LETTERED])
    with pytest.raises(InputError, match="over 2 files"):
        rows("set")


def test_a_long_yaml_text_cannot_be_repeated_without_end(save):
    with pytest.raises(InputError, match="aliases expand"):
        rows(save("a.yaml", f"- {{question: &a {'x' * 100_000}, answer: [{'*a,' * 200}]}}"))
