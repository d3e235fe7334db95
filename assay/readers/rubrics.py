"""Whether a row's marking scheme makes it a rubric item, or is notes for the judge of an item with a key."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted, trimmed
from assay.kinds import BUILT_IN
from assay.kinds.rubric import Criterion, Rubric, rubric_json
from assay.readers.hints import Hints
from assay.readers.literals import literal_of
from assay.readers.marking_schemes import Scheme, is_laid_out, read_scheme
from assay.readers.values import is_blank, is_nothing, text_of, text_or_json

if TYPE_CHECKING:
    from assay.readers.draft import Draft

RUBRIC, NOTES = "rubric", "marking_notes"
MAX_CHARACTERS = 50_000
_WORDS = ("criterion", "criteria", "description", "text", "标准")
_POINTS = ("points", "point", "marks", "weight", "score", "分值")


def add_rubric(draft: "Draft", hints: Hints) -> None:
    cells, kind, fields = draft.cells, draft.kind, draft.layout.fields
    given = {name: cells.pop(name, None) for name in (RUBRIC, NOTES)}
    if isinstance(kind, Rubric) and RUBRIC in draft.data:
        given[RUBRIC] = draft.data.pop(RUBRIC)
    given = {name: value for name, value in given.items() if not is_nothing(value)}
    if not given:
        return
    field = next(iter(given))
    column, notes = fields.get(field, field), [_text(value) for value in given.values()]
    if len(notes) == 1 and notes[0].isdecimal():  # It numbers a rubric that is kept elsewhere.
        draft.tags[column] = notes[0]
        return
    if kind and not (kind.needs_reference or isinstance(kind, Rubric)):
        if field == RUBRIC:
            raise RowError(
                f"the type {kind.name} is not marked by a rubric. Give --column {quoted(f'{column}=tag')}, "
                "or make it an item of its own."
            )
        draft.tags[column] = notes[0]
        return
    keyed = "reference" in cells or "blanks" in cells
    # Assay's own rows state their type, and the user may say what a column is.
    as_written = field == NOTES and (hints.meaning_of(column) == NOTES or (column == NOTES and bool(kind)))
    closed = not cells.keys().isdisjoint(("options", "distractors", "labels", "blanks")) or bool(
        kind and not kind.free_text
    )
    if isinstance(kind, Rubric) or not (as_written or closed):
        try:
            scheme = _scheme(given[field], notes[0])
        except RowError as error:
            if keyed and not (isinstance(kind, Rubric) or notes[0].startswith(("[", "{")) or is_laid_out(notes[0])):
                cells[NOTES] = "\n".join(notes)
                return
            keep = f", or give --column {quoted(f'{column}={NOTES}')} to mark against the reference" if keyed else ""
            raise RowError(f"under {quoted(column)}, {error}{keep}.") from None
        if isinstance(kind, Rubric) or not keyed or _is_rubric(scheme, field, notes[0]):
            draft.kind = BUILT_IN[Rubric.name]
            draft.data[RUBRIC] = rubric_json(scheme.criteria or [Criterion(notes[0], 1)])
            notes[0] = scheme.guidance if scheme.criteria else ""
    if any(notes):
        cells[NOTES] = "\n".join(filter(None, notes))


def _is_rubric(scheme: Scheme, field: str, text: str) -> bool:
    """Beside a reference. "Accept Ce" and "1 mark for the right answer" are notes, however they are laid out."""
    earning = [points for _, points in scheme.criteria if points > 0]
    if scheme.has_points:
        return bool(earning) and (len(scheme.criteria) > 1 or scheme.is_list)
    if scheme.is_list:
        return len(earning) > 1 and (field == RUBRIC or not scheme.guidance)
    return len(earning) > 1 and field == RUBRIC and not scheme.guidance and not text.endswith((".", "。"))


def _text(value: object) -> str:
    if len(text := trimmed(text_or_json(value, "rubric"))) > MAX_CHARACTERS:
        raise RowError(f"the rubric or its notes are over {MAX_CHARACTERS:,} characters long. Shorten them.")
    return text


def _scheme(value: object, text: str) -> Scheme:
    entries = value if isinstance(value, list | tuple | Mapping) else literal_of(text)
    if entries is None and text.startswith(("[{", '["', '{"')):
        raise RowError("the list is not valid JSON. Check its commas, quotes and brackets")
    if isinstance(entries, Mapping):
        is_one = any(folded(str(name)) in _WORDS for name in entries)
        entries = [entries] if is_one else [{"criterion": words, "points": n} for words, n in entries.items()]
    if not isinstance(entries, list | tuple):
        return read_scheme(text)
    if all(isinstance(entry, str) for entry in entries):
        return read_scheme("\n".join(" ".join(entry.split()) for entry in entries))._replace(is_list=True)
    return Scheme([one for one in map(_criterion, entries) if one.points], "", has_points=True, is_list=True)


def _criterion(entry: object) -> Criterion:
    fields = {folded(str(name)): value for name, value in entry.items()} if isinstance(entry, Mapping) else {}
    words = next((fields[name] for name in _WORDS if not is_blank(fields.get(name))), None)
    points = next((fields[name] for name in _POINTS if not is_blank(fields.get(name))), 1)
    try:
        return Criterion(trimmed(text_of(words, "criterion")), float(text_of(points, "points")))
    except (RowError, ValueError):
        shown = quoted(str(entry if words is None else words))
        raise RowError(f'{shown} is no criterion with its points. Write {{"criterion": "…", "points": 2}}') from None
