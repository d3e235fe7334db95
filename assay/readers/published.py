"""Published layouts in which a column's name does not say what it holds. Each is known by a few of its columns."""

import re
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from assay.domain.text import folded, trimmed
from assay.domain.vocabulary import ItemType
from assay.readers.hints import TAG
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import is_blank, is_nothing, text_of

if TYPE_CHECKING:
    from assay.readers.draft import Draft

_WHOLE = re.compile(r"(-?\d+)\.0")
_BRACKETED_UNIT = re.compile(r"([-$]?[\d.,/ ]*\d%?) *\((?![ap]\.?m\b)([A-Za-z][A-Za-z .'/-]*)\)")
_AROUND_WORKING = re.compile(r"\AA: | The answer is \([A-J]\)\.?\Z")
_DECIMAL = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?(?:e-?\d{1,2})?")


class Published(NamedTuple):
    signature: str
    # By column, in the form that `text.folded` gives. The user's --column outranks them.
    meanings: Mapping[str, str]
    # The type of rows that state none.
    type: str = ""
    # Changes the row's draft, given its values by folded column name.
    mend: Callable[["Draft", Mapping[str, object]], None] | None = None


def published_layout(words: Collection[str]) -> Published | None:
    return next((layout for layout in _LAYOUTS if all(word in words for word in layout.signature.split())), None)


def _word_problem(draft: "Draft", _: object) -> None:
    """SVAMP stores a count as 17.0, and ASDiv writes 17 (books)."""
    if "reference" not in draft.cells or isinstance(draft.cells["reference"], list | tuple | Mapping):
        return
    answer = trimmed(text_of(draft.cells["reference"], "answer"))
    if found := _WHOLE.fullmatch(answer) or _BRACKETED_UNIT.fullmatch(answer):
        draft.cells["reference"] = found[1]
        if found.re is _BRACKETED_UNIT:
            draft.tags["unit"] = found[2]


def _pubmedqa(draft: "Draft", _: object) -> None:
    draft.cells.setdefault("labels", ["yes", "no", "maybe"])


def _truthfulqa(draft: "Draft", values: Mapping[str, object]) -> None:
    if draft.answer_column == "bestanswer":
        others = _listed(values["correctanswers"], ";")
        draft.cells["reference"] = list(dict.fromkeys([*_listed(draft.cells["reference"]), *others]))
        draft.answer_column = ""


def _olympiadbench(draft: "Draft", values: Mapping[str, object]) -> None:
    """Several final answers are all needed, and `error` is how far a number may be off."""
    if draft.answer_column != "finalanswer":
        return
    draft.cells["reference"] = answer = ", ".join(_listed(draft.cells["reference"]))
    error = "" if is_blank(values.get("error")) else text_of(values["error"], "error")
    if _DECIMAL.fullmatch(number := answer.strip("$ ")) and _DECIMAL.fullmatch(error) and Decimal(error) > 0:
        draft.cells["reference"] = [
            answer,
            f"{Decimal(number) - Decimal(error):f} ~ {Decimal(number) + Decimal(error):f}",
        ]
        draft.answer_column = ""


def _mt_bench(draft: "Draft", _: object) -> None:
    """It has a reference for each turn, and only the last turn is graded."""
    listed = draft.cells.get("reference")
    listed = literal_of(listed.text) if isinstance(listed, Cell) else listed
    if draft.conversation and isinstance(listed, list) and len(listed) == len(draft.conversation.turns) + 1:
        del draft.cells["reference"]
        if not is_blank(listed[-1]):
            draft.cells["reference"] = listed[-1]


def _healthbench(draft: "Draft", values: Mapping[str, object]) -> None:
    themes = [tag.removeprefix("theme:") for tag in _listed(values["exampletags"]) if tag.startswith("theme:")]
    if themes:
        draft.cells.setdefault("theme", themes[0])


def _mbpp(draft: "Draft", values: Mapping[str, object]) -> None:
    lines = [line for name in _MBPP_TESTS if not is_blank(values.get(name)) for line in _listed(values[name])]
    draft.data.setdefault("test", "\n".join(lines))
    draft.tags = {tag: value for tag, value in draft.tags.items() if folded(tag) not in _MBPP_TESTS}


def _mmlu_pro(draft: "Draft", _: object) -> None:
    """Its examples are padded to ten options with N/A, and their working stands between an "A:" and the key."""
    options = draft.cells.get("options")
    while isinstance(options, list) and options[-1:] == ["N/A"] and "solution" in draft.cells:
        draft.cells["options"] = options = options[:-1]
    if isinstance(working := draft.cells.get("solution"), str):
        draft.cells["solution"] = _AROUND_WORKING.sub("", working)


def _mmmu(draft: "Draft", _: object) -> None:
    """An open question's options are the text [], and its answer may be a list of alternatives as Python prints it."""
    if "options" in draft.cells and is_nothing(draft.cells["options"]):
        del draft.cells["options"]
    if "options" not in draft.cells and "reference" in draft.cells:
        draft.cells["reference"], draft.answer_column = _listed(draft.cells["reference"]), ""


def _export(draft: "Draft", _: object) -> None:
    """Assay's own export writes a reference as one text, which has to be parted again."""
    if (reference := draft.cells.pop("reference", None)) is None:
        return
    blanks = text_of(reference, "answer")
    several = " ; " in blanks and draft.kind is not None and draft.kind.has_blanks
    parted = [blank.split(" | ") for blank in (blanks.split(" ; ") if several else [blanks])]
    draft.cells["blanks" if several else "reference"] = parted if several else parted[0]
    draft.answer_column = ""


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
_MBPP_TESTS = ("testimports", "testsetupcode", "testlist")
_CODE = {"taskid": "id", "canonicalsolution": "solution", "code": "solution"}
_MBPP = _CODE | _tags("testimports testsetupcode testlist challengetestlist sourcefile")
_LAYOUTS = (
    # SVAMP, and ASDiv.
    Published("body question equation", {"type": "theme"}, ItemType.REASONING, _word_problem),
    Published("body question formula", {}, ItemType.REASONING, _word_problem),
    Published("body question solutiontype", {}, ItemType.REASONING, _word_problem),
    Published("question finaldecision contexts", _PUBMEDQA, "", _pubmedqa),
    Published("question finaldecision longanswer", _PUBMEDQA, "", _pubmedqa),
    Published("bestanswer correctanswers", _TRUTHFULQA, ItemType.SHORT_ANSWER, _truthfulqa),
    Published("finalanswer ismultipleanswer", {"finalanswer": "reference"}, ItemType.REASONING, _olympiadbench),
    Published("options answerindex cotcontent", {"cotcontent": "solution"}, "", _mmlu_pro),
    Published("options imgtype topicdifficulty subfield", {"subfield": "subtheme"}, "", _mmmu),
    Published("questionid category turns reference", {}, "", _mt_bench),
    Published(
        "promptid rubrics exampletags", {"promptid": "id"} | _tags("exampletags idealcompletionsdata"), "", _healthbench
    ),
    Published(
        "answerid itemid grading outcome", {"itemid": "id"} | _tags("id extracted reason judge checks"), "", _export
    ),
    # MBPP, its sanitized part, HumanEval, and the samples that HumanEval's own harness reads.
    Published("text testlist", _MBPP | {"text": "question"}, "code", _mbpp),
    Published("testlist", _MBPP, "code", _mbpp),
    Published("test entrypoint", _CODE),
    Published("taskid completion", {"taskid": "id"}),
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
