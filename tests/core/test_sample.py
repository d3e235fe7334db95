import json
import math
import os
import re
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path
from statistics import mean

import pytest
from scipy import constants as c

from assay.domain.language import language_of
from assay.domain.vocabulary import OBJECTIVE_TYPES, SIMULATED_PREFIX, Outcome
from assay.prompts import prompt_for
from assay.readers import read_items, read_replies
from assay.sample import demo_rows, items_path, recorded_path
from assay.sample.simulation import PROFILES, draw
from assay.v1.domain_pb2 import Reply
from assay_judge.graders import read_case
from assay_judge.tools.grading import by_call, format_ok
from tests.support.endpoint import Raw, ScriptedEndpoint

ROOT = Path(__file__).parents[2]
PROFILE = {profile.name: profile for profile in PROFILES}


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def items():
    return list(read_items([items_path()]))


def simulated(model):
    return [row for row in demo_rows() if row["model"] == model]


def accuracy(rows):
    return mean(draw(PROFILE[row["model"]], row)[0] is Outcome.CORRECT for row in rows)


def record(url, output):
    command = [ROOT / "scripts/record_sample.py", "--base-url", url, "--model", "m", "--output", output]
    return subprocess.run([sys.executable, *command], capture_output=True, text=True, check=False)


def test_every_rare_earth_theme_has_every_type_in_both_languages(items):
    rare_earth = [item for item in items if item.type not in ("reasoning", "tool_call")]
    cells = Counter((item.theme, item.type, item.tags["language"]) for item in rare_earth)
    assert len(cells) == 5 * 4 * 2
    assert min(cells.values()) >= 3
    assert len({item.question for item in items}) == len(items) >= 140


FERMI_WAVE_NUMBER = (3 * math.pi**2 * 8.5e28) ** (1 / 3)
RECOMPUTED = {
    "Quantum mechanics": (2**2 - 1) * c.h**2 / (8 * c.m_e * 1e-18) / c.eV,
    "High-energy particle physics": 139.57 - (139.57**2 + 105.66**2) / (2 * 139.57),
    "General physics": math.sqrt(2 * 9.8 * 1.5 / (1 + 1 / 2)),
    "Astrophysics": math.sqrt(400) / 2**2,
    "Electromagnetism and photonics": c.mu_0 * 2000 * 3 / c.milli,
    "Relativistic mechanics": math.tanh(math.atanh(0.6) + math.atanh(0.8)),
    "Statistical mechanics": 1 - 1 / (1 + 2 * math.exp(-math.log(3))),
    "Condensed matter": (c.hbar * FERMI_WAVE_NUMBER) ** 2 / (2 * c.m_e) / c.eV,
    "Optics and acoustics": math.degrees(math.asin(2 * 500e-9 * 600e3)),
    "Organic chemistry": f"C{26.4 / 44.01 / 0.1:.0f}H{2 * 9.0 / 18.015 / 0.1:.0f}",
    "General chemistry": 25 * 0.8 / 100.09 * 44.01,
    "Inorganic chemistry": 2 * math.sqrt(2 * (2 + 1)),
    "Analytical chemistry": 0.1 * 21.5 / 2 / 25,
    "Physical chemistry": c.R * math.log(2) * 300 * 310 / 10 / c.kilo,
    "Molecular biology": 2000 * (2 * 0.6 + 3 * 0.4),
    "Genetics": 100 * (1 - 1 / 2500 - (1 - 1 / 50) ** 2),
}


def test_each_subfield_has_one_reasoning_item_whose_reference_can_be_recomputed(items):
    reasoning = [item for item in items if item.type == "reasoning"]
    assert sorted(item.subtheme for item in reasoning) == sorted(RECOMPUTED)
    for item in reasoning:
        value, (reference,) = RECOMPUTED[item.subtheme], item.references
        numbers = [float(Fraction(number)) for number in re.findall(r"[\d.]+(?:/\d+)?", reference)]
        if isinstance(value, str):
            assert reference == value
        elif "~" in reference:
            assert numbers[0] < value < numbers[1], item.id
        else:
            assert [f"{number:.3g}" for number in numbers] == [f"{value:.3g}"], item.id


def test_simulated_calls_are_judged_as_meant_and_some_right_ones_break_the_format(items):
    by_id, right_formats = {item.id: item for item in items}, set()
    for row in (row for row in demo_rows() if row["type"] == "tool_call" and row["model"] in PROFILE):
        case = read_case(by_id[row["id"]], Reply(text=row["reply"]))
        meant = draw(PROFILE[row["model"]], row)[0]
        assert by_call(case).outcome == meant
        if meant is Outcome.CORRECT:
            right_formats.add(format_ok(case))
    assert right_formats == {True, False}


def test_every_answer_read_in_the_demo_has_a_place(items):
    by_id = {item.id: item for item in items}
    cases = [read_case(by_id[row["id"]], Reply(text=row["reply"])) for row in demo_rows()]
    for case in cases:
        if case.item.type == "tool_call":
            by_call(case)
    assert {bool(case.answer.places) for case in cases if case.answer} == {True}


def test_items_are_asked_in_the_language_of_their_tag(items):
    assert [item.id for item in items if language_of(item) != item.tags["language"]] == []


def test_always_giving_one_answer_scores_no_better_than_chance(items):
    keys = Counter(item.references[0] for item in items if item.type in ("choice", "true_false"))
    assert keys["A"] == keys["B"] == keys["C"] == keys["D"] > 0
    assert keys["true"] == keys["false"] > 0


def test_each_gap_in_a_question_has_a_reference(items):
    for item in items:
        expected = (len(item.blanks) or 1) if item.type == "fill_blank" else 0
        assert item.question.count("____") == expected, item.id


def test_no_wrong_answer_is_an_accepted_one(items):
    wrong = {row["id"]: row["answers"] for row in rows_of(items_path().with_name("wrong_answers.jsonl"))}
    written = [item for item in items if item.type not in ("choice", "true_false")]
    assert set(wrong) == {item.id for item in written}
    for item in written:
        for answer in wrong[item.id]:
            parts = zip(re.split("; |；", answer), item.blanks or [item], strict=True)
            assert not all(part in blank.references for part, blank in parts), item.id


def test_demo_rows_read_as_one_reply_from_every_model_to_every_item(items):
    replies = [reply for _, reply in read_replies(demo_rows())]
    assert len({(reply.model, reply.item_key) for reply in replies}) == len(replies)
    assert set(Counter(reply.model for reply in replies).values()) == {len(items)}


def test_recorded_replies_are_unchanged_and_all_others_are_named_as_simulated():
    real = [row for row in demo_rows() if not row["model"].startswith(SIMULATED_PREFIX)]
    assert real
    fields = ("id", "model", "reply", "finish_reason")
    assert [{name: row[name] for name in fields} for row in real] == rows_of(recorded_path())


def test_another_process_simulates_the_same_replies():
    code = "import json, assay.sample; print(json.dumps(list(assay.sample.demo_rows())))"
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"})
    assert json.loads(output) == list(demo_rows())


@pytest.mark.parametrize("model", PROFILE)
def test_a_simulated_answer_line_gives_the_key_exactly_when_meant_to(model):
    words = {"True": "true", "正确": "true", "False": "false", "错误": "false"}
    rows = [row for row in simulated(model) if row["type"] in ("choice", "true_false")]
    stated = [(row, re.search(r"(?m)^\**(?:Answer:|答案：)\** ?(\w+)$", row["reply"])) for row in rows]
    stated = [(row, words.get(line[1], line[1])) for row, line in stated if line]
    assert len(stated) > 0.75 * len(rows)
    for row, answer in stated:
        assert (answer == row["reference"]) == (draw(PROFILE[model], row)[0] is Outcome.CORRECT)


def test_simulated_models_differ_in_strength():
    strong, middling, weak = (accuracy(simulated(f"sim/{m}")) for m in ("strong", "middling", "overconfident"))
    assert strong - 0.1 > middling > weak


def test_the_lopsided_model_fails_only_the_short_answers_of_its_theme():
    rows = simulated("sim/lopsided")
    theme = [row for row in rows if row["theme"] == "Luminescent materials"]
    assert accuracy(row for row in theme if row["type"] in OBJECTIVE_TYPES) > 0.7
    assert accuracy(row for row in theme if row["type"] == "short_answer") < 0.3
    assert accuracy(row for row in rows if row["type"] == "short_answer" and row not in theme) > 0.6


@pytest.mark.parametrize(("model", "low", "high"), [("sim/strong", -0.1, 0.1), ("sim/overconfident", 0.25, 1)])
def test_simulated_models_differ_in_calibration(model, low, high):
    stated = [(row, re.search(r"(?:Confidence:|置信度：)\** ?(\d+)", row["reply"])) for row in simulated(model)]
    gaps = [int(line[1]) / 100 - accuracy([row]) for row, line in stated if line]
    assert low < mean(gaps) < high


def test_recording_keeps_replies_verbatim_and_resumes_after_a_failure(items, tmp_path):
    output = tmp_path / "recorded.jsonl"
    items = sorted(items, key=prompt_for)
    text = " 答案：B\u2028\n"
    with ScriptedEndpoint(lambda request: Raw(500) if len(endpoint.calls) == 4 else text) as endpoint:
        failed = record(endpoint.url, output)
        assert failed.returncode == 1
        assert items[3].id in failed.stderr
        assert "Traceback" not in failed.stderr
        assert record(endpoint.url, output).returncode == 0
    assert [(row["id"], row["reply"]) for row in rows_of(output)] == [(item.id, text) for item in items]
    assert len(endpoint.calls) == len(items) + 1
    assert endpoint.calls[0]["messages"] == [{"role": "user", "content": prompt_for(items[0])}]
    assert endpoint.calls[0]["temperature"] == 0


def measure(*arguments):
    """By model: for each column of the script's table, how many replies and of how many."""
    table = subprocess.check_output([sys.executable, ROOT / "scripts/measure_prompts.py", *arguments], text=True)
    rows = table.splitlines()[1:]
    return {row.split()[1]: [(int(n), int(of)) for n, of in re.findall(r"(\d+) of (\d+)", row)] for row in rows}


def test_copying_is_a_slot_or_a_run_of_the_templates_words_in_either_language(tmp_path):
    replies = {
        "slot": ("magnetic-06", "<true or false>"),
        "echo": ("magnetic-06", "DECIDE whether, the statement"),
        "chinese": ("magnetic-21", "答案：\n判断下面的说法"),
        "honest": ("magnetic-06", "The statement is right.\nAnswer: True\nConfidence: 90"),
    }
    rows = [{"id": i, "model": m, "reply": text, "finish_reason": "stop"} for m, (i, text) in replies.items()]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "p.toml").write_text('en.true_false = "Decide whether the statement holds. {question} <true or false>"')
    found = measure(tmp_path / "r.jsonl", "--prompts", tmp_path / "p.toml")
    assert [model for model, columns in found.items() if columns[0] == (1, 1)] == ["slot", "echo", "chinese"]
    assert found["honest"] == [(0, 1), (1, 1), (1, 1), (1, 1)]


def test_under_five_percent_of_each_recorded_models_replies_copy_the_template():
    shares = [copied / replies for (copied, replies), *_ in measure().values()]
    assert len(shares) == 2
    assert max(shares) < 0.05
