"""A picture's bytes, from whatever a row holds for it: a path, a data URI, bytes or a PIL image."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from assay.domain.json_values import RowError, parse_json
from assay.domain.limits import PICTURE_BYTES, PICTURE_PIXELS
from assay.domain.pictures import TOO_LARGE, checked_picture
from assay.domain.text import folded, quoted, trimmed
from assay.readers.literals import literal_of
from assay.readers.rows import Embedded, Folder
from assay.readers.values import NOTHING, is_blank, text_of
from assay.v1.domain_pb2 import PicturePart

_URL = re.compile(r"[a-z][a-z0-9+.-]+://|//|www\.", re.IGNORECASE)
_DATA_URI = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)
# How PNG, JPEG, GIF and WebP begin in bare base64, which MMBench's tables hold.
_BASE64 = ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR")
_BETWEEN_PATHS = re.compile(r"(?:(?<=\.(?:png|jpg|gif))|(?<=\.(?:jpeg|webp)))\s*[\n;；,，、|]\s*", re.IGNORECASE)


def is_picture(value: object) -> bool:
    """Whether it can be nothing else. A path in a string can."""
    if isinstance(value, str):
        return value.startswith("data:image/") and bool(_DATA_URI.match(value)) and " " not in value
    if isinstance(value, (dict, Mapping)):
        return value.keys() <= {"bytes", "path"} and isinstance(value.get("bytes", ""), bytes | None)
    return isinstance(value, bytes | bytearray | os.PathLike | Embedded) or hasattr(value, "getbands")


def pictures_listed(value: object) -> list[object]:
    """Those in a cell of a column of pictures."""
    if isinstance(value, str):
        if (text := trimmed(value)).startswith(("[", "{")) and (literal := listed_in(text)) is not None:
            return pictures_listed(literal)
        paths = [text] if text.startswith(("data:", *_BASE64)) else _BETWEEN_PATHS.split(text)
        return [path for path in paths if folded(path[:20]) not in NOTHING and path != "0"]
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == "object":
        return [picture for part in value for picture in pictures_listed(part)]  # type: ignore[attr-defined]
    if is_blank(value) or value is False or (isinstance(value, Mapping) and not any(value.values())):
        return []
    return [value]


def listed_in(text: str) -> object:
    """With data URIs, a list may be longer than `literal_of` reads."""
    try:
        return parse_json(text)
    except RowError:
        return literal_of(text)


def read_picture(source: object, folder: Folder | None, keep: Callable[[PicturePart, bytes], object]) -> PicturePart:
    """Rows from Python have no `folder`, and take the working directory for it."""
    if isinstance(source, Mapping):
        source = next(filter(None, map(source.get, ("bytes", "data", "path", "url"))), source)
    if isinstance(source, os.PathLike):
        # No file can hold such an object, so it is the program's own choice.
        data, name = _file_bytes(Path(source), str(source)), str(source)
    elif isinstance(source, bytes | bytearray | Embedded):
        data, name = source.read() if isinstance(source, Embedded) else bytes(source), ""
    elif hasattr(source, "getbands"):
        data, name = encoded(source), ""
    elif (uri := _DATA_URI.match(name := text_of(source, "picture"))) or name.startswith(_BASE64):
        data, name = _decoded(name[uri.end() if uri else 0 :]), ""
    else:
        data = _file_bytes(_within(name, folder or Folder(Path(), Path())), name)
    try:
        part = checked_picture(data)
    except RowError as error:
        raise RowError(f"{quoted(name)}: {error}" if name else str(error)) from None
    keep(part, data)
    return part


def encoded(image: Any, *, photo: bool = False) -> bytes:
    """A PIL image as PNG, or as JPEG if it came from one."""
    from PIL.ImageOps import exif_transpose

    if image.width * image.height > PICTURE_PIXELS:
        raise RowError(f"the picture has more than {PICTURE_PIXELS // 10**6} million pixels. Scale it down.")
    file, photo = BytesIO(), photo or image.format == "JPEG"
    try:
        upright = exif_transpose(image).convert("RGBA" if image.has_transparency_data and not photo else "RGB")
        upright.save(file, "JPEG" if photo else "PNG", quality=95)
    except (OSError, ValueError) as error:
        raise RowError(f"the picture cannot be read ({error}). Open it again.") from None
    return file.getvalue()


def _decoded(text: str) -> bytes:
    if len(text) > 2 * PICTURE_BYTES:
        raise RowError(TOO_LARGE)
    try:
        return base64.b64decode(unquote(text) + "==", altchars="-_")
    except ValueError:
        raise RowError("the picture's base64 is damaged or cut short. Encode it again.") from None


def _within(name: str, folder: Folder) -> Path:
    """A stranger's file must not send a provider the user's other files, nor learn which of them exist."""
    typed = name.replace("\\", "/")
    if _URL.match(typed):
        raise RowError(
            f"the picture {quoted(name)} is a URL, which Assay does not fetch. "
            "Download it into the items' folder and give its path, or give a data URI."
        )
    # The hub's cache is made of links, which are its own and not the data set's.
    settled = os.path.abspath if folder.fetch else os.path.realpath
    path, root = Path(settled(folder.base / typed)), settled(folder.root)
    if not path.is_relative_to(root):
        raise RowError(
            f"the picture {quoted(name)} is outside the items' folder, or is a link that leads out of it. "
            "Copy it into that folder, and give its path from the items file."
        )
    return folder.fetch(path.relative_to(root)) if folder.fetch else path


def _file_bytes(path: Path, name: str) -> bytes:
    try:
        if not path.is_file():
            raise RowError(
                f"there is no picture file {quoted(name)}. Give its path from the items file. "
                "If its column holds something else, give --column NAME=tag."
            )
        with path.open("rb") as file:
            return file.read(PICTURE_BYTES + 1)
    except OSError as error:
        raise RowError(f"cannot read the picture {quoted(name)} ({error.strerror}). Check its path.") from None
