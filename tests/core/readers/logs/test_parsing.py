import random
import zipfile

import pytest

from assay.errors import InputError
from assay.readers import read_replies
from assay.readers.logs import archive, records
from assay.readers.logs.lm_eval_questions import own_part
from assay.readers.logs.prompts import split_options
from tests.core.readers.logs.regenerate import WRITTEN


@pytest.mark.parametrize("pattern", ["several/*.eval", "failed/*.eval", "sums/*.json"])
def test_a_log_that_is_cut_short_is_refused(tmp_path, pattern):
    [log] = (WRITTEN / "inspect").glob(pattern)
    data, draw = log.read_bytes(), random.Random(1)
    for _ in range(10):
        (tmp_path / log.name).write_bytes(data[: draw.randrange(100, len(data) * 3 // 4)])
        with pytest.raises(InputError, match="damaged"):
            list(read_replies(tmp_path / log.name))


def test_a_damaged_member_is_refused(tmp_path):
    [log] = WRITTEN.glob("inspect/several/*.eval")
    data = bytearray(log.read_bytes())
    data[data.index(b"samples/") + 500] ^= 0xFF
    (tmp_path / "log.eval").write_bytes(data)
    with pytest.raises(InputError, match="cannot be unpacked"):
        list(read_replies(tmp_path))


@pytest.mark.parametrize(("limit", "message"), [("_ALWAYS_ALLOWED", "expands over"), ("RECORD_BYTES", "is over")])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(archive, limit, 1000)
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_BZIP2) as packed:
        packed.writestr("header.json", " " * 1_000_000)
    with pytest.raises(InputError, match=message):
        list(read_replies(tmp_path / "log.eval"))


def test_a_json_log_past_the_limit_is_pointed_to_the_archive_format(monkeypatch):
    monkeypatch.setattr(records, "JSON_BYTES", 1000)
    with pytest.raises(InputError, match="convert --to eval"):
        list(read_replies(next(WRITTEN.glob("inspect/sums/*.json"))))


def test_the_last_options_in_a_prompt_are_the_items():
    prompt = "Old?\nA) x\nB) y\nANSWER: A\n\nNew?\n(A) two\nlines\n(B) z\nA:"
    assert split_options(prompt) == ("Old?\nA) x\nB) y\nANSWER: A\n\nNew?", {"A": "two\nlines", "B": "z"})


@pytest.mark.parametrize(
    ("template", "asked", "question"),
    [
        ("Question: {{text}}\nAnswer:", "Question: {text}\nAnswer:<|im_end|>", "{text}"),
        (
            "Translate: {{text}} (formally)\nAnswer:",
            "Translate: {text} (formally)\nAnswer:",
            "Translate: {text} (formally)",
        ),
        ("text", "{text}", "{text}"),
        ("def ask(doc):\n return doc['text'] if doc['key'] else ''", "Q: {text}\nA:", "{text}"),
    ],
)
def test_a_question_leaves_out_the_examples_before_it(template, asked, question):
    doc = {"text": "Where does the old lighthouse stand?", "key": "north"}
    prompt = asked.format(text="Where does moss grow?") + " north\n\n" + asked.format(**doc)
    assert own_part(prompt, doc, template)[0] == question.format(**doc)
