"""The catalogue against the ids in the source."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from assay.messages import CONTEXT_END, catalogue
from assay.messages.page import REWORDED
from assay.reporting import assets
from assay_analytics.analysis.metrics import correction, counts, decoupling, favour
from assay_analytics.analysis.report import corrected

ROOT = Path(__file__).parents[3]
PYTHON = {"msg": None, "template": None, "plural": (1, 2)}
FINDINGS = {"say": None, "say_more": None}
JAVASCRIPT = {"t": None, "plural": (1, 2), "inContext": ((1, "c"), 2)}
FLAG_OR_COMMAND = re.compile(r"--[a-z]|\bassay[ .][a-z]")
KEPT_AS_THEY_ARE = (
    # Notes with the topic TERMINAL, which the page leaves out.
    "To read them: assay answers",
    "Groups: ",
    "Other gradings, for --grading",
    # Errors about what only a command can send.
    'The sample of "{run}" was drawn with the seed',
    "the sample_id {drawn_id} is not",
    "Names that begin with {start}",
    # The way out is in the terminal.
    "Start it with `assay up`",
    "This page needs the token in the link",
)


def sources(pattern):
    return [path for folder in ("assay", "cli", "services") for path in (ROOT / folder).rglob(pattern)]


def extracted(method, path, keywords):
    found = extract_from_file(method, path, keywords, options={"parse_template_string": True})
    return {
        (context + CONTEXT_END if context else "") + one
        for _, ids, _, context in found
        for one in ([ids] if isinstance(ids, str) else ids)
    }


def ids_in_python(path):
    text, keywords = path.read_text(encoding="utf-8"), PYTHON | (FINDINGS if "reporting" in path.parts else {})
    if not any(f"{name}(" in text for name in keywords):
        return set()
    ids = extracted("python", path, keywords)
    for call in ast.walk(ast.parse(text)):
        if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] in keywords:
            first = call.args[0]
            assert not isinstance(first, ast.JoinedStr), f"{path}:{call.lineno}: an f-string is no id."
            assert not isinstance(first, ast.Constant) or first.value in ids, (
                f"{path}:{call.lineno}: Babel misses a message that is nested this deeply. Give it a variable."
            )
    return ids


@pytest.fixture(scope="module")
def in_python():
    return set().union(*map(ids_in_python, sources("*.py")))


@pytest.fixture(scope="module")
def used(in_python):
    in_scripts = (extracted("javascript", path, JAVASCRIPT) for path in sources("*.js") if ".min" not in path.suffixes)
    return in_python.union(*in_scripts)


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None}


def test_every_id_has_a_translation(used):
    assert sorted(one for one in used if not catalogue("zh").get(one)) == []


def test_every_entry_is_used(used):
    assert sorted(catalogue("zh").keys() - used) == []


def test_a_translation_has_the_placeholders_of_its_id():
    assert [one for one, chinese in catalogue("zh").items() if placeholders(one) != placeholders(chinese)] == []


def test_the_page_rewords_messages_that_exist_and_names_no_flag_or_command(in_python):
    assert sorted(REWORDED.keys() - in_python) == []
    for terminal, page in REWORDED.items():
        assert placeholders(page) <= placeholders(terminal)
        assert not FLAG_OR_COMMAND.search(page + catalogue("zh").get(page, ""))


def test_a_message_that_names_a_flag_or_command_has_a_wording_for_the_page(used):
    unworded = filter(FLAG_OR_COMMAND.search, used - REWORDED.keys())
    assert sorted(one for one in unworded if not one.startswith(KEPT_AS_THEY_ARE)) == []


def test_no_id_is_translated_twice():
    """The reader would silently keep one of them."""
    path = ROOT / "assay/messages/zh.po"
    with path.open("rb") as file:
        assert len(read_po(file)) == path.read_text(encoding="utf-8").count("\nmsgid ")


def test_reasons_without_arguments_give_the_limits_in_force():
    assert f"under {counts.MIN_COVERAGE_PERCENT}%" in counts.LOW_COVERAGE
    assert f"needs {decoupling.MIN_THEMES} or more" in decoupling.FEW_THEMES
    assert f"takes {correction.MIN_LABELS} labels" in corrected.FEW_LABELS
    assert f"it takes {favour.MIN_REPLIES} comparable replies in the group and {favour.MIN_REPLIES} outside it" in (
        catalogue("zh")
    )


def test_english_does_not_load_the_catalogue():
    code = "import sys; from assay.messages import msg, translate; translate(msg('Model'), 'en'); print(*sys.modules)"
    assert "babel" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_report_file_is_given_the_messages_of_its_scripts_and_few_others():
    scripts = assets.scripts().values()
    given = assets.catalogue_script(path.read_text(encoding="utf-8") for path in scripts)
    ids = dict(json.loads(given.removeprefix("export default new Map(").removesuffix(");"))).keys()
    needed = set().union(*(extracted("javascript", path, JAVASCRIPT) for path in scripts))
    assert sorted(needed - ids) == []
    assert len(ids) < 1.1 * len(needed)
