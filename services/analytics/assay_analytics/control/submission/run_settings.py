"""How a run asks and what it may spend: checked, and kept from changing under the replies that it has."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS
from assay.domain.json_values import RowError
from assay.domain.language import language_of
from assay.domain.limits import KB, SYSTEM_PROMPT_BYTES
from assay.domain.money import money
from assay.domain.vocabulary import ItemType
from assay.errors import InputError
from assay.kinds import as_shown
from assay.kinds.tool_call import native_tools
from assay.prompts import messages_for, template_name
from assay.prompts.custom import check_custom, custom_in, with_custom
from assay.prompts.examples import examples_for
from assay.sampling.settings import check_sampling
from assay.store import runs
from assay.store.runs import Run
from assay.v1.domain_pb2 import Asking, Item
from assay.v1.runs_pb2 import RejudgeRequest, RunSettings
from assay.version import installed_version
from assay_analytics.control.submission.merging import conflict
from assay_analytics.store import run_writes

MAX_SHOTS = 100
MAX_EXAMPLES = 10_000
MAX_EXAMPLE_BYTES = 2 << 20

_OF_ASKING = (
    "system_prompts",
    "native_tools",
    "examples",
    "shots",
    "prompts",
    "repeats",
    "shuffle_seed",
    "limit",
    "fresh",
    "reuse",
    "sampling",
)


def check_settings(settings: RunSettings) -> None:
    if not settings.models and (
        given := [field.name for field, _ in settings.ListFields() if field.name in _OF_ASKING]
    ):
        raise InputError(f"`{given[0]}` is for a run that asks models. Name some with --model, or leave it out.")
    if settings.fresh and settings.reuse:
        raise InputError("--fresh asks the models, and --reuse copies stored replies. Give one of them.")
    if bool(settings.examples) != bool(settings.shots):
        raise InputError("--examples FILE and --shots N go together: the examples, and how many each question gets.")
    for flag, count, most in (("--shots", settings.shots, MAX_SHOTS), ("--repeats", settings.repeats, MAX_REPEATS)):
        if count > most:
            raise InputError(f"{flag} cannot be {count}. Give at most {most}.")
    if len(settings.examples) > MAX_EXAMPLES or sum(one.ByteSize() for one in settings.examples) > MAX_EXAMPLE_BYTES:
        raise InputError(f"--examples takes at most {MAX_EXAMPLES:,} items, of 2 MB together. Give a part of them.")
    names = {prompt.name for prompt in settings.system_prompts}
    if len(names) < len(settings.system_prompts):
        raise InputError("Two system prompts have the same name. Give each its own, as in --system-prompt NAME=FILE.")
    if sum(prompt.ByteSize() for prompt in settings.system_prompts) > SYSTEM_PROMPT_BYTES:
        raise InputError(f"The system prompts are over {SYSTEM_PROMPT_BYTES // KB} KB together. Shorten them.")
    if settings.native_tools and any(example.type == ItemType.TOOL_CALL for example in settings.examples):
        raise InputError(
            "--examples show calls as text, which would teach a model to bypass --tools native. "
            "Leave out the tool_call examples, or give --tools prompt."
        )
    check_custom(settings.prompts, "--prompts")
    if settings.HasField("sampling"):
        if settings.benchmark.keyless:
            raise InputError(
                "Sampling is steered by scores, and this split has no keys. Ask all of it, or give --limit."
            )
        check_sampling(settings.sampling)


def settle_asking(connection: Connection, run: Run, settings: RunSettings, *, asked: bool, like: Run | None) -> Run:
    """`asked` says that a model has replied under the stored settings, or is about to. `like` lends its prompts."""
    asking = Asking(
        repeats=settings.repeats or 1,
        examples=settings.examples,
        shots=settings.shots,
        shuffle_seed=settings.shuffle_seed if settings.HasField("shuffle_seed") else None,
        budget=run.asking.budget if run.asking.HasField("budget") else None,
        shared_budget=run.asking.shared_budget if run.asking.HasField("shared_budget") else None,
        fresh=not settings.reuse,
        reuse=settings.reuse,
        native_tools=settings.native_tools,
        sampling=run.asking.sampling if run.asking.HasField("sampling") else None,
        versions=run.asking.versions,
        episodes=run.asking.episodes if run.asking.HasField("episodes") else None,
        careful_grading=run.asking.careful_grading,
        suite=run.asking.suite,
        meta=run.asking.meta,
        column_fields=run.asking.column_fields,
        benchmark=run.asking.benchmark if run.asking.HasField("benchmark") else None,
    )
    if run.item_count and _seed(run.asking) != _seed(asking):
        raise conflict(run, f"--shuffle changed from {_seed(run.asking)} to {_seed(asking)}")
    if 0 < settings.limit < run.item_count:
        raise conflict(run, f"it has {run.item_count} items, more than --limit {settings.limit}")
    if change := next(_changes(run, asking, settings.prompts), None):
        if asked:
            raise conflict(run, change)
        for model in run.models:
            run_writes.disown_queries(connection, run, model.number)
    templates = run.prompts if asked else with_custom(settings.prompts, native_tools=asking.native_tools)
    if like and like.endpoints and not asked:
        templates = like.prompts
    run_writes.put_asking(connection, run.id, templates, asking)
    return replace(run, asking=asking, templates=runs.load(connection, run.id).templates)


def settle_budget(connection: Connection, run: Run, given: RunSettings | RejudgeRequest) -> Run:
    if not given.HasField("budget"):
        return run
    if not given.budget >= 0:
        raise InputError(f"The budget cannot be {given.budget}. Give an amount of 0 or more, or --budget none.")
    budget = None if math.isinf(given.budget) else given.budget
    shared = given.shared_budget if isinstance(given, RunSettings) and given.HasField("shared_budget") else None
    return run_writes.change_asking(connection, run, budget=budget, shared_budget=shared)


def note_version(connection: Connection, run: Run) -> Run:
    if installed_version() in run.asking.versions:
        return run
    return run_writes.change_asking(connection, run, versions=[*run.asking.versions, installed_version()])


def check_prices(run: Run) -> None:
    """A budget that cannot count some of the calls would promise what it cannot keep."""
    called = [model.endpoint for model in run.models if model.wanted and model.endpoint]
    called += [run.asking.episodes.user] * bool(called and run.asking.episodes.HasField("user"))
    called += [endpoint for grading in run.gradings if grading.wanted for endpoint in grading.judge.endpoints]
    unpriced = dict.fromkeys(f'"{endpoint.name}"' for endpoint in called if not endpoint.HasField("prices"))
    if unpriced and run.asking.HasField("budget"):
        raise InputError(
            f"The budget of {money(run.asking.budget)} cannot be kept without the prices of {', '.join(unpriced)}. "
            "Set input_price and output_price under [models.NAME] in assay.toml (0 for a free model), "
            "or give --budget none."
        )


def check_native_tools(items: Iterable[Item]) -> None:
    for item in (item for item in items if item.type == ItemType.TOOL_CALL):
        try:
            native_tools(item)
        except RowError as error:
            raise InputError(
                f'--tools native cannot ask the item "{item.id}": {error}. Give it "tools" such as [{{"name": "f", '
                '"parameters": {"type": "object", "properties": {…}}}], or give --tools prompt.'
            ) from None


class ExampleCheck:
    """Finds the items that get fewer examples than --shots, and those whose examples cannot be shown."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._shown: set[tuple[str, str]] = set()
        self._short: Counter[str] = Counter()

    def see(self, items: Iterable[Item]) -> None:
        asking = self._run.asking
        for item in items if asking.shots else ():
            examples, language = examples_for(item, asking), language_of(item)
            if len(examples) < asking.shots:
                self._short[f"{item.type} in {language}"] += 1
            templates = {(language, template_name(example)) for example in examples}
            if not templates <= self._shown:
                # What it refuses must be refused now, and not when the generator comes to this item.
                messages_for(item, self._run.prompts, asking)
                self._shown |= templates

    def notices(self) -> list[str]:
        if not self._short:
            return []
        kinds = ", ".join(self._short)
        if not self._shown:
            raise InputError(f"No item gets any of the --examples. Give other questions of these kinds: {kinds}.")
        return [
            f"{self._short.total()} of the items get fewer than {self._run.asking.shots} examples, "
            f"as --examples has too few other questions of these kinds: {kinds}."
        ]


def _seed(asking: Asking) -> str:
    return str(asking.shuffle_seed) if asking.HasField("shuffle_seed") else "none"


def _changes(run: Run, new: Asking, custom: Mapping[str, str]) -> Iterator[str]:
    old, frozen = run.asking, custom_in(run.prompts)
    if old.native_tools != new.native_tools:
        yield f"--tools changed {'from prompt to native' if new.native_tools else 'from native to prompt'}"
    if old.shots != new.shots:
        yield f"--shots changed from {old.shots} to {new.shots}"
    if list(map(_as_shown, old.examples)) != list(map(_as_shown, new.examples)):
        yield "the --examples changed"
    for key in sorted({*frozen, *custom}):
        if frozen.get(key) != custom.get(key):
            yield f"--prompts changed for {key}"
    if new.repeats < run.repeats:
        yield f"--repeats fell from {run.repeats} to {new.repeats}"


def _as_shown(example: Item) -> tuple[object, ...]:
    """What decides where an example is shown and how. Its id does not."""
    answer = (example.references, example.blanks, example.solution, dict(example.data))
    return (*as_shown(example), *answer, example.theme)
