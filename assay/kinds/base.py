"""What Assay needs to know about a kind of item."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Literal

from assay.domain.conversations import conversation_digest
from assay.domain.json_values import RowError
from assay.domain.language import Language
from assay.domain.rulings import JudgeCase, Ruling
from assay.v1.domain_pb2 import Item, ReplyCheck

Prompts = Mapping[str, Mapping[str, str]]
"""Templates by language, then by name, as in a `--prompts` file."""

_ANSWER_LINE = re.compile(r"(?:^|[\"'`“‘「:：])[ \t*]{0,8}+(?:answer|答案)\*{0,2}[:：]", re.IGNORECASE | re.MULTILINE)
_ANSWER_CUE = re.compile(r"\n[ \t]*+(?:answer|答案)[:：]\Z", re.IGNORECASE)
_ASKS_CONFIDENCE = re.compile("confidence|置信度", re.IGNORECASE)
_ANSWER = {"en": "Answer: {answer}", "zh": "答案：{answer}"}
_CONFIDENCE = {"en": "\nConfidence: {confidence}", "zh": "\n置信度：{confidence}"}


class Kind:
    """How an item is checked and asked. The defaults suit a question with a reference answer in free text."""

    name: str = ""
    """What an item's `type` says."""
    aliases: Sequence[str] = ()
    """Other words for it in a file's type column, in lower case and without spaces, hyphens or underscores."""
    prompts: Prompts = MappingProxyType({})
    """A language that is missing gets the templates of the first."""
    question_columns: Sequence[str] = ()
    """Columns of its own that the model is shown. They are kept in `Item.data`, and are placeholders in templates."""
    key_columns: Sequence[str] = ()
    """Columns of its own that only grading reads. They are kept in `Item.data`, and changing one regrades the item."""
    question_tags: Mapping[str, Sequence[str]] = MappingProxyType({})
    """Tags that the model is shown, each with the names that its column may have."""
    needs_reference: bool = True
    json_reference: bool = False
    """A reference is a JSON value. It is kept as JSON text, and is never split into blanks."""
    has_options: bool = False
    """An item may have lettered options, or labels."""
    has_blanks: bool = False
    """An item may have several blanks."""
    has_task: bool = False
    """The item is played in an environment. A row's other columns are its `task`, and no judge is asked."""
    checked_by_program: bool = False
    """Its grader's check is the only verdict that there can be, so no judge is asked."""
    runs_code: bool = False
    """Its grader needs a sandbox, and a run is refused where there is none."""

    closed: bool = False
    """The answer is one of a few that `choices` lists."""
    free_text: bool = False
    """The answer can be worded in many ways, so rules leave much to a judge."""
    ability: Literal["objective", "subjective", ""] = ""
    """The side of CREA-Eval's decoupling that it counts for. Subjective items also get the short-answer F-score."""
    has_marks: bool = False
    """A judging model marks the working too, as in SuperCLUE-Science."""
    has_criteria: bool = False
    """Its checks are matters of judgement with points, which people can decide and audits compare."""
    judge_prompt: str = "short_answer"
    """Which of the judge's prompts asks a model for a verdict."""
    reply_tokens: int = 200
    """The length of a reply that a dry run assumes."""

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return *self.question_columns, *self.key_columns

    @cached_property
    def has_fixed_choices(self) -> bool:
        """Every item has the same choices, such as true and false."""
        return self.closed and not self.has_options

    def asked(self, item: Item) -> str:
        """The question with the kind's own columns and the conversation. Items often differ only in those."""
        own = [item.data.get(name, "") for name in self.question_columns]
        return "\n".join([item.question, *own, *conversation_digest(item)])

    def shown(self, item: Item) -> list[str]:
        """What the model is shown of the kind's own columns and tags."""
        own = [item.data.get(name, "") for name in self.question_columns]
        return own + [item.tags[name] for name in self.question_tags if item.tags.get(name)]

    def is_implied_by(self, filled: Collection[str]) -> bool:
        """Whether a row that states no type is of this kind, given which of its own columns the row fills."""
        return bool(filled)

    def read_key(self, answers: list[str], options: Mapping[str, str], letters_of: Callable[[str], str]) -> list[str]:
        """The references as `check` wants them, from the answers as a file spelled them.

        `options` are the row's, by letter, and `letters_of` gives those that an answer such as "2" or "(b)" names.
        """
        return answers

    def read_data(self, cells: Mapping[str, str], literal_of: Callable[[str], object]) -> Mapping[str, str]:
        """`Item.data`, from the kind's own cells. `literal_of` reads a list or an object as Python prints it."""
        return cells

    def check(self, item: Item) -> None:
        """Raise `RowError` with the cause and the way out, if the item cannot be asked or graded."""
        if not self.has_blanks and item.blanks:
            raise RowError(
                f"the answer has {len(item.blanks)} blanks but the type is {self.name}. "
                "Give one answer, or make the type fill_blank."
            )
        if not self.has_options and (item.options or item.labels):
            raise RowError(f"the type is {self.name} but the row has options. Remove them, or make the type choice.")

    def grade(self, case: JudgeCase) -> Ruling | None:
        """The ruling, or None to hand the reply to the run's judge. Built-in kinds have their own graders."""
        return None

    def template_name(self, item: Item) -> str:
        return self.name

    def values(self, item: Item) -> dict[str, str]:
        """What the placeholders of the item's template stand for."""
        return {"question": item.question, **{name: item.data.get(name, "") for name in self.question_columns}}

    def placeholders(self, template_name: str) -> tuple[list[str], list[str]]:
        """Those that a user's own template must have, and the others that it may have."""
        return ["question", *self.question_columns], []

    def asks_for_format(self, template: str) -> bool:
        """Whether the template asks for the format that the grader's `format_ok` checks."""
        return _asks_for_answer_line(template)

    def example_answer(self, item: Item, language: Language) -> str:
        """The right answer, as a few-shot example gives it. An item without one cannot be an example."""
        return item.references[0] if item.references else item.solution

    def example_reply(self, template: str, language: Language) -> str:
        """The template of a few-shot example's reply, for a prompt that asks for the usual format."""
        return _ANSWER[language] + _CONFIDENCE[language] * bool(_ASKS_CONFIDENCE.search(template))

    def choices(self, item: Item) -> Sequence[str]:
        """What a closed item's answer is chosen from, as a verdict's `extracted` spells it."""
        return ()

    def checks(self, item: Item) -> list[ReplyCheck]:
        """The item's instructions, criteria or tests, in the order of a verdict's, and checked against no reply."""
        return []

    def chance(self, item: Item) -> float | None:
        """The accuracy of a blind guess."""
        return len(set(item.references[:])) / len(self.choices(item)) if self.closed else None

    def key_named(self, item: Item, typed: str) -> str | None:
        """The key that a person means by what they typed, or None if the item can have no such key."""
        choices = self.choices(item)
        return typed if typed in choices else next((c for c in choices if c.casefold() == typed.casefold()), None)


def prompts_beside(module_file: str) -> Prompts:
    """The templates in the TOML file that has a module's name."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=256)
def _asks_for_answer_line(template: str) -> bool:
    # A prompt that ends in "Answer:" asks the model to go on from there, not to write it again.
    return _ANSWER_LINE.search(_ANSWER_CUE.sub("", template.rstrip())) is not None
