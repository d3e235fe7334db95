"""Each built-in definition, on model-written rows in its data set's published schema."""

import csv
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from assay.benchmarks.definition import definition_paths, find_definition
from assay.benchmarks.loading import Loader
from assay.prompts.custom import read_custom, with_custom
from assay.prompts.examples import messages_for
from assay.published import RULES
from assay.v1.domain_pb2 import Asking
from tests.support.hub import hub

__all__ = ["hub"]

SECRET = "This sentence is the working, and it would give the answer away to any model that read it."
SHARD = "-00000-of-00001.parquet"
FEATURES = {
    "mmlu": {"answer": {"_type": "ClassLabel", "names": list("ABCD")}},
    "mmmu": {f"image_{n}": {"_type": "Image"} for n in (1, 2)},
}
ABCD = {"A": "甲", "B": "乙", "C": "丙", "D": "丁"}


def picture(colour):
    Image.new("RGB", (8, 8), colour).save(png := io.BytesIO(), "PNG")
    return {"bytes": png.getvalue(), "path": f"{colour}.png"}


def mmmu(number, options, answer, kind):
    return {
        "id": f"validation_Math_{number}",
        "question": "What does <image 1> show?",
        "options": options,
        "explanation": f"{SECRET} <image 2>",
        "image_1": picture("red"),
        "image_2": picture("blue"),
        "img_type": "['Diagrams']",
        "answer": answer,
        "topic_difficulty": "Easy",
        "question_type": kind,
        "subfield": "Geometry",
    }


def mmlu_pro(question, options, working):
    keys = {"answer": "B", "answer_index": 1, "cot_content": working}
    return {"question_id": 7, "question": question, "options": options, **keys, "category": "law", "src": "ori_mmlu"}


def cmb(kind, **rest):
    exam = {"exam_type": "医师考试", "exam_class": "执业医师", "exam_subject": "内科"}
    return {
        **exam,
        "question": "属于消化器官的是",
        "question_type": kind,
        "option": ABCD | {"E": "", "F": None},
        **rest,
    }


def bfcl(category, name, answered_as=""):
    tool = {"name": "roll", "description": "Rolls dice.", "parameters": {"type": "dict", "properties": {}}}
    question = {"id": name, "question": [[{"role": "user", "content": "Roll a die."}]], "function": [tool]}
    answer = {f"possible_answer/BFCL_v3_{category}.json": [{"id": answered_as, "ground_truth": [{"roll": {}}]}]}
    return {f"BFCL_v3_{category}.json": [question], **(answer if answered_as else {})}


def bbh(task, *rows):
    return {f"{task}/test{SHARD}": [{"input": question, "target": key} for question, key in rows]}


GPQA = {
    "Pre-Revision Question": SECRET,
    "Pre-Revision Correct Answer": SECRET,
    "Pre-Revision Incorrect Answer 1": SECRET,
    "Question": "Which is a lepton?",
    "Correct Answer": "muon\n",
    **{f"Incorrect Answer {n}": text for n, text in enumerate(("pion", "kaon", "kaon"), 1)},
    "Explanation": SECRET,
    "Subdomain": "Particles",
    "Writer's Difficulty Estimate": SECRET,
    "Extra Revised Correct Answer": SECRET,
    "Record ID": "rec1",
    "High-level domain": "Physics",
    "Feedback_EV_1": SECRET,
    "Explanation_NEV_1": SECRET,
    "Websites visited_NEV_1": SECRET,
}
CALL = '{"name":"roll","arguments":{}}'
# The files on the hub, each item's theme and references, and words that every prompt has.
CASES = {
    "gsm8k": (
        {f"main/test{SHARD}": [{"question": "Twice 600?", "answer": f"{SECRET}\n#### 1,200"}]},
        [("gsm8k", "1200")],
        "####",
    ),
    "math-500": (
        {
            "test.jsonl": [
                {"problem": "Solve it.", "solution": SECRET, "answer": "[1, 2]", "subject": "Algebra", "level": 2}
                | {"unique_id": "test/algebra/1.json"}
            ]
        },
        [("Algebra", "[1, 2]")],
        r"\boxed{}",
    ),
    "aime24": (
        {"aime_2024_problems.parquet": [{"ID": "2024-I-1", "Problem": "Find n.", "Solution": SECRET, "Answer": 33}]},
        [("aime24", "33")],
        r"\boxed{}",
    ),
    "aime25": ({"test.jsonl": [{"problem": "Find n.", "answer": "70", "id": "0"}]}, [("aime25", "70")], r"\boxed{}"),
    "aime26": ({"aime2026.jsonl": [{"problem": "Find n.", "answer": 7, "id": 1}]}, [("aime26", "7")], r"\boxed{}"),
    "mmlu": (
        {
            f"{folder}/test{SHARD}": 2
            * [{"question": "Which?", "subject": "logic", "choices": ["B", "A", "None", "None"], "answer": 0}]
            for folder in ("all", "logic")
        },
        2 * [("logic", "A")],
        "D. None",
    ),
    "mmlu-pro": (
        {
            f"data/test{SHARD}": [mmlu_pro("Which?", ["x", "y", "z"], "")],
            f"data/validation{SHARD}": [mmlu_pro("Why?", ["u", "v", "N/A"], "A: It is v. The answer is (B).")],
        },
        [("law", "B")],
        "The answer is",
    ),
    "gpqa": ({"gpqa_diamond.csv": [GPQA]}, [("Physics", "C")], "C. muon"),
    "bbh": (
        bbh("boolean_expressions", ("not ( True ) is", "False"))
        | bbh("dyck_languages", ("Close the brackets. Input: [ ( ) <", "> ]"))
        | bbh("ruin_names", ("Edit it.\nOptions:\n(A) salt\n(B) malt\n(C) & pepper", "malt, & pepper"))
        | bbh("snarks", ("Which?\nOptions:\n(A) Fine\n(B) Oh, fine", "(B)"), ("Which?\nOptions:\n(A) The", "(A)"))
        | bbh("web_of_lies", ("Al lies. Does Al tell the truth?", "No"), ("Does Al lie?", "Yes")),
        [
            ("boolean_expressions", "false"),
            ("dyck_languages", "> ]"),
            ("ruin_names", "malt, & pepper"),
            *(("snarks", key) for key in ("B", "(A)")),
            *(("web_of_lies", key) for key in ("No", "Yes")),
        ],
        "So the answer is",
    ),
    "simpleqa": (
        {"simple_qa_test_set.csv": [{"metadata": "{'topic': 'Art', 'urls': []}", "problem": "Who?", "answer": "Li"}]},
        [("Art", "Li")],
        "Who?",
    ),
    "chinese-simpleqa": (
        {
            "chinese_simpleqa.jsonl": [
                {"id": "a", "primary_category": "社会", "secondary_category": "法律", "question": "是谁？"}
                | {"answer": "李四", "urls": [SECRET]}
            ]
        },
        [("社会", "李四")],
        "是谁？",
    ),
    "ifeval": (
        {
            "ifeval_input_data.jsonl": [
                {"key": 1, "prompt": "Use no commas.", "instruction_id_list": ["punctuation:no_comma"]}
                | {"kwargs": [{"num_words": None, "relation": None}]}
            ]
        },
        [("ifeval",)],
        "Use no commas.",
    ),
    "humaneval": (
        {
            f"openai_humaneval/test{SHARD}": [
                {"task_id": "HumanEval/0", "prompt": 'def one():\n    """One."""\n', "canonical_solution": SECRET}
                | {"test": f"def check(candidate):\n    assert candidate() == 1, {SECRET!r}", "entry_point": "one"}
            ]
        },
        [("humaneval",)],
        "def one():",
    ),
    "bfcl": (
        bfcl("simple", "simple_0", "simple_0") | bfcl("java", "java_0", "java_0"),
        [("simple", CALL)],
        "Rolls dice.",
    ),
    "bfcl-live": (
        bfcl("live_multiple", "live_multiple_5-7-0", "live_multiple_5-27-0"),
        [("live_multiple", CALL)],
        "Rolls dice.",
    ),
    "bfcl-irrelevance": (bfcl("irrelevance", "irrelevance_0"), [("irrelevance", '{"tool_calls":[]}')], "Rolls dice."),
    "mmmu": (
        {
            f"Math/validation{SHARD}": [
                mmmu(1, "['A square', 'None']", "B", "multiple-choice"),
                mmmu(2, "[]", "['1/2', '0.5']", "open"),
                mmmu(3, "[]", "C", "open"),
            ]
        },
        [("Math", "B"), ("Math", "1/2", "0.5"), ("Math", "C")],
        "nothing else",
    ),
    "ceval": (
        {
            f"law/val{SHARD}": [
                {"id": n, "question": question, **ABCD, "answer": "C", "explanation": SECRET}
                for n, question in enumerate(("正确的是____", "$1+1=$____"))
            ]
        },
        2 * [("law", "C")],
        "只回复它的字母",
    ),
    "cmmlu": (
        {"cmmlu_v1_0_1.zip": [{"": 0, "Question": "正确的是", **ABCD, "Answer": "D"}]},
        [("arts", "D")],
        "只回复它的字母",
    ),
    "cmb": (
        {
            "CMB-Exam/CMB-val/CMB-val-merge.json": [
                cmb("多项选择题", answer=key, explanation=SECRET) for key in ("AC", "B")
            ]
        },
        [("医师考试", "AC"), ("医师考试", "B")],
        "按字母顺序连写。\n\n多项选择题\n",
    ),
}


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def loader_of(name, files, folder, hub):
    for file, rows in files.items():
        (path := folder / file).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            about = json.dumps({"info": {"features": FEATURES.get(name, {})}})
            pq.write_table(pa.Table.from_pylist(rows, metadata={"huggingface": about}), path)
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("test/arts.csv", as_csv(rows))
                archive.writestr("dev/arts.csv", as_csv(rows))
        elif path.suffix == ".csv":
            path.write_bytes(as_csv(rows))
        else:
            path.write_text(json.dumps(rows) if name == "cmb" else "\n".join(map(json.dumps, rows)))
    definition = find_definition(name)
    commit = hub.publish(definition.source, {file: (folder / file).read_bytes() for file in files})
    return Loader(definition.model_copy(update={"revision": commit}))


def said_to(item, loader):
    definition = loader.definition
    templates = with_custom(read_custom(definition.prompts) if definition.prompts else {})
    asking = Asking(shots=definition.shots, examples=loader.examples(definition.shots) if definition.shots else [])
    return [one.content or "".join(part.text for part in one.parts) for one in messages_for(item, templates, asking)]


@pytest.mark.parametrize("name", definition_paths())
def test_every_row_is_asked_in_the_form_of_the_rule_and_without_its_working(name, tmp_path, hub):
    files, expected, words = CASES[name]
    loader = loader_of(name, files, tmp_path, hub)

    assert loader.definition.rule in RULES
    assert [(item.theme, *item.references) for item in loader.items] == expected
    assert len({item.id for item in loader.items}) == len(expected)
    for item in loader.items:
        said = said_to(item, loader)
        assert words in said[-1]
        assert not any(hidden in "".join(said) for hidden in (SECRET, "Confidence", "置信度"))
        assert len(item.pictures) == (name == "mmmu")


def test_an_example_of_mmlu_pro_shows_its_working_and_no_padding(tmp_path, hub):
    loader = loader_of("mmlu-pro", CASES["mmlu-pro"][0], tmp_path, hub)

    question, reply, _ = said_to(loader.items[0], loader)

    assert "B. v\n\n" in question
    assert reply == "It is v. The answer is (B)."
