"""A .gz file, unpacked once into a temporary one, since the readers go through a file several times."""

import gzip
import shutil
import tempfile
import weakref
import zlib
from functools import cached_property
from pathlib import Path

from assay.domain.limits import GZIP_ALLOWANCE, GZIP_FACTOR, MB
from assay.errors import InputError


def unzipped_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


class Unpacked:
    def __init__(self, path: Path, shown: str) -> None:
        self._packed, self._shown = path, shown

    @cached_property
    def path(self) -> Path:
        """Any other file's own path."""
        if (name := unzipped_name(self._packed)) == self._packed:
            return name
        folder = tempfile.mkdtemp(prefix="assay-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        most = max(GZIP_ALLOWANCE, GZIP_FACTOR * self._packed.stat().st_size)
        try:
            with gzip.open(self._packed) as packed, Path(folder, name.name).open("wb") as plain:
                while chunk := packed.read(MB):
                    if plain.tell() + len(chunk) > most:
                        raise InputError(
                            f"{self._shown}: the file expands to over {GZIP_FACTOR} times its size. Unpack it first."
                        )
                    plain.write(chunk)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{self._shown}: this is not a whole gzip file. Download it again, or drop .gz from its name if it "
                "is already unpacked."
            ) from None
        return Path(folder, name.name)
