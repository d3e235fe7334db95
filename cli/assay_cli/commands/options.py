"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from assay.domain.vocabulary import Policy


class Format(StrEnum):
    JSONL = "jsonl"


JUDGE_HELP = "rules, lexical, labels, a model, a plugin, or a judge in assay.toml."

RunName = Annotated[str, Argument(metavar="RUN", help="The run's name.", show_default=False)]
Name = Annotated[str, Option("--name", metavar="RUN", help="The run's name. Default: the files' names.")]
Judge = Annotated[
    str, Option("--judge", metavar="J", help=f"{JUDGE_HELP} Default: the run's, else default_judge, else rules.")
]
JudgePolicy = Annotated[
    Policy | None,
    Option("--policy", help="`paper` sends every blank and short answer to the judge, as CREA-Eval does."),
]
SkipRules = Annotated[bool, Option("--skip-rules", help="Send the judge even the replies that rules could settle.")]
BaseUrl = Annotated[
    str, Option("--base-url", metavar="URL", help="The OpenAI-compatible API that serves bare model names.")
]
ApiKeyEnv = Annotated[
    str,
    Option(
        "--api-key-env",
        metavar="VAR",
        help="The variable with the key for --base-url. Default: ASSAY_API_KEY.",
    ),
]
Concurrency = Annotated[
    int,
    Option(
        "--concurrency",
        metavar="N",
        min=0,
        max=10_000,
        show_default=False,
        help="Calls in flight for each model.",
    ),
]
Grading = Annotated[str, Option("--grading", metavar="NAME", help="Which grading. Default: the primary one.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
OutputFormat = Annotated[Format, Option("--format", help="The format of the rows.")]
Models = Annotated[list[str] | None, Option("--model", metavar="M", help="Only this model. Repeat it for more.")]
