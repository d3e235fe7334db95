"""Arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Language = Literal["en", "zh"]
RunName = Annotated[str, Argument(metavar="RUN", help="The run's name.")]
Grading = Annotated[str, Option("--grading", metavar="NAME", help="Which grading. Default: the primary one.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Models = Annotated[list[str] | None, Option("--model", metavar="M", help="Only this model. Repeat it for more.")]
