"""Which pictures a row has, and where each goes. Its texts get `<image 1>` and so on, in the order of the item's."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import count

from assay.domain.column_names import LIKELY_PICTURES
from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_PICTURES
from assay.domain.text import quoted
from assay.readers.columns import Layout
from assay.readers.content import texts_in
from assay.readers.hints import Hints
from assay.readers.picture_sources import is_picture, listed_in, pictures_listed
from assay.readers.rows import PICTURE_TEXT, Flag, Row
from assay.readers.values import is_blank

# MMMU's marks, which other text hardly holds, and OlympiadBench's.
_SURE_MARK = re.compile(r"<image \d+>|<img_\d+>")
# One without a number of the row's, such as LLaVA's <image>, stands for the next picture.
_MARK = re.compile(r"<(?:image|图片?)[ _]?(\d{1,9})>|<img_\d+>|<image>", re.IGNORECASE)
# The types of a message's part, in OpenAI's two APIs, Anthropic's, chat templates and Assay's exports.
_PARTS = ("image_url", "input_image", "image", "picture")
# A tool's arguments may look like anything.
_ARGUMENTS = ("arguments", "input")
_WRITTEN_PART = re.compile(rf"""["']type["']\s*:\s*["'](?:{"|".join(_PARTS)})["']""")
_WAY_OUT = 'Give it in a column named "image", or give --read-flagged to read on regardless.'


def mentions_pictures(value: object) -> bool:
    """Quick, as it sees every row."""
    if type(value) is str:
        return "<im" in value or value.startswith("data:") or bool(value[:1] == "[" and _WRITTEN_PART.search(value))
    if isinstance(value, (list, tuple)):
        return any(map(mentions_pictures, value))
    if isinstance(value, (dict, Mapping)) and (
        value.get("type") in _PARTS or any(map(mentions_pictures, value.values()))
    ):
        return True
    return is_picture(value)


def with_marks(row: Row, layout: Layout, hints: Hints, *, replies: bool) -> tuple[Row, list[object]]:
    """The row without pictures among its values, and the pictures. One that nobody is shown leaves a flag."""
    values, flags, marks = dict(row.values), list(row.flags), _Marks()
    embedded: defaultdict[str, list[object]] = defaultdict(list)
    for column, picture in row.pictures:
        embedded[column].append(picture)
    for column, number in sorted(layout.pictures.items(), key=lambda entry: entry[1] is None):
        for picture in pictures_listed(embedded.pop(column, None) or values[column]):
            marks.add(picture, number)
    for column, pictures in embedded.items():
        text = "" if is_blank(values[column]) else str(values[column]).removesuffix(PICTURE_TEXT)
        marked = bool(_MARK.search(text))
        if text and not marked and column in (layout.fields.get("options"), layout.fields.get("distractors")):
            raise RowError(
                f"cannot tell which option under {quoted(column)} a picture belongs to. "
                "Give each option a column of its own, or write <image 1> and so on where they go."
            )
        is_asking = column in [layout.fields.get(field) for field in ("question", "messages", "history", "turns")]
        if column in layout.shown and not (text and (is_asking or marked)):
            values[column] = [text, *pictures] if text else pictures
        elif column in layout.shown or _goes_with_question(column, layout):
            values[column] = text
            for picture in pictures_listed(pictures):
                marks.add(picture)
        else:
            flags.append((column, Flag.PICTURE))
            if column not in layout.unknown and not hints.meaning_of(column):
                hints.on_notice(f"No model sees the pictures under {quoted(column)}.")
    marks.strict = not replies and bool(marks.numbered or not hints.read_flagged)
    for column in layout.shown:
        value = values[column]
        if isinstance(value, str) and value.startswith("[") and column not in layout.passages:
            value = (_WRITTEN_PART.search(value) and listed_in(value)) or value
        value = values[column] = marks.place(value)
        if column in embedded and isinstance(value, list):
            values[column] = " ".join(value) if row.tabular else value[0]
    pictures = marks.pictures(values.get(layout.fields.get("solution", "")))
    if len(pictures) > ITEM_PICTURES:
        raise RowError(f"the item has {len(pictures)} pictures. Keep at most {ITEM_PICTURES}.")
    return row._replace(values=values, flags=tuple(flags)), pictures


def _goes_with_question(column: str, layout: Layout) -> bool:
    """Under another name, a picture may show the answer."""
    describes = column in [layout.fields.get(field) for field in ("id", "type", "theme")]
    return describes or (column in layout.unknown and bool(LIKELY_PICTURES.fullmatch(layout.words[column])))


class _Marks:
    """Renumbers a row's marks, in the order in which they are read."""

    def __init__(self) -> None:
        self.numbered: dict[int, object] = {}
        self.strict = True
        self._placed: list[object] = []
        self._renumbered: dict[int, str] = {}
        self._unnumbered = 0

    def add(self, picture: object, number: int | None = None) -> None:
        self.numbered[next(n for n in count(1 if number is None else number) if n not in self.numbered)] = picture

    def place(self, value: object) -> object:
        if is_picture(value):
            return self._mark_for(value)
        if isinstance(value, Mapping) and value.get("type") in _PARTS:
            sources = (value.get(name) for name in ("image_url", "image", "source", "url", "path", "file_id", "digest"))
            source = next((one for one in sources if not is_blank(one)), None)
            mark = _MARK.sub(self._renumber, "<image>") if source is None else self._mark_for(source)
            return {"type": "text", "text": mark}
        if isinstance(value, str):
            return (_MARK if self.numbered else _SURE_MARK).sub(self._renumber, value)
        if isinstance(value, list | tuple):
            return list(map(self.place, value))
        if isinstance(value, Mapping):
            return {name: part if name in _ARGUMENTS else self.place(part) for name, part in value.items()}
        return value

    def pictures(self, solution: object) -> list[object]:
        """Those that have a mark, then the rest. One that only the solution names would give the answer away."""
        solving = {int(number) for text in texts_in(solution) for number in _MARK.findall(text) if number}
        numbers = sorted(self.numbered.keys() - self._renumbered.keys() - (solving if self._renumbered else set()))
        return self._placed + [self.numbered[number] for number in numbers]

    def _mark_for(self, picture: object) -> str:
        self._placed.append(picture)
        return f"<image {len(self._placed)}>"

    def _renumber(self, mark: re.Match[str]) -> str:
        if mark.lastindex:
            number = int(mark[1])
        else:
            number = next(iter(sorted(self.numbered)[self._unnumbered :]), -1)
            self._unnumbered += 1
        if number in self.numbered:
            if number not in self._renumbered:
                self._renumbered[number] = self._mark_for(self.numbered[number])
            return self._renumbered[number]
        if not self.strict:
            return mark[0]
        way_out = "Add the picture, or correct the mark." if self.numbered else _WAY_OUT
        raise RowError(f"{mark[0]} stands for a picture that the row does not have. {way_out}")
