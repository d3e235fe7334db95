"""Pictures, which items and messages name by the digest of their bytes."""

import warnings
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from io import BytesIO
from threading import Lock

from assay.domain.json_values import RowError
from assay.domain.limits import MB, PICTURE_BYTES, PICTURE_PIXELS
from assay.v1.domain_pb2 import ChatMessage, Item, PicturePart

# What providers take and browsers draw. SVG can hold scripts.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_PIXELS_PER_TOKEN, _FEWEST_TOKENS, _USUAL_MOST_TOKENS = 750, 250, 1600
TOO_LARGE = f"the picture is larger than {PICTURE_BYTES // MB} MB. Save a smaller copy."
_TOO_MANY_PIXELS = f"the picture has more than {PICTURE_PIXELS // 10**6} million pixels. Scale it down."
# One at a time: a decoded picture can take 200 MB, and the warning filters are the whole process's.
_DECODING = Lock()


def picture_digest(data: bytes) -> str:
    """SHA-256, in hex."""
    return sha256(data).hexdigest()


def checked_picture(data: bytes) -> PicturePart:
    """Raises `RowError` unless the bytes are a whole picture within the limits."""
    from PIL import Image, UnidentifiedImageError

    if len(data) > PICTURE_BYTES:
        raise RowError(TOO_LARGE)
    try:
        with _DECODING, warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_FORMATS) as image:
            width, height = image.size
            # MPO is a camera's JPEG with further frames.
            name = "jpeg" if image.format == "MPO" else str(image.format).lower()
            if width * height <= PICTURE_PIXELS:
                image.draft(None, (1, 1))  # A JPEG is then decoded at an eighth of its size.
                image.load()
    except UnidentifiedImageError:
        raise RowError("the picture is not a PNG, JPEG, GIF or WebP image. Save it as one of those.") from None
    except Image.DecompressionBombError:
        raise RowError(_TOO_MANY_PIXELS) from None
    except Exception:  # Pillow's decoders raise errors of many classes.
        raise RowError("the picture is damaged or cut short. Save it again.") from None
    if width * height > PICTURE_PIXELS:
        raise RowError(_TOO_MANY_PIXELS)
    digest = picture_digest(data)
    return PicturePart(digest=digest, media_type=f"image/{name}", width=width, height=height, size=len(data))


def data_uri(picture: PicturePart, data: bytes) -> str:
    return f"data:{picture.media_type};base64,{b64encode(data).decode()}"


def picture_tokens(messages: Iterable[ChatMessage], most: int = _USUAL_MOST_TOKENS) -> int:
    """An estimate, as providers differ. Each charges a minimum, and scales a large picture down."""
    areas = (picture.width * picture.height for picture in pictures_in(messages))
    return sum(min(max(_FEWEST_TOKENS, area // _PIXELS_PER_TOKEN), most) for area in areas)


def pictures_in(messages: Iterable[ChatMessage]) -> list[PicturePart]:
    return [part.picture for message in messages for part in message.parts[:] if part.HasField("picture")]


def pictures_of(item: Item) -> list[PicturePart]:
    """Its own, then those of its conversation."""
    return item.pictures[:] + pictures_in(item.messages[:] + item.after_question[:])


def digests_of(items: Iterable[Item]) -> set[str]:
    return {part.digest for item in items for part in pictures_of(item)}
