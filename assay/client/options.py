"""The one list of a run's options, and of the other options that several commands share.

Each key is a keyword of `assay.Client` and a flag of the command line. A new option of a run needs only its line here
and a field of the same name in `RunSettings`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Annotated, TypedDict

from assay.client import flags
from assay.client.flags import Flag
from assay.domain.vocabulary import KeyForm, ListKeys, Matching, ModelApi, Policy, ToolMode, UnknownColumns
from assay.targets.functions import Function

# As `assay.readers.Source`, whose import would slow every command down.
Source = str | os.PathLike[str] | Mapping[str, object]
Sources = Source | Iterable[Source]
Values = str | Iterable[str]
Examinees = str | Function | Iterable[str | Function] | Mapping[str, Function]
ByName = Mapping[str, float] | None

JUDGE_HELP = "Who judges the replies: a model, a plugin, a judge in assay.toml, rules, lexical or labels."

Grading = Annotated[
    str, Flag("Whose verdicts to use, as `assay status` lists them. Default: the primary grading.", "NAME")
]
Models = Annotated[Values, Flag("Only this model. Repeat it for more.", "MODEL", "--model", list[str])]


class ReadingOptions(TypedDict, total=False):
    """What settles a file that does not speak for itself. Readers get them as `assay.readers.Hints`."""

    columns: Annotated[
        Mapping[str, str],
        Flag(
            "Say what a column holds, as in Frage=question, first=A or year=tag. Repeat it for more.",
            "NAME=FIELD",
            name="--column",
            gather=flags.column_meanings,
        ),
    ]
    unknown_columns: Annotated[
        str,
        Flag(
            "Show unknown columns of text or pictures to the model (passage), or only keep them (tag).",
            kind=UnknownColumns,
        ),
    ]
    match: Annotated[
        str, Flag("`exact`: only the reference itself is right. `bfcl`: BFCL's rules for calls.", kind=Matching)
    ]
    key_form: Annotated[
        str, Flag("How the answer column names an option: by letter, by number or by its text.", kind=KeyForm)
    ]
    list_keys: Annotated[
        str, Flag("Whether a list of answers means all of them, any of them, or one for each blank.", kind=ListKeys)
    ]
    type: Annotated[str, Flag("The type, such as short_answer, of items whose own is missing or unknown.", "TYPE")]
    sheet: Annotated[str, Flag("Read only this sheet of a workbook.", "NAME")]
    rows_key: Annotated[str, Flag("In JSON or YAML: the top-level key that holds the rows.", "KEY")]
    option_seed: Annotated[
        int, Flag("The seed that orders options, where a file lists right and wrong answers. Default: 0.", "N")
    ]
    read_flagged: Annotated[
        bool, Flag("Accept cells that may be misread, such as dates, equations and stray pictures.")
    ]


class BenchmarkOptions(TypedDict, total=False):
    """For a source such as bench:gsm8k."""

    data: Annotated[
        str | os.PathLike[str], Flag("A copy of the benchmark on disk, in place of a download.", "PATH", kind=Path)
    ]
    split: Annotated[str, Flag("The benchmark's split, if not its usual one.", "NAME")]
    subjects: Annotated[Values, Flag("Only this subject of the benchmark. Repeatable.", "NAME", "--subject", list[str])]


class ItemOptions(ReadingOptions, BenchmarkOptions):
    pass


class EndpointOptions(TypedDict, total=False):
    base_url: Annotated[str, Flag("The address of your own model server, such as http://localhost:8000/v1.", "URL")]
    api: Annotated[
        str, Flag("The API of models that are not aliases. Default: the provider's, or chat.", kind=ModelApi)
    ]
    api_key_env: Annotated[
        str, Flag("The environment variable that holds the API key for --base-url. Default: ASSAY_API_KEY.", "VAR")
    ]
    concurrency: Annotated[int, Flag("How many calls each model gets at once.", "N", least=0, most=10_000)]


class JudgeOptions(EndpointOptions, total=False):
    policy: Annotated[
        str, Flag("`paper` sends every blank and short answer to the judge, as CREA-Eval does.", kind=Policy)
    ]


class ProbeOptions(JudgeOptions, ReadingOptions):
    pass


class SpendOptions(TypedDict, total=False):
    budget: Annotated[
        float | None,
        Flag(
            "The most that the run may spend in all, judge included. It is kept until changed; `none` removes it.",
            "AMOUNT",
            parse=flags.amount,
        ),
    ]
    dry_run: Annotated[bool, Flag("Estimate calls, tokens and cost. Store nothing and call nothing.")]


class RejudgeOptions(JudgeOptions, SpendOptions, total=False):
    skip_rules: Annotated[bool, Flag("Send the judge even the replies that rules could settle.")]


class SubmissionOptions(TypedDict, total=False):
    """For both `run` and `judge`."""

    name: Annotated[str, Flag("The run's name. Default: that of the files or the benchmark.", "RUN")]
    judge: Annotated[
        str,
        Flag(f"{JUDGE_HELP} Default: the run's earlier judge, else default_judge in assay.toml, else rules.", "JUDGE"),
    ]
    suite: Annotated[
        str, Flag("Count the run under this suite, which is a column of `assay board`. Default: its benchmark.", "NAME")
    ]
    meta: Annotated[
        Mapping[str, str],
        Flag("A label, such as a checkpoint or a commit. Repeatable.", "KEY=VALUE", gather=flags.labels),
    ]


class AskingOptions(TypedDict, total=False):
    """For `run` alone."""

    judge_base_url: Annotated[str, Flag("Where the judge is served, if not at --base-url.", "URL")]
    judge_api: Annotated[str, Flag("The judge's API, if not that of --api.", kind=ModelApi)]
    max_tokens: Annotated[int | None, Flag("The most tokens that a reply may have.", "N", least=1, most=2**31)]
    temperature: Annotated[float | None, Flag("The sampling temperature. Default: the provider's own.", "T")]
    system_prompt: Annotated[
        str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Mapping[str, str | os.PathLike[str]],
        Flag("The system prompt, as text or a file. Repeat it to compare several.", "[NAME=]TEXT|FILE", kind=list[str]),
    ]
    examples: Annotated[
        Sources,
        Flag("Solved items to show before each question (few-shot). Repeat it for more.", "FILE", kind=list[Path]),
    ]
    shots: Annotated[int, Flag("How many examples each question gets.", "N", least=0)]
    prompts: Annotated[
        str | os.PathLike[str] | Mapping[str, Mapping[str, str]] | None,
        Flag("A TOML file of templates, in place of built-in ones.", "FILE", kind=Path),
    ]
    tools: Annotated[str, Flag("Offer items' tools in the prompt (the default) or through the API.", kind=ToolMode)]
    repeats: Annotated[int, Flag("How often each model answers each item. Default: 1.", "N", least=1)]
    shuffle: Annotated[int | None, Flag("Shuffle the options of choice items.", "SEED", least=0)]
    limit: Annotated[int | None, Flag("Ask a sample of N items, spread over files and themes.", "N", least=1)]
    reuse: Annotated[bool, Flag("Copy the replies that other runs hold to identical requests.")]
    fresh: Annotated[bool, Flag("Reuse no replies (the default), and fail if the run is already complete.")]


class EpisodeOptions(TypedDict, total=False):
    user_model: Annotated[str, Flag("The model that plays the user in episodes.", "MODEL")]
    episode_steps: Annotated[int, Flag("The most calls to a model in one episode. Default: 30.", "N", least=1)]
    episode_tokens: Annotated[
        int, Flag("The most tokens that a model may use in one episode. Default: a million.", "N", least=1)
    ]
    episode_budget: Annotated[
        float | None, Flag("The most that a model may spend in one episode.", "AMOUNT", parse=flags.amount)
    ]


class GoalOptions(TypedDict, total=False):
    """When sampling stops, in a run or a replay. In Python, points are shares of 1: `precision=0.01` is one point."""

    precision: Annotated[
        float | None,
        Flag("Stop once every score is known to within so many points.", "POINTS", parse=flags.positive_points),
    ]
    decide: Annotated[
        str, Flag("Stop once it is clear which model is best, or whether one is worse than --baseline.", "best|worse")
    ]
    margin: Annotated[
        float | None,
        Flag(
            "With --decide: a gap too small to matter. Default: 0 for best, 1 for worse.", "POINTS", parse=flags.points
        ),
    ]


class SamplingOptions(GoalOptions, total=False):
    """Any of them makes a run a sampled one."""

    adaptive: Annotated[
        float | None, Flag("Make at most this share of the calls, as 0.05 or 5%.", "SHARE", parse=flags.share)
    ]
    baseline: Annotated[
        str, Flag("The model that --decide worse compares with. Default: the one model with every answer.", "MODEL")
    ]
    strategy: Annotated[str, Flag("How a sampled run shares out its calls.", "default|rele")]
    seed: Annotated[int | None, Flag("Chooses the sample. Default: 0.", "N", least=0)]


class ReplayOptions(GoalOptions, total=False):
    adaptive: Annotated[
        float | Sequence[float],
        Flag(
            "A share of the calls. Repeat it for more. Default: 2%, 5%, 10% and 30%.",
            "SHARE",
            kind=list[float],
            parse=flags.share,
        ),
    ]
    baseline: Annotated[str, Flag("The model that --decide worse compares with.", "MODEL")]
    new: Annotated[str, Flag("Sample only this model, and take the others' answers as known.", "MODEL")]
    seeds: Annotated[int, Flag("How many samples to draw for each row. Default: 20.", "N")]
    seed: Annotated[int, Flag("The first seed. Default: 0.", "N")]
    models: Models
    grading: Grading


class RunOptions(
    SubmissionOptions, JudgeOptions, AskingOptions, EpisodeOptions, SamplingOptions, SpendOptions, ItemOptions
):
    """Those of `assay run` and `Client.run`."""


class RepliesOptions(SubmissionOptions, RejudgeOptions, ItemOptions):
    """Those of `assay judge` and `Client.judge`."""


class RunChoice(TypedDict, total=False):
    """Which runs a swap of judges is for, if they are not named."""

    since: Annotated[date | None, Flag("Runs created since 2026-03-01[T08:00], in UTC.", "DATE", kind=datetime)]
    all_runs: Annotated[bool, Flag("Every run.", name="--all")]
    all_teams: Annotated[bool, Flag("Choose among every team's runs, as TEAM/RUN. For operators.")]


class Filters(TypedDict, total=False):
    """An answer must match every filter, and one of its values. A value that the run lacks is an error."""

    models: Annotated[
        Values, Flag("Only this model. Repeat any filter for more values.", "MODEL", "--model", list[str])
    ]
    item_ids: Annotated[Values, Flag("Only this item.", "ID", "--item", list[str])]
    themes: Annotated[Values, Flag("Only this theme.", "T", "--theme", list[str])]
    types: Annotated[Values, Flag("Only this type of item, such as choice.", "T", "--type", list[str])]
    outcomes: Annotated[Values, Flag("Only this outcome, such as incorrect.", "O", "--outcome", list[str])]
    decided_by: Annotated[Values, Flag("Only verdicts by rule, llm, person and so on.", "D", kind=list[str])]
    format_ok: Annotated[
        bool | None,
        Flag("Only replies that obeyed, or broke, the required format.", name="--format-ok/--format-broken"),
    ]
    tags: Annotated[
        Mapping[str, Values],
        Flag(
            "Only this subtheme, domain, capability, source or other column.",
            "NAME=VALUE",
            "--tag",
            gather=flags.tag_values,
        ),
    ]
    confidence: Annotated[
        tuple[float, float] | None,
        Flag("Only answers whose stated confidence is in this range, such as 0.8 0.9.", "ABOVE UP_TO"),
    ]
    right: Annotated[int | None, Flag("Only items that exactly K models got right.", "K", least=0)]
    disputed: Annotated[
        Values,
        Flag(
            "Only answers that a benchmark's own rule wrongly failed or passed, or that Assay left undecided.",
            "failed|passed|undecided",
            kind=list[str],
        ),
    ]


class FailureFilters(TypedDict, total=False):
    models: Models
    suites: Annotated[Values, Flag("Only this suite. Repeat it for more.", "S", "--suite", list[str])]
    themes: Annotated[Values, Flag("Only this theme. Repeat it for more.", "T", "--theme", list[str])]


class EventOptions(TypedDict, total=False):
    runs: Annotated[Values, Flag("Only this run. Repeat it for more.", "RUN", "--run", list[str])]
    models: Models
    themes: Annotated[Values, Flag("Only this theme. Repeat it for more.", "THEME", "--theme", list[str])]
    types: Annotated[Values, Flag("Only this type. Repeat it for more.", "TYPE", "--type", list[str])]
    all_gradings: Annotated[bool, Flag("Show every grading's answers, not only the primary one's.")]
    from_start: Annotated[bool, Flag("Begin with the answers already scored.")]
    until_caught_up: Annotated[bool, Flag("End when there are no more.")]


class PairOptions(TypedDict, total=False):
    grading: Grading
    models: Models
    pairs: Annotated[
        Sequence[tuple[str, str]],
        Flag(
            "Only model A of the first run, against B of the second. Repeatable.",
            "A=B",
            "--pair",
            gather=flags.model_pairs,
        ),
    ]


class CompareOptions(PairOptions, total=False):
    other_grading: Annotated[str, Flag("The second run's grading.", "NAME")]
    effect: Annotated[
        float | None, Flag("Estimate how many items it takes to detect this gap. Default: the gap observed.", "SHARE")
    ]


def _least(flag: str, form: str, help: str) -> Flag:
    return Flag(help, form, gather=partial(flags.thresholds, flag))


class GateOptions(PairOptions, total=False):
    min_score: Annotated[float | None, Flag("The score that every model must reach, from 0 to 1.", "SHARE")]
    min_accuracy: Annotated[
        float | None, Flag("The accuracy that every model must reach. It ignores points and partial credit.", "SHARE")
    ]
    min_model: Annotated[ByName, _least("--min-model", "M=SHARE", "A threshold of its own for one model. Repeatable.")]
    min_theme: Annotated[
        ByName, _least("--min-theme", "[T=]SHARE", "The score to reach in one theme, or in each. Repeatable.")
    ]
    min_type: Annotated[
        ByName, _least("--min-type", "[T=]SHARE", "The score to reach in one type of item, or in each.")
    ]
    min_coverage: Annotated[
        float | None, Flag("The share of answers that must have a final verdict. Default: 0.95.", "SHARE")
    ]
    baseline: Annotated[str | None, Flag("Fail on a significant drop from this run.", "RUN")]
    baseline_grading: Annotated[str, Flag("The baseline's grading.", "NAME")]
    margin: Annotated[float, Flag("The largest drop that passes. Default: any that is not significant.", "SHARE")]
    fail_inconclusive: Annotated[bool, Flag("Has no effect: such a check always fails.", hidden=True)]


def _numbers(flag: str, form: str, help: str) -> Flag:
    return Flag(help, form, flag, gather=partial(flags.named_numbers, flag, form))


class PortfolioOptions(TypedDict, total=False):
    grading: Grading
    weights: Annotated[
        ByName,
        _numbers(
            "--weight",
            "DOMAIN=W",
            "How much a domain counts. Repeat it: those not named count 0. Default: all equally.",
        ),
    ]
    max_price: Annotated[float | None, Flag("The most to pay for 1,000 answers.", "P")]
    bands: Annotated[
        Sequence[float],
        Flag("A price at which a new band begins. Repeat it. Default: powers of ten.", "P", "--band", list[float]),
    ]
    prices: Annotated[ByName, _numbers("--price", "MODEL=P", "A model's price for 1,000 answers. Repeat it.")]
    groups: Annotated[
        Mapping[str, Values] | None,
        Flag("A group of models to compare. Repeat it.", "NAME=M1,M2", "--group", gather=flags.model_groups),
    ]
