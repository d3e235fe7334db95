"""An item as a sheet's cells, and the item that edited cells make of it."""

import re
from collections.abc import Mapping

import orjson

from assay.authoring.review.decisions import Record
from assay.client.exports.cells import csv_text
from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.errors import InputError
from assay.readers import read_items
from assay.readers.rows import Cell
from assay.readers.writing import content_of
from assay.v1.domain_pb2 import Item

SOURCE_COLUMNS = ("quote", "source_passage", "source")

_CONTENT = ("question", "options", "reference", "blanks")
_SEPARATORS = re.compile(r";;|；；|\|\||｜｜|^\[|^#")
_BLANK = re.compile(r"[_＿]{3,}")
_SPACES = re.compile(r"\s+")


def item_of(row: Mapping[str, object]) -> Item:
    try:
        return next(iter(read_items([row])))
    except InputError as error:
        raise RowError(str(error).removeprefix("row 1: ")) from None


def cells_of(item: Item) -> dict[str, str]:
    return {
        "id": item.id,
        "question": item.question,
        **{option.label: option.text for option in item.options},
        "answer": _answer(item),
        "quote": item.tags.get("quote", ""),
        "source_passage": item.tags.get("source_passage", ""),
        "source": item.source,
        "type": item.type,
        "theme": item.theme,
        "solution": item.solution,
    }


def written(text: str, *, csv: bool) -> str:
    """The cell's text. Only CSV needs an apostrophe to keep it from becoming a formula or a date."""
    cell = csv_text(text, "items.jsonl")[0]
    return cell if csv or text.startswith("'") else cell.removeprefix("'")


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and csv_text(cell[1:], "")[0].startswith("'") else cell


def changes(row: Record, cells: Mapping[str, str]) -> dict[str, str]:
    """The cells that differ from what the sheet showed. A column that was deleted changes nothing."""
    shown = cells_of(item_of(row))
    return {
        column: unguarded(text)
        for column, text in cells.items()
        if (column in shown or len(column) == 1)
        and _compared(text) != _compared(written(shown.get(column, ""), csv=True))
    }


def edited(row: Record, changed: Mapping[str, str]) -> Record:
    """The row with those cells changed, or the same row if they only spell it differently, as TRUE does true."""
    if fixed := [column for column in SOURCE_COLUMNS if column in changed]:
        raise RowError(
            f"the {fixed[0]} is not this item's, and cannot be edited. Undo the change, or the sorting of some "
            "columns without the others."
        )
    if empty := [column for column in ("question", "answer", "type", "theme") if changed.get(column) == ""]:
        raise RowError(f"the {empty[0]} is empty. Fill it in, or reject the item.")
    old = item_of(row)
    draft: Record = {"type": old.type, "theme": old.theme, "solution": old.solution, **content_of(old)}
    for column, text in changed.items():
        if column == "answer":
            draft.pop("reference", None)
            draft.pop("blanks", None)
            draft["blanks" if text.startswith('[["') else "reference"] = Cell(text)
        elif len(column) == 1:
            draft["options"] = draft.get("options", {}) | {column: text}
        else:
            draft[column] = text
    draft["options"] = {label: text for label, text in draft.get("options", {}).items() if text}
    new = item_of(draft)
    if (new.type, new.theme, new.solution, content_of(new)) == (old.type, old.theme, old.solution, content_of(old)):
        return row
    _check(new)
    rest = {name: value for name, value in row.items() if name not in (*_CONTENT, "type", "theme", "solution")}
    solution = {"solution": new.solution} if new.solution else {}
    return {"id": row["id"], "type": new.type, "theme": new.theme, **content_of(new), **solution, **rest}


def _check(item: Item) -> None:
    texts = [option.text for option in item.options]
    if repeated := [text for n, text in enumerate(texts) if text in texts[:n]]:
        raise RowError(f"two options are both {quoted(repeated[0])}. Change one.")
    blanks, answers = len(_BLANK.findall(item.question)), len(item.blanks) or 1
    if item.type == "fill_blank" and blanks and blanks != answers:
        raise RowError(f"the question has {blanks} blanks and the answer {answers}. Put ;; between the answers.")


def _answer(item: Item) -> str:
    blanks = [list(blank.references) for blank in item.blanks] or [list(item.references)]
    if any(_SEPARATORS.search(text) for blank in blanks for text in blank):
        return orjson.dumps(blanks if item.blanks else blanks[0]).decode()
    return " ;; ".join(" || ".join(blank) for blank in blanks)


def _compared(cell: str) -> str:
    # Saving a sheet changes line ends, trims cells and may drop a leading apostrophe, which is no edit.
    return _SPACES.sub(" ", trimmed(cell)).lstrip("' ")
