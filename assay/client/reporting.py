"""Reports to pass on: an HTML file, tables for papers, and a run's record."""

import os
from collections.abc import Sequence
from pathlib import Path

from assay.client.arguments import listed
from assay.client.calling import calls_through
from assay.client.connection import Connection
from assay.errors import InputError, NotFoundError
from assay.v1.records_pb2 import GetRunRecordRequest, RunRecord


class Reporting(Connection):
    def record(self, run: str, *, grading: str = "") -> RunRecord:
        """How the run was made: its items, prompts, settings, models and judge."""
        record: RunRecord = calls_through(self)("GetRunRecord", GetRunRecordRequest(run=run, grading=grading)).record
        return record

    def write_report(
        self,
        run: str,
        path: str | os.PathLike[str],
        *,
        grading: str = "",
        models: Sequence[str] = (),
        language: str = "en",
    ) -> None:
        """Write the report as one HTML file that opens offline, at first in `language`: en or zh."""
        from assay.client.exports.files import opened
        from assay.domain.text import printable
        from assay.reporting.standalone import report_file
        from assay.reporting.tables import LANGUAGES, check_choice

        check_choice("language", language, LANGUAGES)
        # A slip such as `--html items.csv` must not cost a file.
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{printable(os.fspath(path))}: the name of a report must end in .html.")
        with opened(path, "--html") as file:
            page, left_out = report_file(calls_through(self), run, grading, listed(models), language)
            file.write(page)
        if left_out:
            self._on_notice(
                f"For its size, the file leaves out {', '.join(left_out)}. Fewer models (--model) fit more."
            )

    def tables(
        self,
        run: str,
        names: Sequence[str] = (),
        *,
        format: str = "markdown",
        grading: str = "",
        models: Sequence[str] = (),
        language: str = "en",
    ) -> str:
        """The named tables in markdown or latex. Without names, all for which the run has figures."""
        from assay.reporting.tables import FORMATS, LANGUAGES, TABLES, check_choice, table_of
        from assay.reporting.view_model import Figures

        check_choice("format", format, list(FORMATS))
        check_choice("language", language, LANGUAGES)
        for name in (names := listed(names)):
            check_choice("table", name, list(TABLES))
        figures = Figures(calls_through(self), run, grading, listed(models)).plain()
        made = {name: table for name in names or TABLES if (table := table_of(figures, name, language))}
        if lacking := [name for name in names or ["leaderboard"] if name not in made]:
            why = "No model's cost is known." if lacking[0] == "cost" else "`assay report` says why."
            raise NotFoundError(f'The run "{run}" has no figures for the table {lacking[0]}. {why}')
        return "\n".join(map(FORMATS[format], made.values()))
