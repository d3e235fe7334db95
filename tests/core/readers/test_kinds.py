"""Kinds from another package, which the readers have never heard of."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = """
from assay.domain.json_values import RowError
from assay.kinds import Kind

class Pattern(Kind):
    name = "pattern"
    aliases = ("regex",)
    prompts = {"en": {"pattern": "{question} {house_style}"}}
    question_columns = ("house_style",)
    key_columns = ("rubric", "source")
    needs_reference = False

    def check(self, item):
        super().check(item)
        if "rubric" not in item.data:
            raise RowError("there is no rubric. Add one.")

class Essay(Kind):
    name = "essay_plan"
    prompts = {"en": {"essay_plan": "{question}"}}
    key_columns = ("outline",)
"""
# The registry is filled once for each process, so one process with the plugin reads every case.
READER = """
import json, sys
from assay.errors import InputError
from assay.readers import Hints, item_as_row, read_items, read_replies
from assay.readers.checking import check_items

def outcome(sources, hints):
    try:
        if isinstance(sources[0], dict) and "reply" in sources[0]:
            return [item and dict(item.data) for item, _ in read_replies(sources, Hints(**hints))]
        items = list(read_items(sources, Hints(**hints), to_ask=True))
    except InputError as error:
        return str(error)
    again = read_items([item_as_row(item) for item in items], to_ask=True)
    for item, other in zip(items, again, strict=True):
        other.key = item.key
        assert other == item
    assert not check_items(sources, Hints(**hints)).problems
    return [[item.type, item.references[:], dict(item.data), dict(item.tags)] for item in items]

json.dump({name: outcome(*case) for name, case in json.load(sys.stdin).items()}, sys.stdout)
"""
STYLE = "Write the whole answer in short sentences."
ASKED = {"question": "Why?", "rubric": "a+"}
PATTERN = ["pattern", [], {"rubric": "a+"}, {}]
REPLY = {**ASKED, "id": "1", "model": "m", "reply": "aa"}
CASES = {
    "its columns imply it": ([ASKED], {}, [PATTERN]),
    "a row names it": ([{**ASKED, "type": "RegEx"}], {}, [PATTERN]),
    "the user names it": ([{"question": "Why?"}], {"type": "pattern"}, "row 1: there is no rubric. Add one."),
    "the user names its column": ([{"question": "Why?", "Muster": "a+"}], {"columns": {"Muster": "rubric"}}, [PATTERN]),
    "the user makes its column a tag": (
        [{**ASKED, "answer": "So"}],
        {"columns": {"rubric": "tag"}},
        [["short_answer", ["So"], {}, {"rubric": "a+"}]],
    ),
    "a sheet mixes it with other kinds": (
        ["mixed.csv"],
        {},
        [
            ["pattern", [], {"rubric": "a+", "house_style": STYLE}, {}],
            ["short_answer", ["Paris"], {}, {}],
        ],
    ),
    "a sheet has only its columns": (["titled.csv"], {}, [PATTERN]),
    "a list becomes JSON": ([{**ASKED, "rubric": ["a"]}], {}, [["pattern", [], {"rubric": '["a"]'}, {}]]),
    "it may claim a usual column": (
        [{**ASKED, "source": "s"}],
        {},
        [["pattern", [], {"rubric": "a+", "source": "s"}, {}]],
    ),
    "a usual column implies nothing": (
        [{"question": "q", "answer": "a", "source": "s"}],
        {},
        [["short_answer", ["a"], {}, {}]],
    ),
    "what it shows the model tells items apart": (
        [{**ASKED, "house_style": "in verse"}, {**ASKED, "house_style": "as 3 tables"}],
        {},
        [["pattern", [], {"rubric": "a+", "house_style": style}, {}] for style in ("in verse", "as 3 tables")],
    ),
    "another type does not get its columns": (
        [{**ASKED, "type": "qa", "answer": "a"}],
        {},
        [["short_answer", ["a"], {}, {}]],
    ),
    "two kinds fit": ([{**ASKED, "outline": "1."}], {}, "both the type essay_plan and pattern. Choose with --type"),
    "other kinds need an answer": ([{"question": "q", "outline": "1."}], {}, "the file has no answers"),
    "it takes no options": ([{**ASKED, "A": "x", "B": "y"}], {}, "the type is pattern but the row has options"),
    "replies share an item": ([REPLY, {**REPLY, "model": "n"}], {}, [{"rubric": "a+"}, None]),
    "replies disagree": ([REPLY, {**REPLY, "model": "n", "rubric": "b+"}], {}, "differs in its rubric from row 1"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder: Path = tmp_path_factory.mktemp("plugin")
    (folder / "plugin.py").write_text(PLUGIN)
    (info := folder / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[assay.kinds]\npattern = plugin:Pattern\nessay_plan = plugin:Essay\n")
    (folder / "mixed.csv").write_text(f"question,answer,Rubric,House style\nWhy?,,a+,{STYLE}\nWhere?,Paris,none,\n")
    (folder / "titled.csv").write_text("Spring exam\nquestion,rubric\nWhy?,a+\n")
    cases = json.dumps({name: case[:2] for name, case in CASES.items()})
    done = subprocess.run([sys.executable, "-c", READER], input=cases, cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", CASES)
def test_a_kind_from_another_package_is_read_and_written_back(outcomes, name):
    expected = CASES[name][2]
    assert expected in outcomes[name] if isinstance(expected, str) else outcomes[name] == expected
