"""Reports to pass on: an HTML file, and tables for papers."""

import os
from collections.abc import Callable
from pathlib import Path

from assay.client.exports.files import opened
from assay.domain.text import printable
from assay.errors import InputError, NotFoundError
from assay.reporting.results import Results
from assay.reporting.standalone import report_file
from assay.reporting.standalone.board import board_file
from assay.reporting.tables import portfolio
from assay.reporting.tables.page import LANGUAGES
from assay.reporting.tables.report import FORMATS, TABLES, check_choice, standing_alone, tables_to_export, why_empty
from assay.reporting.tables.table import Table
from assay.rpc.methods import Call
from assay.v1.profiles_pb2 import Portfolio


def write_report(
    call: Call, run: str, path: str | os.PathLike[str], grading: str, models: list[str], language: str, by: list[str]
) -> list[str]:
    """Returns the notices for the user."""
    _check_page(path, language)
    with opened(path, "--html") as file:
        page, left_out = report_file(call, run, grading, models, language, by)
        file.write(page)
    notice = f"For its size, the file leaves out {', '.join(left_out)}. Fewer models (--model) fit more."
    return [notice] if left_out else []


def write_board(call: Call, board: str, path: str | os.PathLike[str], language: str) -> None:
    _check_page(path, language)
    with opened(path, "--html") as file:
        file.write(board_file(call, board, language))


def _check_page(path: str | os.PathLike[str], language: str) -> None:
    check_choice("language", language, LANGUAGES)
    # A slip such as `--html items.csv` must not cost a file.
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{printable(os.fspath(path))}: the name of a report must end in .html.")


def tables(
    call: Call, run: str, names: list[str], format: str, grading: str, models: list[str], language: str, by: list[str]
) -> str:
    if elsewhere := [name for name in names if name in portfolio.TABLES]:
        raise InputError(
            f"That table is a portfolio's: `assay portfolio RUN --format {format} --table {elsewhere[0]}`."
        )
    _check_tables(names, list(TABLES), format, language)
    if format == "csv" and len(names) + len(by) != 1:
        raise InputError("A CSV file holds one table. Name one, as in --table leaderboard, or one column with --by.")
    results = Results(call, run, grading, models, by)
    made = tables_to_export(results, names)
    if by:
        names = [*names, *(f"by-{column}" for column in by)]
        made = {name: table for name, table in made.items() if name in names}
    if lacking := [name for name in names or ["leaderboard"] if name not in made]:
        why = why_empty(results, lacking[0])
        raise NotFoundError(f'The run "{run}" has no figures for the table {lacking[0]}. {why}')
    return _written(made, format, language)


def portfolio_tables(fetch: Callable[[], Portfolio], names: list[str], format: str, language: str) -> str:
    _check_tables(names, list(portfolio.TABLES), format, language)
    if format == "csv" and len(names) != 1:
        raise InputError("A CSV file holds one table. Name one: --table groups or --table price-bands.")
    built = fetch()
    wanted = {name: portfolio.TABLES[name](built) for name in names or portfolio.TABLES}
    made = {name: standing_alone(table, portfolio.caveats(built, name)) for name, table in wanted.items() if table}
    if (lacking := [name for name in wanted if name not in made]) and (names or not made):
        whys = (f"has no figures for the table {name}. {portfolio.why_empty(built, name)}" for name in lacking)
        raise NotFoundError(f'"{built.run}" {" It ".join(whys)}')
    return _written(made, format, language)


def _check_tables(names: list[str], known: list[str], format: str, language: str) -> None:
    check_choice("format", format, list(FORMATS))
    check_choice("language", language, LANGUAGES)
    for name in names:
        check_choice("table", name, known)


def _written(made: dict[str, Table], format: str, language: str) -> str:
    return "\n".join(FORMATS[format](table.translated(language)) for table in made.values())
