"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    JSONL = "jsonl"


RunName = Annotated[str, Argument(metavar="RUN", help="The run's name.", show_default=False)]
Grading = Annotated[str, Option("--grading", metavar="NAME", help="Which grading. Default: the primary one.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
OutputFormat = Annotated[Format, Option("--format", help="The format of the rows.")]
Models = Annotated[list[str] | None, Option("--model", metavar="M", help="Only this model. Repeat it for more.")]
