"""Gzipped files."""

import gzip
import zlib
from pathlib import Path

from assay.domain.limits import GZIP_ALLOWANCE, GZIP_FACTOR, MB
from assay.errors import InputError


def unzipped_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def unpack(path: Path, shown: str, target: Path) -> None:
    most = max(GZIP_ALLOWANCE, GZIP_FACTOR * path.stat().st_size)
    try:
        with gzip.open(path) as packed, target.open("wb") as plain:
            while chunk := packed.read(MB):
                if plain.tell() + len(chunk) > most:
                    raise InputError(
                        f"{shown}: the file expands to over {GZIP_FACTOR} times its size. Unpack it first."
                    )
                plain.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(
            f"{shown}: this is not a whole gzip file. Download it again, or drop .gz from its name if it "
            "is already unpacked."
        ) from None
