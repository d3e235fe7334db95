"""Checks whether two runs can be compared. Each function returns the obstacle as a message, or ""."""

import shlex
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import MAX_REPEATS, REPEAT_BITS
from assay.domain.vocabulary import ItemType, Policy
from assay.judges import RULES_VERSION, fingerprint
from assay.kinds import kind_of_template
from assay.kinds.episode import episode_changes
from assay.messages import msg
from assay.prompts import Templates
from assay.v1.domain_pb2 import Judge
from assay_analytics.analysis.comparing.compared_run import Side
from assay_analytics.analysis.comparing.matching import Match
from assay_analytics.analysis.metrics.counts import Indexes

SAME_POINTS = "Submit the run that has the old points again with the corrected file, which asks no model again."


def item_difference(side: Side, other: Side, match: Match) -> str:
    for row, (own, lacking) in enumerate(((side, other), (other, side))):
        ids = own.frame.items.ids
        extra = np.setdiff1d(np.arange(len(ids)), np.append(match.same[row], match.key_changed[row]))
        if len(extra):
            return (
                f'Their items differ: "{lacking.name}" lacks {len(extra):,} of the {len(ids):,} in "{own.name}", '
                f'or words them otherwise, first "{ids[extra[0]]}". `assay compare` uses the common items.'
            )
    if changed := match.key_changed[0].tolist():
        return (
            f'Their keys differ on {len(changed):,} of the items, first "{side.frame.items.ids[changed[0]]}". '
            "Submit the run that has the old keys again with the corrected file, which asks no model again."
        )
    differing = points_difference(side, other, match)
    return differing and f"{differing} {SAME_POINTS}"


def points_difference(side: Side, other: Side, match: Match) -> str:
    """Points that differ only by a common factor give the same scores."""
    ours, theirs = (own.frame.items.points[items] for own, items in zip((side, other), match.same, strict=True))
    if not len(ours) or np.allclose(ours / ours.sum(), theirs / theirs.sum(), rtol=1e-9, atol=0):
        return ""
    changed = np.flatnonzero(ours != theirs)
    return msg(
        'Their points differ on {count:,} of the items: "{item}" has {ours:g} in "{side}" and {theirs:g} in "{other}".',
        count=len(changed),
        item=side.frame.items.ids[match.same[0, changed[0]]],
        ours=float(ours[changed[0]]),
        side=side.name,
        theirs=float(theirs[changed[0]]),
        other=other.name,
    )


def judge_difference(side: Side, other: Side, grading_flag: str) -> str:
    """`grading_flag` is the option that chooses a grading of `other`."""
    ours, theirs = (own.run.grading_named(own.frame.grading).judge for own in (side, other))
    if side.frame.judge_fingerprint == other.frame.judge_fingerprint:
        for kind, version in sorted(ours.kind_versions.items()):
            if theirs.kind_versions.get(kind, version) != version:
                return (
                    f'Their graders of {kind} items differ: "{side.name}" has version {version}, and "{other.name}" '
                    f"has {theirs.kind_versions[kind]}. Run `assay rejudge` on the older, which asks no model again."
                )
        return ""
    names = [_judge_name(judge, like) for judge, like in ((ours, theirs), (theirs, ours))]
    second = names[1] if names[0] != names[1] else "other settings or prompts for it"
    fact = f'Their judges differ: "{side.name}" has {names[0]}, and "{other.name}" has {second}.'
    for grading in other.run.gradings:
        if fingerprint(grading.judge) == side.frame.judge_fingerprint:
            return f'{fact} "{other.name}" has a grading that fits: add {grading_flag} {shlex.quote(grading.name)}.'
    options = ["--judge", ours.name]
    options += ["--policy", ours.policy] * (ours.policy != Policy.DEFAULT) + ["--skip-rules"] * (
        ours.skip_rules and not ours.rule
    )
    stale = [other] if ours.rules_version == RULES_VERSION else [side, other]
    commands = " and ".join(f"`{shlex.join(['assay', 'rejudge', own.name, *options])}`" for own in stale)
    return f"{fact} Run {commands}, which asks no model again."


def _judge_name(judge: Judge, like: Judge) -> str:
    return (
        judge.name
        + f" under the {judge.policy} policy" * (judge.policy != like.policy)
        + " with --skip-rules" * (judge.skip_rules and not like.skip_rules)
        + f" with version {judge.rules_version} of the rules" * (judge.rules_version != like.rules_version)
    )


def asks_models(side: Side) -> bool:
    return any(model.endpoint for model in side.run.models)


def prompt_difference(side: Side, other: Side) -> str:
    if not (asks_models(side) and asks_models(other)):
        return ""
    ours, theirs = side.run.asking, other.run.asking
    if (ours.shots, ours.examples) != (theirs.shots, theirs.examples):
        return "Their prompts differ in the worked examples before each question."
    used = set(side.frame.items.types_present) & set(other.frame.items.types_present)
    if ours.native_tools != theirs.native_tools and ItemType.TOOL_CALL in used:
        return "One run offers its tools through the provider's API (--tools native), and the other in the prompt."
    if ours.episodes.versions and theirs.episodes.versions:
        for change in episode_changes(theirs.episodes, ours.episodes):
            return f'Their episodes were played differently: from "{other.name}" to "{side.name}", {change}.'
    for language, name in _changed_templates(side.run.prompts, other.run.prompts):
        if (kind_of_template(name).name or name) in used:
            return f'Their prompts differ, first "{name}" in {language}: a run keeps the prompts that it began with.'
    return ""


def _changed_templates(ours: Templates, theirs: Templates) -> Iterator[tuple[str, str]]:
    for language, templates in ours.items():
        yield from ((language, name) for name, text in templates.items() if theirs.get(language, {}).get(name) != text)


def shared_replies(side: Side, other: Side, match: Match, model: str, other_model: str) -> str:
    (places, ours), (other_places, theirs) = (
        _replies(own, name, match.same[row]) for row, (own, name) in enumerate(((side, model), (other, other_model)))
    )
    if not side.imported(model):
        shared = np.isin(ours, theirs).sum()
        return f'{shared:,} of the replies of "{model}" are the same stored replies in both runs.' if shared else ""
    # An imported reply is known only by its text, and two independent replies often both say "A". So it takes them all.
    _, here, there = np.intersect1d(places, other_places, assume_unique=True, return_indices=True)
    if len(here) and np.array_equal(ours[here], theirs[there]):
        return (
            f'All {len(here):,} replies of "{model}" that both runs hold are the same, as from one file imported twice.'
        )
    return ""


def _replies(side: Side, model: str, common: Indexes) -> tuple[Indexes, NDArray[np.uint64]]:
    """The model's replies to the common items: a number for each item and repeat, and the origins."""
    frame, rows = side.frame, side.rows(model)
    place_of = np.full(len(frame.items.ids), -1)
    place_of[common] = np.arange(len(common))
    place, origin = place_of[frame.item[rows]], frame.origin[rows]
    kept = (place >= 0) & (origin != 0)
    return (place << REPEAT_BITS | frame.slot[rows] & MAX_REPEATS - 1)[kept], origin[kept]
