"""Arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Language = Literal["en", "zh"]
RunName = Annotated[str, Argument(metavar="RUN", help="The run's name.")]
Grading = Annotated[
    str,
    Option(
        "--grading",
        metavar="NAME",
        help="Whose verdicts to use, as `assay status` lists them. Default: the primary grading.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Models = Annotated[list[str] | None, Option("--model", metavar="MODEL", help="Only this model. Repeat it for more.")]
