"""Whether a cell holds something that a model may need to see, and how it reads as a passage."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache

from assay.domain.column_names import CONTENT_WORDS, NOTE_WORDS, NOTES_IN_CHINESE, PUBLISHED_EXTRAS, WORKING_WORDS
from assay.domain.text import folded
from assay.readers.picture_sources import is_picture
from assay.readers.rows import Cell
from assay.readers.values import is_blank, text_of, text_or_json

SENTENCES, MESSAGES, PICTURES = "sentences", "messages", "pictures or recordings"

_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|bmp|svg|tiff?|wav|mp[34]|flac)(?:$|[?\"')\],;])|^data:\w+/", re.IGNORECASE
)
_SPEAKERS = ("role", "from", "speaker")
_SPOKEN = re.compile(r"""["'](?:role|from|speaker)["']\s*:""")
_ADDRESS = re.compile(r"\w+://\S+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENOUGH = 500


def content_in(value: object) -> str:
    """What the cell holds, if it is more than a name, a number or a code."""
    if isinstance(value, str):
        return _content_of_text(value[:_ENOUGH].strip()) if len(value) > 4 else ""
    if is_picture(value):
        return PICTURES
    if isinstance(value, Mapping):
        if len(value) > 1 and any(name in value for name in _SPEAKERS):
            return MESSAGES
        value = list(value.values())
    if not isinstance(value, list | tuple):
        return ""
    # A list of lists is a table, or pairs of turns.
    nested = len(value) > 0 and all(isinstance(part, list | tuple) and len(part) > 1 for part in value)
    return next(filter(None, map(content_in, value)), SENTENCES if nested else "")


@lru_cache(maxsize=1024)
def _content_of_text(text: str) -> str:
    if _MEDIA.search(text):
        return PICTURES
    if text.startswith(("[", "{")) and _SPOKEN.search(text):
        return MESSAGES
    text = _ADDRESS.sub("", text)
    ends = text.rstrip("\"'”’)） ").endswith((".", "?", "!", ":", "。", "？", "！", "："))
    if characters := len(_UNSPACED.findall(text)):
        enough = 4 if ends else 8 if "，" in text else 15
        if characters >= enough:
            return SENTENCES
    words = [word for word in text.split() if any(map(str.isalnum, word))]
    # A heading has capitals on its longer words.
    heading = not ends and len(words) < 12 and not any(len(word) > 4 and word.islower() for word in words)
    heading = heading and sum(word[0].isupper() for word in words) > len(words) / 2
    laid_out = "\n" in text and len(words) > 3
    return SENTENCES if laid_out or (len(words) >= (3 if ends else 6) and not heading) else ""


def is_note(column: str) -> bool:
    """Whether the name says that the column is about the item. "Reviewer notes" does, and "Patient note" does not."""
    word = folded(column)
    if PUBLISHED_EXTRAS.fullmatch(word) or NOTES_IN_CHINESE.search(word):
        return True
    parts = {part.lower().removesuffix("s") for part in _NAME_PART.findall(unicodedata.normalize("NFKC", column))}
    return bool(parts & WORKING_WORDS or (parts & NOTE_WORDS and not parts & CONTENT_WORDS))


def repeats(value: object, *others: object) -> bool:
    """Whether all of its text is in the others too, as HellaSwag's `ctx_a` is in `ctx`."""
    known = folded("".join(texts_in(others, _SPEAKERS)))
    texts = list(texts_in(value, _SPEAKERS))
    return bool(texts) and all(folded(text) in known for text in texts)


def passage_text(value: object, *, told: bool) -> str:
    """An object may hold the answer too, so it is shown only if the user has `told` Assay to."""
    if isinstance(value, Mapping):
        if "contexts" in value:  # PubMedQA on Hugging Face, which keeps its annotators' answers beside them.
            return passage_text(value["contexts"], told=told)
        if isinstance(value.get("role"), str) and isinstance(value.get("content"), str):
            return text_of(f"{value['role']}: {value['content']}", "passage")
    if isinstance(value, list | tuple) and all(isinstance(part, str | Mapping) for part in value):
        return "\n\n".join(passage_text(part, told=told) for part in value if not is_blank(part))
    return text_or_json(value, "passage") if told else text_of(value, "passage")


def texts_in(value: object, skipped_keys: Container[str] = ()) -> Iterator[str]:
    if isinstance(value, str | Cell):
        yield value if isinstance(value, str) else value.text
    elif isinstance(value, Mapping):
        yield from texts_in([part for name, part in value.items() if name not in skipped_keys], skipped_keys)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from texts_in(part, skipped_keys)
