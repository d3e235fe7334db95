import re
import shlex

import pytest
import typer

from assay_cli.help.examples import EXAMPLES
from assay_cli.help.headings import OPTIONS
from tests.support.cli import app


def contexts(command, name, parent=None):
    context = command.context_class(
        command, info_name=name, parent=parent, terminal_width=78, **command.context_settings
    )
    yield context.command_path, context
    for word, inner in getattr(command, "commands", {}).items():
        yield from contexts(inner, word, context)


COMMANDS = dict(contexts(typer.main.get_command(app), "assay"))


def sections(command):
    found = re.findall(r"^(\S.*):\n((?: .*\n)+)", COMMANDS[command].get_help() + "\n", re.MULTILINE)
    return {heading: re.findall(r"^  (\S.*)", body, re.MULTILINE) for heading, body in found}


def first_words(rows):
    return [row.removeprefix("-o, ").split()[0] for row in rows]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_that_the_command_line_accepts(command):
    shown = sections(command)
    for example in shown.get("Example") or shown["Examples"]:
        assert example.startswith(command)
        words = shlex.split(example.removesuffix(" --help"))
        length = max(count for count in range(1, 4) if " ".join(words[:count]) in COMMANDS)
        found = COMMANDS[" ".join(words[:length])]
        if not example.endswith(" --help"):
            found.command.make_context(found.info_name, words[length:], parent=found.parent)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_explains_every_option_once_and_shows_no_python_types(command):
    context = COMMANDS[command]
    shown = [one for one in context.command.params if not one.hidden]
    assert [one.name for one in shown if not one.help] == []
    listed = [word for rows in sections(command).values() for word in first_words(rows) if word.startswith("--")]
    assert sorted(listed) == sorted(one.opts[0] for one in shown if one.param_type_name == "option")
    assert not re.findall(r"[<>{}]|\[(?:required|default)|\.\.\.\]?\.\.\.|[a-z]\.\.\.$", context.get_help(), re.M)


def test_no_example_or_heading_is_for_a_command_that_is_gone():
    assert {f"assay {name}".strip() for name in [*EXAMPLES, *OPTIONS]} <= set(COMMANDS)


def test_what_a_newcomer_needs_comes_first():
    _, first, *_, last, _ = sections("assay").values()
    assert first_words(first) == ["demo", "run", "report", "view", "answers", "doctor"]
    assert "serve" in first_words(last)
    essential = first_words(sections("assay run")["Options"])
    assert essential[0] == "--model"
    assert len(essential) <= 10, "Give the new option a heading."
