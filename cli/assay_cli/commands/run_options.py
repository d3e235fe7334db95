"""The options of the commands that start work."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

_MOST = 2**32 - 1


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def share(text: str) -> float:
    share = _number(text[:-1]) / 100 if text.endswith(("%", "％")) else _number(text)
    if not 0 < share <= 1:
        raise BadParameter("give a share above 0 and up to 1, such as 0.05 or 5%.")
    return share


def points(text: str) -> float:
    """As a share of 1."""
    if not (points := _number(text.removeprefix("±").removesuffix("%"))) >= 0:
        raise BadParameter("give points of accuracy, such as 1 or 0.5.")
    return points / 100


def positive_points(text: str) -> float:
    if not (share := points(text)):
        raise BadParameter("give more than 0 points, such as 1 or 0.5. Only a full run is exact.")
    return share


def amount(text: str) -> float:
    amount = math.inf if text.lower() == "none" else _number(text)
    if not amount >= 0:
        raise BadParameter("give an amount such as 2.50, with no currency sign, or `none`.")
    return amount


Items = Annotated[list[Path], Argument(metavar="ITEMS", help="Files of questions.", show_default=False)]
Models = Annotated[
    list[str],
    Option(
        "--model", metavar="M", help="An alias, provider/name, @GROUP, or a name with --base-url. Repeat it for more."
    ),
]
JudgeBaseUrl = Annotated[str, Option(metavar="URL", help="Where the judge is served, if not at --base-url.")]
MaxTokens = Annotated[int | None, Option(metavar="N", min=1, max=2**31, help="The longest reply.")]
Temperature = Annotated[float | None, Option(metavar="T", help="Default: the provider's own.")]
Examples = Annotated[
    list[Path] | None, Option("--examples", metavar="FILE", help="Items to show answered first. Repeat it for more.")
]
Shots = Annotated[
    int, Option(metavar="N", min=0, max=_MOST, show_default=False, help="How many examples each question gets.")
]
Prompts = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of templates, in place of built-in ones.")]
Repeats = Annotated[int, Option(metavar="N", min=1, max=_MOST, help="How often each model answers each item.")]
Shuffle = Annotated[int | None, Option(metavar="SEED", min=0, max=_MOST, help="Shuffle the options of choice items.")]
Limit = Annotated[
    int | None, Option(metavar="N", min=1, max=_MOST, help="Ask a sample of N items, spread over files and themes.")
]
Reuse = Annotated[bool, Option("--reuse", help="Copy the replies that other runs hold to identical requests.")]
Fresh = Annotated[bool, Option("--fresh", help="Copy none, as by default, and refuse to repeat a complete run.")]
Adaptive = Annotated[
    float | None, Option(metavar="SHARE", parser=share, help="Make at most this share of the calls, as 0.05 or 5%.")
]
Precision = Annotated[
    float | None,
    Option(metavar="POINTS", parser=positive_points, help="Stop once every score is known to within so many points."),
]
Decide = Annotated[
    str, Option(metavar="best|worse", help="Stop once it is settled which is best, or worse than --baseline.")
]
Baseline = Annotated[str, Option(metavar="MODEL", help="For --decide worse. Default: the one model with every answer.")]
Margin = Annotated[
    float | None,
    Option(metavar="POINTS", parser=points, help="A gap too small to matter to --decide. Default: best 0, worse 1."),
]
Strategy = Annotated[str, Option(metavar="default|rele", help="How a sampled run shares out its calls.")]
Seed = Annotated[int | None, Option(metavar="N", min=0, max=_MOST, help="Chooses the sample. Default: 0.")]
Budget = Annotated[
    float | None,
    Option(
        metavar="AMOUNT",
        parser=amount,
        help="The most that the run may spend in all, judge included. It is kept until changed; `none` removes it.",
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Estimate calls, tokens and cost. Store nothing and call nothing.")]
AsJson = Annotated[bool, Option("--json", help="Print the report, or the estimate, as JSON.")]
