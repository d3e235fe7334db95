"""Chooses an export's format, and writes its file whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

import orjson

from assay.client.exports.columns import Table, as_row
from assay.client.exports.delimited import write_csv
from assay.domain.text import printable, quoted
from assay.errors import InputError
from assay.v1.events_pb2 import AnswerScored

FORMATS = ("jsonl", "csv", "xlsx", "parquet")

Output = str | os.PathLike[str] | BinaryIO


def format_of(output: Output, format: str) -> str:
    if format and format not in FORMATS:
        raise InputError(f"There is no format {quoted(format)}. Choose from {', '.join(FORMATS)}.")
    if not isinstance(output, str | os.PathLike):
        return format or "jsonl"
    suffix, shown = Path(output).suffix.lower().removeprefix("."), printable(os.fspath(output))
    if suffix not in FORMATS and not format:
        raise InputError(f"{shown}: unknown format. End the name in .jsonl, .csv, .xlsx or .parquet, or give --format.")
    if suffix in FORMATS and format not in ("", suffix):
        raise InputError(f"{shown}: the name says {suffix}, but the format is {format}. Change one of them.")
    return format or suffix


@contextmanager
def opened(output: Output, flag: str = "--output") -> Iterator[BinaryIO]:
    """A stream as it is, or a draft that takes the place of the named file once it is complete."""
    if not isinstance(output, str | os.PathLike):
        yield output
        output.flush()
        return
    shown = printable(os.fspath(output))
    target = Path(os.path.realpath(output))
    draft = target.parent / f".assay-{token_hex(6)}.partial"
    try:
        if Path(output).exists() and not Path(output).is_file():
            raise InputError(f"{shown}: it is not an ordinary file. Give another {flag}.")
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{shown}: cannot write it ({error.strerror or error}). Give another {flag}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def new_sheet(path: Path) -> Iterator[BinaryIO]:
    """For a file that people fill in, which is never overwritten. It is created once its content is complete."""
    yield (content := BytesIO())
    try:
        with path.open("xb") as file:
            file.write(content.getvalue())
    except OSError as error:
        exists = isinstance(error, FileExistsError)
        cause = "the file exists, and may hold decisions" if exists else f"cannot write it ({error.strerror})"
        raise InputError(f"{printable(str(path))}: {cause}. Give another --output.") from None


def write_answers(
    file: BinaryIO, format: str, answers: Iterable[AnswerScored], tags: Callable[[], Sequence[str]]
) -> list[str]:
    """Gives what the user should know of the file. `tags` names the run's tags, for formats that need them first."""
    if format == "csv":
        return write_csv(file, Table(tags()), answers)
    if format == "xlsx":
        from assay.client.exports.workbook import write_xlsx

        return write_xlsx(file, Table(tags()), answers)
    if format == "parquet":
        from assay.client.exports.parquet import write_parquet

        write_parquet(file, answers)
    else:
        file.writelines(orjson.dumps(as_row(answer), option=orjson.OPT_APPEND_NEWLINE) for answer in answers)
    return []
