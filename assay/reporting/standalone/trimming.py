"""What gives way, finest first, when a report's file would be too large."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from assay.reporting.findings.phrases import Finding, joined, say


class Detail(NamedTuple):
    english: str
    chinese: str
    report_fields: tuple[str, ...] = ()
    """Of each model, like `profile_fields`."""
    profile_fields: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()


_BY_GROUP = {
    "report": (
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
    Detail("marks by subtheme", "各子主题的推理题评分", ("marks_by_subtheme",)),
    Detail("scores by theme and type", "主题 × 题型的得分", ("by_theme_and_type",)),
    Detail("scores by domain and capability", "领域 × 能力的得分", profile_fields=("cells",)),
    Detail("marks by theme", "各主题的推理题评分", ("marks_by_theme",)),
    Detail("the exports by theme and by domain", "按主题和按领域的导出表格", tables=("themes", "domains")),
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
            yield [one.english for one in gone]


def shortened(value: Any) -> Any:
    """With five decimals, of which the page shows three. A figure that a second rounding could tip stays whole."""
    if isinstance(value, float):
        return round(value, 5) if round(value * 100_000) % 50 else value
    if isinstance(value, dict):
        return {name: shortened(one) for name, one in value.items()}
    return list(map(shortened, value)) if isinstance(value, list) else value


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
    finding = Finding("left-out", say("Left out", "已省略"))
    finding.add(
        "To keep this file small, it leaves out {details}. The web page has them, and so has a report of fewer models.",
        "为控制文件大小，已省略：{details}。网页中可以查看，减少模型数后生成的报告也会包含。",
        details=joined([say(one.english, one.chinese) for one in gone]),
    )
    return finding.plain()
