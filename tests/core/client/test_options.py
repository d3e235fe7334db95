"""One declaration of an option gives the keyword, the flag and the field."""

import pydoc

import pytest
import typer

import assay
from assay.client.options import ReadingOptions, RejudgeOptions, RepliesOptions, RunOptions
from assay.readers import Hints
from assay.v1.runs_pb2 import JudgeChoice, RunSettings
from tests.support.cli import app, questions


@pytest.fixture
def client(tmp_path):
    with assay.Client("", home=tmp_path) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "options"), [("run", RunOptions), ("judge", RepliesOptions), ("rejudge", RejudgeOptions)]
)
def test_every_option_is_a_flag_and_is_in_the_methods_help(name, options):
    command = typer.main.get_command(app).commands[name]
    assert set(options.__annotations__) <= {parameter.name for parameter in command.params}
    help_text = pydoc.render_doc(getattr(assay.Client, name))
    assert [option for option in options.__annotations__ if f"{option}: " not in help_text] == []


def test_no_option_is_accepted_and_then_ignored():
    fields = {*RunSettings.DESCRIPTOR.fields_by_name, *JudgeChoice.DESCRIPTOR.fields_by_name}
    fields |= {*RunSettings().sampling.DESCRIPTOR.fields_by_name, *Hints.__dataclass_fields__}
    renamed = {"adaptive", "decide", "judge_api", "judge_base_url", "shuffle", "system_prompt", "tools"}
    # These choose the items, and reach the server as those and as `benchmark`.
    renamed |= {"data", "split", "subjects"}
    assert {*RunOptions.__annotations__, *RepliesOptions.__annotations__} - fields == renamed
    not_flags = {"on_notice", "on_picture", "keyless"}
    assert set(ReadingOptions.__annotations__) == set(Hints.__dataclass_fields__) - not_flags


def test_an_unknown_keyword_is_refused_with_the_known_ones(client):
    with pytest.raises(TypeError, match=r"run\(\) has no option 'repeat'\. Choose from items, .* repeats, "):
        client.run(questions(1), "m", name="r", repeat=2)
    with pytest.raises(TypeError, match=r"judge\(\) has no option 'shots'"):
        client.judge([], name="r", shots=None)
    assert list(client.runs()) == []


@pytest.mark.parametrize("option", [{"repeats": 0}, {"limit": 1.5}, {"concurrency": -1}, {"max_tokens": 2**40}])
def test_a_count_out_of_range_is_refused_by_name(client, option):
    with pytest.raises(assay.InputError, match=f"`{next(iter(option))}` cannot be"):
        client.run(questions(1), "m", name="r", **option)


def test_none_leaves_an_option_out(client):
    rows = [questions(1)[0] | {"model": "m", "reply": "A"}]
    run = client.judge(rows, name="r", judge=None, key_form=None, budget=None)
    assert [model.accuracy for model in client.report(run.name, models="m").models] == [1]
