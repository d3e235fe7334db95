import numpy as np
import pytest

from assay import to_plain
from assay.errors import InputError
from assay.messages import Topic, about, joined, msg, page, plural, translate
from assay.messages.wire import add_problems, encoded
from assay.v1.domain_pb2 import Progress, Translatable, Verdict

FAILED = '{failed} of the calls to "{model}" failed. The first: {cause}'


def translations(message):
    return [(text, said["zh"]) for text, said in page.translations(message)]


def stored(message):
    return type(message).FromString(message.SerializeToString())


@pytest.mark.parametrize("name", ["{cause}", "{0.__class__}", "{", "Model", "%s $&"])
def test_an_argument_is_neither_a_template_nor_an_id(name):
    progress = Progress()
    add_problems(progress, msg(FAILED, failed=np.int64(2), model=name, cause=name))
    assert translations(stored(progress)) == [
        (f'2 of the calls to "{name}" failed. The first: {name}', f"对“{name}”的调用有 2 次失败。第一次：{name}")
    ]


def test_a_message_within_a_message_is_translated_too():
    models = joined([msg("{model} (simulated)", model="a"), "b", "c"])
    note = msg(
        "{figure} of {models}: {reason}.", figure=msg("Accuracy"), models=models, reason=msg("the decision is settled")
    )
    assert note == "Accuracy of a (simulated), b, c: the decision is settled."
    assert translations(stored(Progress(notices=[note], translatable=encoded(note)))) == [
        (note, "准确率（a（模拟）、b、c）：决策已确定。")
    ]


def test_the_page_has_its_own_wording_and_the_terminal_keeps_its_way_out():
    advice = msg("No model has more than one point yet. Run one again under a new --name.")
    unshown = about(Topic.TERMINAL, msg("Format compliance: no reply was checked against a format."))
    cut = msg("{names} and {more:,} more", names="a", more=2, unnamed="b, c")
    progress = Progress()
    add_problems(progress, advice, unshown, cut)
    said = dict(page.translations(stored(progress)))
    assert "--name" in progress.problems[0]
    assert said[advice]["en"] == "No model has more than one point yet. Each new run of a model adds one."
    assert said[unshown] == {"en": "", "zh": "", "topic": "terminal"}
    assert (said[cut]["en"], said[cut]["whole"]["en"]) == ("a and 2 more", "a, b, c")


def test_plurals_share_one_translation():
    texts = [plural("{count:,} answer", "{count:,} answers", count) for count in (1, 1200)]
    assert texts == ["1 answer", "1,200 answers"]
    assert [translate(text, "zh") for text in texts] == ["1 条回答", "1,200 条回答"]


def test_an_error_keeps_its_message_translatable():
    assert translate(str(InputError(msg("The reply is empty."))), "zh") == "回复为空。"


def test_a_reason_stored_without_an_id_is_translated_only_if_it_has_no_arguments():
    assert translations(Verdict(reason="The reply is empty.")) == [("The reply is empty.", "回复为空。")]
    assert translations(Verdict(reason="The reply answers A; the key is B.")) == []


@pytest.mark.parametrize(
    ("template", "arguments"),
    [
        ("{a:>9999999999}", '{"a": 1}'),
        (FAILED, '{"failed": 1}'),
        (FAILED, "[1]"),
        (FAILED, "{"),
        (FAILED, '{"model": []}'),
    ],
)
def test_an_id_or_arguments_that_this_version_does_not_know_leave_the_english(template, arguments):
    assert (
        translations(Verdict(reason="Why.", translatable=[Translatable(id=template, arguments_json=arguments)])) == []
    )


def test_plain_data_has_only_the_english():
    progress = Progress()
    add_problems(progress, msg(FAILED, failed=1, model="a", cause="b"))
    assert "translatable" not in to_plain(progress)
