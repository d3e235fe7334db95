"""The tables beyond accuracy: short answers, calibration, decoupling, marks and difficulty."""

from collections.abc import Callable

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Plain, Table, Translate


def short_answers(view_model: Plain, t: Translate) -> Table:
    shares = {
        t("Correct", "正确"): "correct",
        t("Incorrect", "错误"): "incorrect",
        t("Not attempted", "未作答"): "not_attempted",
        t("Correct if attempted", "作答正确率"): "correct_given_attempted",
    }

    def cells(own: Plain) -> list[str]:
        return [f.bounded(own, "f_score", f.thousandths), *(f.points(own[name]) for name in shares.values())]

    title = t("Short answers: F-score, and shares (%)", "简答题：F 值与各项占比（%）")
    return _by_model(title, ["F", *shares], view_model, "short_answer", cells, t)


def calibration(view_model: Plain, t: Translate) -> Table:
    def cells(own: Plain) -> list[str]:
        figures = [f.thousandths(own[name]) for name in ("brier", "auroc", "overconfidence")]
        stated = f.count(own["stated"]) + "!" * own["few_stated"] if own["stated"] else f.NONE
        return [f.bounded(own, "ece", f.thousandths), *figures, stated]

    heads = ["ECE", "Brier", "AUROC", t("Overconfidence", "过度自信"), t("Stated", "给出置信度")]
    table = _by_model(t("Calibration of stated confidence", "置信度校准"), heads, view_model, "calibration", cells, t)
    if any(row[-1].endswith("!") for row in table.rows):
        table.notes.append(t("! marks too few stated confidences to rely on.", "! 表示给出的置信度太少，不足为据。"))
    return table


def decoupling(view_model: Plain, t: Translate) -> Table:
    def cells(own: Plain) -> list[str]:
        return [f.count(own["rank"]), f.bounded(own, "distance", f.thousandths), f.written("z.4f")(own["mean_diff"])]

    title = t("Decoupling of objective and short-answer scores", "客观题与简答题得分的解耦")
    heads = [t("Rank", "名次"), "1 - cos", t("Mean Diff", "Diff 均值")]
    table = _by_model(title, heads, view_model, "decoupling_summary", cells, t)
    table.notes.append(t("1 - cos is 0 when they are in step across themes.", "两者在各主题上同步时，1 - cos 为 0。"))
    return table


def marks(view_model: Plain, t: Translate) -> Table:
    def cells(own: Plain) -> list[str]:
        return [f.bounded(own, name, f.hundredths) for name in ("process", "final", "combined")]

    heads = [t("Process", "过程分"), t("Final answer", "结果分"), t("Combined", "综合分")]
    return _by_model(t("Marks for reasoning, 0 to 5", "推理题评分（0 至 5）"), heads, view_model, "marks", cells, t)


def difficulty(view_model: Plain, t: Translate) -> Table:
    report = view_model["report"]
    own = report["difficulty"]
    title = t("Items by how many models got them right", "按答对的模型数统计题目")
    table = Table(title, [t("Models right", "答对的模型数"), t("Items", "题目数")], [])
    if own and any(own["overall"]):
        table.rows += [[str(right), f.count(items)] for right, items in enumerate(own["overall"])]
        apart = {
            t("Unsettled", "尚无定论"): own["unsettled"],
            t("Not asked of all", "未问遍所有模型"): own["unsampled"],
        }
        table.rows += [[name, f.count(items)] for name, items in apart.items() if items]
    if simulated := sum(model["simulated"] for model in report["models"]):
        total = len(report["models"])
        table.notes.append(
            t(f"Simulated models: {simulated} of {total}.", f"{total} 个模型中有 {simulated} 个是模拟的。")
        )
    return table


def _by_model(
    title: str, heads: list[str], view_model: Plain, part: str, cells: Callable[[Plain], list[str]], t: Translate
) -> Table:
    rows = [
        [f.model_name(model, t), *(cells(model[part]) if model[part] else [f.NONE] * len(heads))]
        for model in view_model["report"]["models"]
    ]
    return Table(title, [t("Model", "模型"), *heads], rows, [t("In brackets: 95% intervals.", "方括号内为 95% 区间。")])
