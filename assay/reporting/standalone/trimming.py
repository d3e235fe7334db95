"""What gives way, finest first, when a report's file would be too large."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from assay.messages import joined, msg
from assay.reporting.findings.phrases import Finding, say
from assay.reporting.rounding import shortened


class Detail(NamedTuple):
    name: str
    report_fields: tuple[str, ...] = ()
    """Of each model, like `profile_fields`."""
    profile_fields: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()


_BY_GROUP = {
    "report": (
        "by",
        "by_theme",
        "by_theme_and_type",
        "short_answer_by_theme",
        "marks_by_theme",
        "marks_by_subtheme",
        "decoupling_summary",
    ),
    "profile": ("by_domain", "cells"),
}
_DETAILS = (
    Detail(msg("marks by subtheme"), ("marks_by_subtheme",)),
    Detail(msg("scores by theme and type"), ("by_theme_and_type",)),
    Detail(msg("scores by domain and capability"), profile_fields=("cells",)),
    Detail(msg("marks by theme"), ("marks_by_theme",)),
    Detail(msg("the exports by theme and by domain"), tables=("themes", "domains")),
)


def trimmings(view_model: dict[str, Any]) -> Iterator[list[str]]:
    """Makes the view model smaller at each step, and gives the names of the details left out so far."""
    for part, names in _BY_GROUP.items():
        for model in view_model[part]["models"]:
            model.update({name: shortened(model[name]) for name in names})
    yield []
    findings, gone = view_model["findings"], list[Detail]()
    for detail in _DETAILS:
        if _leave_out(view_model, detail):
            gone.append(detail)
            view_model["findings"] = [*findings, _finding(gone)]
            yield [one.name for one in gone]


def _leave_out(view_model: dict[str, Any], detail: Detail) -> bool:
    """Whether there was any of it."""
    held = [model[name] for model in view_model["report"]["models"] for name in detail.report_fields]
    held += [model[name] for model in view_model["profile"]["models"] for name in detail.profile_fields]
    held += [view_model["tables"].pop(name, {}) for name in detail.tables]
    if not any(held):
        return False
    for part in held:
        part.clear()
    view_model["report"]["omitted"] += detail.report_fields
    return True


def _finding(gone: list[Detail]) -> dict[str, Any]:
    finding = Finding("left-out", say("Left out"))
    finding.say(
        "To keep this file small, it leaves out {details}. The web page has them, and so has a report of fewer models.",
        details=joined(one.name for one in gone),
    )
    return finding.plain()
