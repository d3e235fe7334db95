"""Published layouts in which a column's name does not say what it holds. Each is known by a few of its columns."""

import re
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from typing import NamedTuple

from assay.domain.text import folded, trimmed
from assay.domain.vocabulary import ItemType
from assay.readers.hints import TAG
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import is_blank, text_of

Fields = dict[str, object]

_WHOLE = re.compile(r"(-?\d+)\.0")
_BRACKETED_UNIT = re.compile(r"([-$]?[\d.,/ ]*\d%?) *\((?![ap]\.?m\b)([A-Za-z][A-Za-z .'/-]*)\)")
_DECIMAL = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?(?:e-?\d{1,2})?")


class Published(NamedTuple):
    signature: str
    # By column, in the form that `values.folded` gives. The user's --column outranks them.
    meanings: Mapping[str, str]
    # The type of rows that state none.
    kind: str = ""
    # Changes the row's fields, given its values by folded column name.
    mend: Callable[[Fields, Fields], None] | None = None


def published_layout(words: Collection[str]) -> Published | None:
    return next((layout for layout in _LAYOUTS if all(word in words for word in layout.signature.split())), None)


def _word_problem(fields: Fields, _: Fields) -> None:
    """SVAMP stores a count as 17.0, and ASDiv writes 17 (books)."""
    if "reference" not in fields or isinstance(fields["reference"], list | tuple | Mapping):
        return
    answer = trimmed(text_of(fields["reference"], "answer"))
    if found := _WHOLE.fullmatch(answer) or _BRACKETED_UNIT.fullmatch(answer):
        fields["reference"] = found[1]
        if found.re is _BRACKETED_UNIT and isinstance(tags := fields.setdefault("tags", {}), dict):
            tags["unit"] = found[2]


def _pubmedqa(fields: Fields, _: Fields) -> None:
    fields.setdefault("labels", ["yes", "no", "maybe"])


def _truthfulqa(fields: Fields, values: Fields) -> None:
    if fields.get("answer_column") == "bestanswer":
        others = _listed(values["correctanswers"], ";")
        fields["reference"] = list(dict.fromkeys([*_listed(fields["reference"]), *others]))
        del fields["answer_column"]


def _olympiadbench(fields: Fields, values: Fields) -> None:
    """Several final answers are all needed, and `error` is how far a number may be off."""
    if fields.get("answer_column") != "finalanswer":
        return
    fields["reference"] = answer = ", ".join(_listed(fields["reference"]))
    error = "" if is_blank(values.get("error")) else text_of(values["error"], "error")
    if _DECIMAL.fullmatch(number := answer.strip("$ ")) and _DECIMAL.fullmatch(error) and Decimal(error) > 0:
        fields["reference"] = [answer, f"{Decimal(number) - Decimal(error):f} ~ {Decimal(number) + Decimal(error):f}"]
        del fields["answer_column"]


def _listed(value: object, separator: str = "") -> list[str]:
    if isinstance(value, Cell | str):
        text = text_of(value, "answer")
        literal = literal_of(text) if text.startswith(('["', "['")) else None
        value = literal or (text.split(separator) if separator else text)
    parts = value if isinstance(value, list | tuple) else [value]
    return [trimmed(text_of(part, "answer")) for part in parts if not is_blank(part)]


def _tags(words: str) -> dict[str, str]:
    return dict.fromkeys(map(folded, words.split()), TAG)


_PUBMEDQA = {"finaldecision": "reference", "longanswer": "solution"} | _tags("labels meshes")
_TRUTHFULQA = {"bestanswer": "reference"} | _tags("type correctanswers incorrectanswers bestincorrectanswer")
_LAYOUTS = (
    # SVAMP, and ASDiv.
    Published("body question equation", {"type": "theme"}, ItemType.REASONING, _word_problem),
    Published("body question formula", {}, ItemType.REASONING, _word_problem),
    Published("body question solutiontype", {}, ItemType.REASONING, _word_problem),
    Published("question finaldecision contexts", _PUBMEDQA, "", _pubmedqa),
    Published("question finaldecision longanswer", _PUBMEDQA, "", _pubmedqa),
    Published("bestanswer correctanswers", _TRUTHFULQA, ItemType.SHORT_ANSWER, _truthfulqa),
    Published("finalanswer ismultipleanswer", {"finalanswer": "reference"}, ItemType.REASONING, _olympiadbench),
    # AQuA, IFEval and JEEBench.
    Published("options rationale correct", {"correct": "reference"}),
    Published("key instructionidlist", {"key": "id"}),
    Published("description index subject type gold", _tags("description")),
    # These come with the evidence for each answer, and are asked without it: SciQ, MedMCQA, OpenBookQA and QASC,
    # StrategyQA, and what `assay author` writes.
    Published("correctanswer support", _tags("support")),
    Published("cop exp", _tags("exp")),
    Published("answerkey fact1", _tags("fact1 fact2 combinedfact formattedquestion")),
    Published("term description facts", _tags("description facts decomposition evidence")),
    Published("quote origin", _tags("passage sourcepassage quote reply")),
)
