"""Turns a submission into the run's next epoch, which a planner takes up."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.ids import behaviour_of
from assay.domain.items import reference_text
from assay.domain.pictures import digests_of
from assay.domain.vocabulary import ACTIVE_STATES, Policy
from assay.errors import InputError
from assay.judges import JudgeKind, fingerprint
from assay.kinds import BUILT_IN, notes_decide, traits_of, version_of
from assay.kinds.rubric import Rubric
from assay.messages import msg
from assay.prompts import built_in_templates
from assay.published import PUBLISHED, RULES
from assay.rpc.parts import PART_ROWS
from assay.sandbox.bubblewrap import sandbox_problem
from assay.store import dispatches, items, overrides, pictures, plans, replies, runs, scores
from assay.store.notices import withdraw_stale
from assay.store.runs import Grading, Model, Run
from assay.v1.domain_pb2 import Endpoint, Item, Judge
from assay.v1.runs_pb2 import JudgeChoice, RejudgeRequest, RunSettings
from assay_analytics.control.submission.already_asked import Repetition
from assay_analytics.control.submission.benchmarks import published_judge, weigh_groups_equally
from assay_analytics.control.submission.episodes import EpisodeCheck
from assay_analytics.control.submission.merging import ItemMerger, ReplyMerger, conflict
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_analytics.control.submission.run_settings import (
    ExampleCheck,
    check_native_tools,
    check_prices,
    note_version,
    settle_asking,
    settle_budget,
)
from assay_analytics.control.submission.sample_design import forget_sample, settle_sampling
from assay_analytics.control.submission.shuffling import shuffle_options
from assay_analytics.control.submission.subset import choose_subset
from assay_analytics.control.submission.suites import settle_suite
from assay_analytics.control.submission.upload import Upload
from assay_analytics.control.submission.without_a_model import left_out_without_a_model, undecided_in_sample
from assay_analytics.store import picture_writes, promotions, run_writes


class Submitted(NamedTuple):
    run: Run
    notices: list[str]
    nothing_asked: bool


def store_submission(connection: Connection, team: str, upload: Upload, catalogue: Catalogue) -> Submitted:
    settings, pattern = upload.settings, upload.pattern
    run_writes.create(connection, team, settings.name, built_in_templates())
    run = _reopen(connection, team, settings.name)
    repetition = Repetition(connection, run, settings, [endpoint.name for endpoint in upload.endpoints])
    idle = not dispatches.in_hand(connection, run.id)
    counts = [replies.count(connection, run.id, model.number) for model in run.models]
    if idle and not any(map(any, counts)):
        # Nothing was answered, as after a mistyped address, so there is nothing to mix.
        items.clear(connection, run.id)
        run = forget_sample(connection, replace(run, item_count=0))
        for model in run.models:
            run_writes.disown_queries(connection, run, model.number)
    unanswered = {model.name for model in run.models if idle and not counts[model.number][0]}
    _merge_models(connection, run, upload.endpoints, unanswered)
    asked = any(model.endpoint and model.name not in unanswered for model in run.models)
    if upload.endpoints:
        run = settle_asking(connection, run, settings, asked=asked, like=pattern and pattern.run)
    run = note_version(connection, settle_budget(connection, settle_suite(connection, run, settings), settings))
    episodes = EpisodeCheck(settings, catalogue.user(settings))
    notices, noted = _merge_rows(connection, run, upload, episodes)
    episodes.settle(connection, run, upload.endpoints, asked=asked)
    notices += settle_sampling(connection, run.id, settings)
    withdraw_stale(connection, run.id)
    run, judging_notices = _begin(
        connection, run, settings.judge, catalogue, shadow=False, like=pattern and pattern.own_judge
    )
    if pattern:
        pattern.check(run)
    if upload.endpoints and run.asking.HasField("sampling"):
        judge = run.gradings[run.grading].judge
        judging_notices += undecided_in_sample(connection, run.id, judge)
    if noted and run.own_grading.judge.kind in (JudgeKind.RULES, JudgeKind.LEXICAL):
        judging_notices.append(
            f"{noted} of the items have marking notes, which only a model can follow, so they will stay undecided. "
            "Add --judge MODEL, or set the notes aside with --column NAME=tag."
        )
    notices += judging_notices + repetition.check(connection, run)
    return Submitted(run, notices, repetition.nothing_asked)


def _merge_rows(connection: Connection, run: Run, upload: Upload, episodes: EpisodeCheck) -> tuple[list[str], int]:
    """The notices, and how many of the items have marking notes that decide."""
    settings = upload.settings
    item_merger, examples = ItemMerger(connection, run), ExampleCheck(run)
    reply_merger = ReplyMerger(connection, run, item_merger.numbers)
    kept = choose_subset(upload.candidates, settings.limit, items.index(connection, run.id)) if settings.limit else None
    unaudited, noted, shown = 0, 0, digests_of(run.asking.examples)
    for part in upload.parts:
        # A client may send more rows in one message than a statement can name.
        for start in range(0, len(part.items), PART_ROWS):
            batch = _as_asked(part.items[start : start + PART_ROWS], kept, settings)
            item_merger.merge(batch)
            shown |= digests_of(batch if upload.pictures.parts else ())
            check_native_tools(batch if run.asking.native_tools else ())
            unaudited += sum(item.tags.get("audit") == "unaudited" for item in batch)
            noted += sum(map(notes_decide, batch))
            examples.see(batch if upload.endpoints else ())
            episodes.see(batch if upload.endpoints else ())
        for start in range(0, len(part.replies), PART_ROWS):
            reply_merger.merge(part.replies[start : start + PART_ROWS])
    if upload.endpoints:
        item_merger.check_none_missing()
    if not settings.dry_run:
        held = pictures.held_by(connection, run.id)
        picture_writes.hold(connection, run.id, shown - held, upload.pictures.read)
        if len(item_merger.numbers) == run.item_count + item_merger.added:  # The submission has all of the run's items.
            picture_writes.release(connection, run.id, held - shown)

    notices = examples.notices()
    if unaudited:
        notices.append(
            f"No person has audited {unaudited} of the items. They are model-written, so their keys may be wrong. "
            "See `assay items review`."
        )
    if kept and len(kept) < len(upload.candidates):
        notices.append(f"The run has a sample of {len(kept)} of the {len(upload.candidates)} items.")
    if run.item_count and item_merger.added:
        notices.append(f"The run had {run.item_count} items and gains {item_merger.added}.")
    if regrouped := {number for number in weigh_groups_equally(connection, run) if number < run.item_count}:
        scores.reissue(connection, run.id, regrouped - item_merger.reweighed)
    if item_merger.reweighed:
        scores.reissue(connection, run.id, item_merger.reweighed)
        notices.append(f"The points of {len(item_merger.reweighed)} of the items changed. Their verdicts stand.")
    if item_merger.corrected:
        notices.append(
            f"The key or details of {item_merger.corrected} of the items changed. "
            "Their stored replies are judged again, and no model is asked again."
        )
    if overruled := item_merger.overruled:
        first = overruled[0]
        notices.append(
            f"The run keeps the corrected key of {len(overruled)} of the items, such as {reference_text(first)} for "
            f'"{first.id}", by {first.key_review.author}. Correct the file too, or use `assay review-key --undo`.'
        )
    return notices, noted


def _as_asked(submitted: Sequence[Item], kept: set[str] | None, settings: RunSettings) -> list[Item]:
    chosen = [item for item in submitted if kept is None or item.key in kept]
    # A stored run's items are shuffled already.
    if settings.HasField("shuffle_seed") and not settings.like:
        for item in chosen:
            shuffle_options(item, settings.shuffle_seed)
    return chosen


def store_rejudging(
    connection: Connection, team: str, request: RejudgeRequest, catalogue: Catalogue
) -> tuple[Run, list[str]]:
    run = settle_budget(connection, _reopen(connection, team, request.run), request)
    return _begin(connection, note_version(connection, run), request.judge, catalogue, shadow=request.shadow)


def _reopen(connection: Connection, team: str, name: str) -> Run:
    """A run under way keeps its work. One that has stopped does only what it is now asked to."""
    run = run_writes.lock(connection, team, name)
    if run.cancelled or plans.progress_of(connection, run).state not in ACTIVE_STATES:
        run_writes.want_nothing(connection, run.id)
    return run


def _merge_models(connection: Connection, run: Run, endpoints: Sequence[Endpoint], unanswered: set[str]) -> None:
    stored = {model.name: model for model in run.models}
    new_numbers = count(len(stored))
    for endpoint in endpoints:
        name = endpoint.name
        old = stored.get(name)
        if old and old.endpoint is None:
            raise conflict(run, f'its replies of "{name}" came from a file')
        if old and old.endpoint and (before := behaviour_of(old.endpoint)) != behaviour_of(endpoint):
            run_writes.disown_queries(connection, run, old.number)
            after = behaviour_of(endpoint)
            for setting in before | after:
                if before.get(setting) != after.get(setting) and name not in unanswered:
                    change = " to ".join(one.get(setting, "")[:200] or "none" for one in (before, after))
                    raise conflict(run, f'the {setting} of "{name}" changed from {change}')
        number = old.number if old else next(new_numbers)
        run_writes.put_model(connection, run.id, Model(number, name, endpoint.simulated, True, endpoint))


def _begin(
    connection: Connection,
    run: Run,
    choice: JudgeChoice,
    catalogue: Catalogue,
    *,
    shadow: bool,
    like: Judge | None = None,
) -> tuple[Run, list[str]]:
    primary = run.gradings[run.primary_grading] if run.gradings else None
    grading, beside = _gradings(connection, run, choice, catalogue, like, shadow=shadow)
    # A server's judge may be on another machine, so there the planner asks it.
    runs_code = any(traits_of(name).runs_code for name in items.count_by_type(connection, run.id))
    if runs_code and catalogue.embedded and grading.judge.kind != JudgeKind.LABELS and (problem := sandbox_problem()):
        raise InputError(problem)
    for wanted in filter(None, (grading, beside)):
        run_writes.put_grading(connection, run.id, wanted)
    own = beside if beside and grading.judge.rule else grading
    if beside:
        run_writes.change_asking(connection, runs.load(connection, run.id), careful_grading=own.name)
    run_writes.submit(
        connection, run.id, grading=grading.number, primary=run.primary_grading, embedded=catalogue.embedded
    )

    notices = []
    if primary and primary.number != grading.number and not shadow:
        promotions.promote(connection, runs.load(connection, run.id), grading.number, by_swap=False)
        notices.append(f'The grading "{grading.name}" becomes the primary one. "{primary.name}" is kept.')
        if overridden := overrides.count(connection, run.id, primary.number):
            notices.append(f'The overrides of {overridden} of the answers stay with "{primary.name}".')
    if own.judge.rule and choice.name not in ("", PUBLISHED):
        notices.append(f'The published rule is a program that leaves nothing to the judge "{choice.name}".')
    if run.asking.benchmark.keyless:
        notices += ["This split has no keys, so the judge is not called."] * (own.judge.kind != JudgeKind.RULES)
    elif not grading.judge.rule and own.judge.kind in (JudgeKind.RULES, JudgeKind.LEXICAL, JudgeKind.PLUGIN):
        notices += left_out_without_a_model(connection, run.id, own.judge)
    run = runs.load(connection, run.id)
    check_prices(run)
    return run, notices


def _gradings(
    connection: Connection, run: Run, choice: JudgeChoice, catalogue: Catalogue, like: Judge | None, *, shadow: bool
) -> tuple[Grading, Grading | None]:
    """The grading that the submission is about, and the one beside it if the run has a published rule."""
    if choice.name == PUBLISHED and run.asking.benchmark.rule in RULES:
        choice = copy(choice)
        choice.name = ""
    before = like or (run.own_grading.judge if run.gradings else None)
    chosen = catalogue.judge(choice, None if before is None or before.rule else before)
    if shadow or (rule := published_judge(run, chosen, named=bool(choice.name))) is None:
        return grading_under(connection, run, chosen), None
    published = grading_under(connection, run, rule)
    if RULES[rule.rule].is_assays:
        return published, None
    is_new = published.number == len(run.gradings)
    careful = grading_under(connection, replace(run, gradings=[*run.gradings, *[published] * is_new]), chosen)
    # Only `assay promote` takes the first place from a published rule, and that choice stands.
    demoted = any(one.judge.rule for one in run.gradings) and not run.grading_named("").judge.rule
    return (careful, published) if demoted else (published, careful)


def cannot_grade(connection: Connection, run: Run, judge: Judge) -> str:
    """Why the judge could never settle some of the run's items, if so."""
    if judge.kind == JudgeKind.LLM or not (rubrics := items.count_by_type(connection, run.id).get(Rubric.name)):
        return ""
    return msg(
        'Only a model can mark a rubric, and the judge "{judge}" is none. Items with a rubric: {count}. '
        "Name a model as the judge, as in --judge deepseek/deepseek-flash.",
        judge=judge.name,
        count=rubrics,
    )


def grading_under(connection: Connection, run: Run, chosen: Judge) -> Grading:
    """The run's grading under this very judge and these versions of the plugins' kinds, or a new one."""
    if problem := cannot_grade(connection, run, chosen):
        raise InputError(problem)
    judge = copy(chosen)
    judge.kind_versions.clear()
    judge.kind_versions.update({t: version_of(t) for t in items.count_by_type(connection, run.id) if t not in BUILT_IN})
    for grading in run.gradings:
        same_kinds = all(judge.kind_versions.get(t, old) == old for t, old in grading.judge.kind_versions.items())
        if same_kinds and fingerprint(grading.judge) == fingerprint(judge):
            return replace(grading, wanted=True, judge=judge)
    stem = judge.name if judge.policy == Policy.DEFAULT else f"{judge.name}+{judge.policy}"
    stem += "+skip-rules" if judge.skip_rules and not judge.rule else ""
    taken = {grading.name for grading in run.gradings}
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
    return Grading(len(run.gradings), name, True, judge)
