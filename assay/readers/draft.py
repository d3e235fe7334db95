"""The one form between a `Row` and an `Item`, and how a row's cells are sorted into it."""

import dataclasses
from collections.abc import Sequence

from assay.domain.column_names import column_word
from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.kinds import Kind, kind_named
from assay.readers.answers import boxed_answer, span_texts
from assay.readers.columns import ITEM_WORDS, Layout, layout_of
from assay.readers.content import passage_text
from assay.readers.conversations import CONVERSATION_FIELDS, add_conversation, is_chat
from assay.readers.episodes import add_task
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.item_types import kind_called, kind_implied_by
from assay.readers.literals import literal_of
from assay.readers.options import without_labels
from assay.readers.picture_marks import mentions_pictures, with_marks
from assay.readers.rows import Cell, Flag, Row
from assay.readers.rubrics import add_rubric
from assay.readers.values import is_blank, is_nothing, name_of, text_of, text_or_json
from assay.v1.domain_pb2 import Item

_KEYS = ("reference", "blanks", "answer_index")
_SEVERAL_VALUES = frozenset({"reference", "blanks", "options", "distractors", "label", "answer_index"})
_ANSWERS = ("reference", "blanks", "options", "distractors", "answer_index", "rubric", "marking_notes")
_FLAGGED = {
    Flag.DATE: "a date, which the spreadsheet may have made of what was typed. Format it as text and type it again",
    Flag.PICTURE: "a chart, shape or picture that cannot be used. Insert a plain picture in the question, or use words",
    Flag.EQUATION: "an embedded equation, which the model would not see. Type it as text or LaTeX",
    Flag.NULL: "an unquoted null or ~, which YAML reads as nothing. Put it in quotes if it is text",
}


@dataclasses.dataclass(slots=True)
class Draft:
    """An item in the making. `draft_of` fills in the first part from a row, and `build.read_answer` the second."""

    row: Row
    layout: Layout
    # None leaves the type to be inferred from the question and the answer.
    kind: Kind | None
    # Values as the file wrote them, by the fields in `names`. Blank ones are left out, except a reply.
    cells: dict[str, object]
    # The values of the kind's own columns, and of the columns that are no field.
    data: dict[str, object]
    tags: dict[str, object]
    # Paths, bytes and the like, in the order of their marks.
    pictures: Sequence[object] = ()
    # It is read for its reply, and no model will be asked.
    has_reply: bool = False
    # Where the answer stood, such as "target". Empty for Assay's own `reference`, which is taken as written.
    answer_column: str = ""
    # Only the fields that hold what is said around the question.
    conversation: Item | None = None

    question: str = ""
    options: dict[str, str] = dataclasses.field(default_factory=dict)
    labels: Sequence[str] = ()
    # The alternatives of each blank. An item without blanks has one list of them.
    answers: list[list[str]] = dataclasses.field(default_factory=list)
    # The steps that the answer is the end of, if it came from a worked solution.
    working: str | None = None
    # The answers are letters already, whatever form the file's other keys have.
    lettered: bool = False
    # A reply must choose all of the answers.
    all_needed: bool = False
    keyless: bool = False

    @property
    def lacks_answer(self) -> bool:
        cells = self.cells
        needs_one = not self.keyless and (not self.kind or self.kind.needs_reference)
        return needs_one and "reference" not in cells and "blanks" not in cells


def draft_of(row: Row, *, replies: bool = False, hints: Hints = NO_HINTS) -> Draft:
    if row.fault:
        raise RowError(row.fault)
    if "answer_id" in row.values and "data" in row.values:
        row = _with_own_columns(row)
    values = row.values
    header = tuple(values), replies, tuple(hints.columns.items()) if hints.columns else ()
    layout = layout_of(*header, None)
    kind = _kind_of(row, layout, hints)
    if kind and (kind.columns or kind.question_tags):
        layout = layout_of(*header, kind)
    for rivals in layout.rivals:
        _check_agree(row, *rivals)
    pictures: Sequence[object] = ()
    if layout.pictures or row.pictures or any(map(mentions_pictures, map(values.get, layout.shown))):
        row, pictures = with_marks(row, layout, hints, replies=replies)
        values = row.values
    if row.flags and not hints.read_flagged:
        _check_flags(row, layout)

    cells: dict[str, object] = {}
    for name, column in layout.fields.items():
        value = values[column]
        if (type(value) is str and value[:1].isalnum()) or name == "reply" or not is_blank(value):
            cells[name] = value
    for name in _SEVERAL_VALUES.intersection(cells) if row.tabular else ():
        if not (name == "label" and layout.has_replies):
            cells[name] = Cell(str(cells[name]))
    draft = Draft(row, layout, kind, cells, {}, {}, pictures, replies)
    if "reference" in cells:
        if type(cells["reference"]) is not str:
            cells["reference"] = span_texts(cells["reference"])
        draft.answer_column = layout.answer_column
    else:
        _find_answer(draft)
    if layout.options:
        _add_options(draft, {label: values[c] for label, c in layout.options.items() if not is_blank(values[c])})
    if layout.distractors and (wrong := [values[c] for c in layout.distractors if not is_blank(values[c])]):
        cells["distractors"] = wrong
    if isinstance(nested := cells.get("question"), dict) and nested.keys() == {"stem", "choices"}:
        cells["question"], cells["options"] = nested["stem"], nested["choices"]
    if not cells.keys().isdisjoint(CONVERSATION_FIELDS) or is_chat(cells.get("question")):
        add_conversation(draft)
    if layout.passages:
        _add_passages(draft)
    for column in layout.metadata:
        cells.update(_described(values[column]) | cells)
    if layout.data:
        draft.data = {name: values[column] for name, column in layout.data.items() if not is_blank(values[column])}
    if "rubric" in cells or "marking_notes" in cells or "rubric" in draft.data:
        add_rubric(draft, hints)
    if kind and kind.has_task:
        add_task(draft)
    if layout.tags or "tags" in cells:
        draft.tags |= _nested_tags(cells.get("tags")) | {tag: values[column] for tag, column in layout.tags.items()}
    if layout.published and layout.published.mend:
        layout.published.mend(draft, {word: values[column] for column, word in layout.words.items()})
    if hints.keyless:
        # What stands for a withheld key, such as MMMU's "?", is no key.
        draft.keyless, draft.cells = True, {name: one for name, one in draft.cells.items() if name not in _KEYS}
    return draft


def _with_own_columns(exported: Row) -> Row:
    """An export holds the columns of the item's kind in one object."""
    values = dict(exported.values)
    own = literal_of(data) if isinstance(data := values.pop("data"), str) else data
    if isinstance(own, dict) or is_blank(data):
        return exported._replace(values=values | (own if isinstance(own, dict) else {}))
    return exported


def _kind_of(row: Row, layout: Layout, hints: Hints) -> Kind | None:
    """By the type column, then --type, then a kind's own columns, then the published layout."""
    stated = row.values[layout.fields["type"]] if "type" in layout.fields else None
    if isinstance(stated, str) and (kind := kind_called(stated)):
        return kind
    if hints.type:
        return kind_named(hints.type)
    if stated is not None and not is_blank(stated):
        return None
    filled = layout.claimed and [name for name, column in layout.claimed.items() if not is_nothing(row.values[column])]
    if filled and (kind := kind_implied_by(filled)):
        return kind
    return kind_named(layout.published.type) if layout.published and layout.published.type else None


def _find_answer(draft: Draft) -> None:
    """Makes the reference of an index, a label or a solution's box, in a row that has no other."""
    cells, layout = draft.cells, draft.layout
    if "answer_index" in cells:
        cells["reference"], draft.answer_column = cells.pop("answer_index"), "answerindex"
    elif not draft.lacks_answer:
        return
    elif "label" in cells and not layout.has_replies:
        cells["reference"], draft.answer_column = cells.pop("label"), "label"
    elif not layout.answer_column and isinstance(text := cells.get("solution"), str) and (box := boxed_answer(text)):
        cells["reference"], draft.answer_column = box, "solution"
        # MATH's type is its subject.
        if isinstance(word := cells.get("type"), str) and not kind_called(word) and "theme" not in cells:
            cells["theme"] = cells.pop("type")


def _add_options(draft: Draft, options: dict[str, object]) -> None:
    if not options:
        return
    if "options" in draft.cells:
        raise RowError('the options are both in "options" and in columns of their own. Keep one of the two.')
    # Two cells may well be A. niger and B. subtilis.
    texts = {label: text for label, text in options.items() if isinstance(text, str)}
    draft.cells["options"] = without_labels(texts) if len(texts) == len(options) > 2 else options


def _add_passages(draft: Draft) -> None:
    values, passages = draft.row.values, draft.layout.passages
    texts = {c: passage_text(values[c], told=told) for c, told in passages.items() if not is_blank(values[c])}
    if not texts:
        return
    # Without their names, a premise and a hypothesis could not be told apart.
    draft.cells["passage"] = "\n\n".join(f"{name}: {text}" if len(texts) > 1 else text for name, text in texts.items())
    if draft.conversation and draft.conversation.turns:
        draft.conversation.turns[0] = f"{draft.cells['passage']}\n\n{draft.conversation.turns[0]}"
    elif "question" in draft.cells:
        draft.cells["question"] = f"{draft.cells['passage']}\n\n{text_of(draft.cells['question'], 'question')}"


def _described(metadata: object) -> dict[str, object]:
    """The fields that describe an item, from an object of metadata."""
    entries = literal_of(metadata) if isinstance(metadata, str) else metadata
    if not isinstance(entries, dict):
        return {}
    found = [(ITEM_WORDS.get(column_word(str(name))), text) for name, text in entries.items()]
    ranked = sorted(((known, text) for known, text in found if known and isinstance(text, str)), reverse=True)
    wanted = ("theme", "subtheme", "domain", "solution", "source")
    return {field: text for (field, _), text in ranked if field in wanted and not is_blank(text)}


def _nested_tags(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        return {"tags": value}
    return {name_of(tag, "tag's name"): text for tag, text in value.items() if column_word(str(tag)) != "label"}


def _check_agree(row: Row, field: str, column: str, rival: str) -> None:
    values = row.values[column], row.values[rival]
    if len({"" if is_blank(value) else trimmed(text_or_json(value, field)) for value in values}) > 1:
        raise RowError(
            f"both {quoted(column)} and {quoted(rival)} could hold the {field}. "
            f"Rename one, or choose with --column {quoted(f'{column}={field}')}."
        )


def _check_flags(row: Row, layout: Layout) -> None:
    """A doubtful cell matters only where the model or the judge reads it."""
    answers = {column for field, column in layout.fields.items() if field in _ANSWERS}
    answers |= {*layout.distractors, *layout.options.values(), *layout.data.values(), *layout.task.values()}
    if "label" in layout.fields and "reference" not in layout.fields and not layout.has_replies:
        answers.add(layout.fields["label"])
    asked = {*map(layout.fields.get, ("question", *CONVERSATION_FIELDS)), *layout.passages, *layout.pictures}
    # Programs write null for a whole field that a row lacks.
    answerless = row.values.get("blanks") or layout.data
    optional = {column for field, column in layout.fields.items() if field != "reference" or answerless}
    optional.update(layout.passages, layout.data.values(), layout.task.values())
    for group in (layout.options.values(), layout.distractors):
        if all(is_blank(row.values[column]) for column in group):
            optional.update(group)
    spoken = set(map(layout.fields.get, CONVERSATION_FIELDS))
    for column, flag in row.flags:
        # A message with tool calls has a null content.
        if flag == Flag.NULL and (column in spoken or (column in optional and row.values[column] is None)):
            continue
        if column in answers or (column in asked and flag != Flag.DATE):
            raise RowError(
                f"the cell under {quoted(column)} holds {_FLAGGED[flag]}, or give --read-flagged to read on regardless."
            )
