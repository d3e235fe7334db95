import pytest

from assay.domain.vocabulary import ItemType
from assay.errors import InputError
from assay.prompts import asks_for_format, built_in_templates, prompt_for
from assay.prompts.custom import read_custom, with_custom
from assay.v1.domain_pb2 import Item


def test_only_placeholders_are_filled_and_only_the_named_template_changes():
    text = r'{question} \boxed{} \text{kg} {"a": {"b": 1}} {{word}} 100%s $x {'
    templates = with_custom(read_custom({"en": {"fill_blank": text}}))
    assert prompt_for(Item(type="fill_blank", question="{blanks}"), templates) == text.replace(
        "{question}", "{blanks}"
    ).replace("{{word}}", "{word}")
    assert templates["zh"] == built_in_templates()["zh"]
    assert built_in_templates()["en"]["fill_blank"] != text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[en]\nchoice = '{question}'", "lacks {options}"),
        (b"[en]\nreasoning = '{question} {answer}'", "unknown placeholder {answer}"),
        (b"[en]\nreasoning = '{question} {question.__class__}'", "unknown placeholder"),
        (b"[en]\nreasoning = '{question} {question:>99999999}'", "unknown placeholder"),
        (b"[en]\nreasoning = '{{question}}'", "single braces"),
        (b'[en]\nreasoning = "{question} \\boxed{}"', "control character"),
        (b"[en]\nessay = '{question}'", "is no template"),
        (b"[fr]\nreasoning = '{question}'", "no known language"),
        (b"reasoning = '{question}'", "not a table"),
        (b"[en", "not TOML"),
        (b"\x89PNG\r\n\x1a\n\0\0", "unknown encoding"),
        (b"", "no template"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.toml") as error:
        read_custom(tmp_path / "mine.toml")
    assert message in str(error.value)


def test_a_custom_prompt_may_list_the_labels_and_other_prompts_keep_the_word():
    custom = read_custom({"en": {"labels": "{question} Say {labels}.", "reasoning": r"{question} \text{labels}"}})
    templates = with_custom(custom)
    assert prompt_for(Item(type="choice", question="Q", labels=["a", "b"]), templates) == 'Q Say "a", "b".'
    assert prompt_for(Item(type="reasoning", question="Q"), templates) == r"Q \text{labels}"


@pytest.mark.parametrize("kind", ItemType)
@pytest.mark.parametrize("question", ["Why?", "为什么？"])
def test_every_built_in_prompt_asks_for_the_format(kind, question):
    assert asks_for_format(Item(type=kind, question=question), built_in_templates())


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("{question}\nEnd with\nAnswer: <it>", True),
        ('{question} The last line must be "ANSWER: X".', True),
        ("{question}\nAnswer:", False),
        ("Give the answer: {question}", False),
    ],
)
def test_a_custom_prompt_may_not_ask_for_the_format(text, asks):
    assert asks_for_format(Item(type="reasoning"), with_custom({"en.reasoning": text})) is asks
