import json
import random

import pytest
from typer.testing import CliRunner

import assay
from assay.readers.checking.balance import Keys, key_in, lopsided
from assay.v1.domain_pb2 import Item
from tests.support.cli import app

FAULTY = """id,theme,type,question,A,B,C,answer
1,magnets,choice,Which element strengthens NdFeB?,Dy,Ce,La,A
2,magnets,choice,Which ore holds cerium?,monazite,halite,galena,E
3,magnets,choice,Which oxide polishes glass?,ceria,soda,lime,
1,magnets,choice,Which element is radioactive?,Pm,Sm,Eu,A
5,magnets,choice,Which element strengthens NdFeB?,Ce,Dy,La,B
6,magnets,choice,Which element strengthens NdFeB?,Ce,Dy,La,A
7,储氢,choice,哪种合金能储氢？,LaNi5,ＬａＮｉ５,黄铜,A
8,储氢,fill_blank,LaNi5 由____和____组成。,,,,镧
9,储氢,short_answer,Which alloy stores hydrogen in nickel metal hydride cells?,,,,LaNi5
10,储氢,short_answer,Which alloy stores the hydrogen in nickel-metal hydride cells?,,,,LaNi5
"""


def command(*arguments):
    return CliRunner().invoke(app, ["items", "check", *arguments])


def kinds(rows):
    return [(problem.severity, problem.kind) for problem in assay.check_items(rows).problems]


def choice(number, key, labels="ABCD"):
    return {"question": f"What is in crucible {number}?", "options": {x: f"salt {x}" for x in labels}, "answer": key}


def test_every_problem_is_reported_with_its_place(save):
    result = command("gone.csv", save("empty.jsonl", ""), save("set.csv", FAULTY), "--json")
    found = json.loads(result.stdout)
    assert result.exit_code == 2
    assert [(p["file"], p["place"], p["severity"], p["kind"], p["other_place"]) for p in found["problems"]] == [
        ("gone.csv", "gone.csv", "error", "bad_file", None),
        ("empty.jsonl", "empty.jsonl", "error", "bad_file", None),
        ("set.csv", "set.csv, row 3", "error", "bad_row", None),
        ("set.csv", "set.csv, row 4", "error", "bad_row", None),
        ("set.csv", "set.csv, row 5", "error", "bad_row", None),
        ("set.csv", "set.csv, row 6", "warning", "duplicate", "set.csv, row 2"),
        ("set.csv", "set.csv, row 7", "error", "conflicting_keys", "set.csv, row 2"),
        ("set.csv", "set.csv, row 8", "error", "repeated_options", None),
        ("set.csv", "set.csv, row 9", "warning", "blanks", None),
        ("set.csv", "set.csv, row 11", "warning", "near_duplicate", "set.csv, row 10"),
    ]
    assert found["counts"] == {"magnets": {"choice": 3}, "储氢": {"choice": 1, "fill_blank": 1, "short_answer": 2}}
    assert (found["items"], found["errors"], found["warnings"]) == (7, 7, 3)


def test_a_broken_line_hides_nothing_after_it(save):
    lines = ["{broken", json.dumps(choice(1, "Z")), json.dumps(choice(2, "A"))]
    found = assay.check_items(save("a.jsonl", "\n".join(lines)))
    assert [problem.place for problem in found.problems] == ["a.jsonl, line 1", "a.jsonl, line 2"]
    assert found.items == 1


def test_warnings_fail_only_a_strict_check(save):
    clean, repeated = save("a.jsonl", [choice(1, "A")]), save("b.jsonl", [choice(1, "A")])
    statuses = [command(*given).exit_code for given in ([clean, "--strict"], [clean, repeated])]
    assert [*statuses, command(clean, repeated, "--strict").exit_code] == [0, 0, 1]


def test_like_problems_are_grouped_but_json_has_them_all(save):
    rows = [choice(number, "EFG"[number % 3]) for number in range(500)] + [{"question": "Why?"}]
    path = save("a.jsonl", [*rows, choice(0, "A") | {"theme": "[red]ores", "options": ["Ce", "a\x1b[2J", "a\x1b[2J"]}])
    printed = command(path).stdout
    assert "and 490 more like these" in printed
    assert "a.jsonl, line 501: " in printed
    assert len(printed.splitlines()) < 30
    assert "[red]ores" in printed
    assert "\x1b" not in printed
    assert len(json.loads(command(path, "--json").stdout)["problems"]) == 502


def test_the_flags_that_settle_a_file_apply(save):
    path = save("a.jsonl", [{"Frage": "Was ist Ce?", "Antwort": "Cer"}])
    assert command(path).exit_code == 2
    assert command(path, "--column", "Frage=question", "--column", "Antwort=reference").exit_code == 0


def test_a_run_that_stops_at_a_row_points_to_the_check(tmp_path):
    with assay.Client(home=tmp_path) as client, pytest.raises(assay.InputError, match=r"row 1: .*assay items check"):
        client.run([choice(1, "E")], "m", name="r", base_url="http://127.0.0.1:1", dry_run=True)


def test_case_makes_other_options_and_no_certain_conflict():
    rows = [
        {"question": f"What is {formula}?", "options": ["CO", "Co", "a gas", "a metal"], "answer": key}
        for formula, key in (("CO", "C"), ("Co", "D"))
    ]
    assert kinds(rows) == [("warning", "conflicting_keys")]


@pytest.mark.parametrize(
    ("question", "answer", "matches"),
    [
        ("____ and ____", {"blanks": ["La", "Ce"]}, True),
        ("（ ）和（ ）", {"blanks": ["La", "Ce"]}, True),
        ("___(1)___ and ___(2)___", {"blanks": ["La", "Ce"]}, True),
        ("____ and ____", {"answer": "La; Ce"}, True),
        ("The lightest lanthanide is", {"answer": "La"}, True),
        ("____ and ____", {"reference": ["La", "Ce"]}, False),
        ("Only ____", {"blanks": ["La", "Ce"]}, False),
        ("____, ____ and ____", {"blanks": ["La", "Ce"]}, False),
    ],
)
def test_blanks_are_counted_against_references(question, answer, matches):
    assert kinds([{"type": "fill_blank", "question": question, **answer}]) == [("warning", "blanks")] * (not matches)


@pytest.mark.parametrize(
    ("keys", "lopsided"),
    [("A" * 12, True), ("ABC" * 20, True), ("AAAB", False), ("ABCD" * 15, False), (["AB", "CD", "ABCD"] * 30, False)],
)
def test_lopsided_keys_need_evidence(keys, lopsided):
    assert kinds([choice(n, key) for n, key in enumerate(keys)]) == [("warning", "lopsided_keys")] * lopsided


def test_lopsided_truths_are_found_across_small_files(save):
    rows = [{"question": f"Sample {number} is pure.", "answer": True} for number in range(20)]
    (problem,) = assay.check_items([save(f"{n}.jsonl", rows[n::4]) for n in range(4)]).problems
    assert problem.place == "all files"
    assert "true 20, false 0" in problem.message


def test_fair_keys_with_mixed_option_counts_raise_few_alarms():
    rng = random.Random(0)
    forms = [
        [Item(type="choice", options=[{"label": label} for label in labels], references=[key]) for key in labels]
        for labels in ("AB", "ABCD", "ABCDEFGHIJ")
    ]
    alarms = 0
    for _ in range(300):
        keys = Keys()
        for _ in range(120):
            keys.update(key_in(rng.choice(rng.choice(forms))))
        alarms += any(lopsided(keys))
    assert alarms <= 1
