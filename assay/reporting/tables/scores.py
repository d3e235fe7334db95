"""The tables of accuracy: overall, by group, and against weights and cost."""

from collections.abc import Callable, Iterable

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Plain, Table, Translate


def leaderboard(view_model: Plain, t: Translate) -> Table:
    report = view_model["report"]
    models, provisional = report["models"], report["ranks_provisional"]
    heads = [t("Model", "模型"), t("Rank", "名次"), t("Accuracy", "准确率"), t("95% interval", "95% 区间")]
    table = Table(t("Accuracy (%)", "准确率（%）"), [*heads, t("Coverage", "覆盖率"), t("Answers", "回答数")], [])
    for m in models:
        place = f"{f.rank(m['rank'], provisional)} {f.interval(m['rank_range'], f.count)}" if m["rank"] else f.NONE
        figures = [f.score(m), f.interval(m["interval"]), f.coverage(m), f.count(m["total"])]
        table.rows.append([f.model_name(m, t), place, *figures])
    table.notes += [
        t("Beside a rank: the best and the worst, at 95%.", "名次旁为 95% 置信水平下的最好与最差名次。"),
        *_range_note(models, t),
        *_rank_note(provisional, t),
    ]
    if any(m["corrected"] for m in models):
        table.heads.append(t("Corrected", "校正后"))
        for row, own in zip(table.rows, (m["corrected"] for m in models), strict=True):
            given = own and own["accuracy"] is not None
            row.append(f"{f.points(own['accuracy'])} {f.interval(own['interval'])}" if given else f.NONE)
        table.notes.append(t("Corrected: for the judge's error, by labels.", "校正后：依据标注校正了评判器的误差。"))
    return table


def themes(view_model: Plain, t: Translate) -> Table:
    report, title = view_model["report"], t("Accuracy by theme (%)", "各主题准确率（%）")
    names = [f.group_name(theme, t) for theme in report["themes"]]
    return _matrix(title, names, report["models"], lambda m: map(m["by_theme"].get, report["themes"]), t)


def types(view_model: Plain, t: Translate) -> Table:
    report, title = view_model["report"], t("Accuracy by type (%)", "各题型准确率（%）")
    names = [f.type_name(kind, t) for kind in report["types"]]
    return _matrix(title, names, report["models"], lambda m: map(m["by_type"].get, report["types"]), t)


def domains(view_model: Plain, t: Translate) -> Table:
    profile, title = view_model["profile"], t("Accuracy by domain (%)", "各领域准确率（%）")
    names = [f.group_name(domain, t) for domain in profile["domains"]]
    return _matrix(title, names, profile["models"], lambda m: m["by_domain"], t)


def capabilities(view_model: Plain, t: Translate) -> Table:
    profile, title = view_model["profile"], t("Accuracy by capability (%)", "各能力准确率（%）")
    names = [f.type_name(capability, t) for capability in profile["capabilities"]]
    return _matrix(title, names, profile["models"], lambda m: m["by_capability"], t)


def stability(view_model: Plain, t: Translate) -> Table:
    profile = view_model["profile"]
    provisional = profile["ranks_provisional"]
    heads = [t("Model", "模型"), t("Rank", "名次"), t("Best", "最好"), t("Worst", "最差"), t("Amplitude", "振幅")]
    rows = []
    for model in profile["models"]:
        own = model["rank_stability"] or {}
        places = [f.rank(own.get(name), provisional) for name in ("rank", "best", "worst")]
        rows.append([f.model_name(model, t), *places, f.count(own.get("amplitude"))])
    note = t(
        "Ranks with the domains weighted equally, and with each in turn given half the weight.",
        "名次按各领域等权计算；最好与最差来自依次给每个领域一半权重。",
    )
    return Table(t("Rank stability", "名次稳定性"), heads, rows, [note, *_rank_note(provisional, t)])


def cost(view_model: Plain, t: Translate) -> Table:
    portfolio = view_model["portfolio"]
    models, frontier = portfolio["models"], set(portfolio["frontier"])
    priced = any(m["price"] is not None for m in models)
    heads = [t("Model", "模型"), t("Score (%)", "得分（%）"), t("95% interval", "95% 区间"), t("Cost", "成本")]
    rows = [
        [
            f.model_name(m, t),
            f.score(m["score"]),
            f.interval(m["score"]["interval"]),
            f.money(m["price"]),
            f.NONE if m["price"] is None else t("yes", "是") if m["model"] in frontier else t("no", "否"),
        ]
        for m in models
        if priced
    ]
    note = t(
        "The score weighs the domains equally. The cost is of 1,000 answers. Frontier: no other model is better or "
        "cheaper without being dearer or worse.",
        "得分按各领域等权计算，成本按每 1,000 条回答计。前沿：没有其他模型在得分和成本上都不逊于它且有一项更优。",
    )
    notes = [note, *_range_note((m["score"] for m in models), t)]
    return Table(t("Cost against score", "成本与得分"), [*heads, t("Frontier", "前沿")], rows, notes)


def _matrix(
    title: str, names: list[str], models: list[Plain], cells: Callable[[Plain], Iterable[Plain | None]], t: Translate
) -> Table:
    scores = [list(cells(model)) or [None] * len(names) for model in models]
    rows = [[f.model_name(model, t), *map(f.score, own)] for model, own in zip(models, scores, strict=True)]
    return Table(title, [t("Model", "模型"), *names], rows, _range_note((one for own in scores for one in own), t))


def _range_note(scores: Iterable[Plain | None], t: Translate) -> list[str]:
    note = t(
        "A range runs from every unsettled answer being wrong to every one being right. In place of a score it is "
        "provisional: under 95% of its answers are settled.",
        "范围的两端分别对应尚无定论的回答全错与全对。只给出范围的得分是暂定的：有定论的回答不足 95%。",
    )
    return [note] * any(one and one["settled"] < one["total"] for one in scores)


def _rank_note(provisional: bool, t: Translate) -> list[str]:
    return [t("A rank with ? may change.", "带 ? 的名次可能变化。")] * provisional
