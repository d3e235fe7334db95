"""A submission that takes its items, prompts and judge from a stored run, so that the two compare."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Connection

from assay.errors import ConflictError, InputError
from assay.judges import RULES_VERSION, JudgeKind, fingerprint
from assay.kinds.episode import episode_changes
from assay.prompts.custom import custom_in
from assay.rpc.parts import spooled
from assay.rpc.pictures import chunks_of
from assay.store import items, pictures, runs
from assay.store.database import Database
from assay.store.runs import Run
from assay.v1.domain_pb2 import Judge
from assay.v1.runs_pb2 import RunSettings, SubmitRunRequest

_FLAGS = {"shuffle_seed": "shuffle", "native_tools": "tools"}


class Pattern(NamedTuple):
    run: Run
    judge: Judge

    @property
    def own_judge(self) -> Judge:
        """The one that a user names. A published rule comes with the benchmark."""
        return self.run.own_grading.judge if self.judge.rule else self.judge

    def check(self, new: Run) -> None:
        """Given the submission as it is stored. Names may stand for something else than they did."""
        judge = new.gradings[new.grading].judge
        if fingerprint(self.judge) not in (fingerprint(one.judge) for one in new.gradings if one.wanted):
            if judge.name != self.judge.name or judge.policy != self.judge.policy:
                raise self.refusal(f'it has another judge, "{self.judge.name}". Leave out --judge and --policy')
            changed = "the rules" if self.judge.rules_version != RULES_VERSION else f'the settings of "{judge.name}"'
            raise self.refusal(
                f"{changed} have changed since it was judged. Bring the suite's runs up to date with "
                "`assay rejudge` or `assay swap`, which ask no model again"
            )
        if self.run.asking.episodes.versions:
            for change in episode_changes(self.run.asking.episodes, new.asking.episodes):
                raise self.refusal(change)

    def refusal(self, cause: str) -> ConflictError:
        return ConflictError(f'A new run would not compare with "{self.run.name}": {cause}.')


@contextmanager
def completed(
    database: Database, team: str, settings: RunSettings, parts: Iterator[SubmitRunRequest]
) -> Iterator[tuple[Pattern | None, Iterator[SubmitRunRequest]]]:
    """Fills in `settings`, and gives the parts that a client with the run's files would have sent."""
    if not settings.like:
        yield None, parts
        return
    if not settings.models:
        raise InputError("`like` is for a run that asks models. Name some, or leave it out.")
    with ExitStack() as stack:
        # The examples' pictures.
        sent = stack.enter_context(spooled(SubmitRunRequest(pictures=part.pictures) for part in parts))
        with database.reading() as connection:
            run = runs.find(connection, team, settings.like)
            pattern = Pattern(run, run.grading_named("").judge)
            _take_settings(pattern, settings)
            stored = stack.enter_context(spooled(_parts(connection, run)))
        yield pattern, chain([SubmitRunRequest(settings=settings)], sent, stored)


def _take_settings(pattern: Pattern, settings: RunSettings) -> None:
    run, asking = pattern.run, pattern.run.asking
    if pattern.judge.kind == JudgeKind.LABELS:
        raise pattern.refusal("its verdicts came with its replies. Give the suite's runs a judge with `assay rejudge`")
    if 0 < settings.limit < run.item_count:
        raise pattern.refusal(f"it has {run.item_count:,} items. Leave out --limit, or sample with --adaptive")
    settings.ClearField("limit")
    if asking.HasField("benchmark"):
        settings.benchmark.CopyFrom(asking.benchmark)
    if not run.endpoints:
        if settings.HasField("shuffle_seed"):
            raise pattern.refusal("its options are not shuffled. Leave --shuffle out")
        return
    theirs = RunSettings(
        examples=asking.examples,
        shots=asking.shots,
        prompts=custom_in(run.prompts),
        repeats=run.repeats,
        shuffle_seed=asking.shuffle_seed if asking.HasField("shuffle_seed") else None,
        native_tools=asking.native_tools,
        user_model=asking.episodes.user.name,
        episode_steps=asking.episodes.limits.steps,
        episode_tokens=asking.episodes.limits.tokens,
        episode_budget=asking.episodes.limits.budget,
    )
    given, stored = ({field.name: value for field, value in one.ListFields()} for one in (settings, theirs))
    for name in ("examples", "shots", "prompts", "repeats", "shuffle_seed", "native_tools"):
        if name in given and given[name] != stored.get(name):
            flag = f"--{_FLAGS.get(name, name)}"
            raise pattern.refusal(f"it was not asked with this {flag}. Leave {flag} out")
    for name in stored.keys() & given.keys():
        theirs.ClearField(name)  # type: ignore[arg-type]
    settings.MergeFrom(theirs)


def _parts(connection: Connection, run: Run) -> Iterator[SubmitRunRequest]:
    for digest in sorted(pictures.held_by(connection, run.id)):
        for chunk in chunks_of(pictures.load(connection, run.id, digest) or b""):
            yield SubmitRunRequest(pictures=[chunk])
    start = 0
    while page := items.page(connection, run.id, start):
        yield SubmitRunRequest(items=page)
        start += len(page)
