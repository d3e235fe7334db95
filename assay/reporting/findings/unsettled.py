"""Which answers are not settled or were cut short, and what to do about them."""

from collections.abc import Callable

from assay.domain.progress import stopped_at_budget
from assay.domain.vocabulary import ACTIVE_STATES
from assay.reporting.findings.phrases import Finding, Models, counted, note, say
from assay.v1.analytics_pb2 import ModelReport, Report

_OFTEN = 0.05


def unsettled(report: Report, models: Models) -> Finding:
    finding = Finding("unsettled", say("Unsettled", "尚无定论"))
    total, settled = sum(model.total for model in report.models), sum(model.settled for model in report.models)
    if total > settled:
        finding.add(
            "{open} of {total} {counts} as neither right nor wrong.",
            "{total}中有 {open} 条尚无定论，既不算对也不算错。",
            counts="is not settled, and counts" if total - settled == 1 else "are not settled, and count",
            open=f"{total - settled:,}",
            total=counted(total, "answer", "条回答"),
        )
        _causes(finding, report)
    elif any(model.unreached for model in report.models):
        finding.add("Every answer in the sample is settled.", "样本中的回答均已有定论。")
    elif total:
        finding.add("Every answer is settled.", "所有回答均已有定论。")
    if report.progress.state in ACTIVE_STATES:
        finding.add("The run is under way, so these findings may change.", "运行仍在进行，以上发现可能改变。")
    elif stopped_at_budget(report.progress):
        finding.add(
            "The run stopped at its budget. Run the same command with a higher `--budget` to resume it.",
            "运行因达到预算而停止。调高 `--budget` 后执行同一命令即可继续。",
        )
    elif report.progress.state != "complete":
        finding.add(
            "The run did not finish. Run the same command again to resume it.",
            "运行未完成。再次执行启动它的命令即可继续。",
        )
    _cut_short(finding, report, models)
    finding.more += map(note, report.progress.problems)
    return finding


def _causes(finding: Finding, report: Report) -> None:
    def count(outcome: str) -> int:
        return sum(getattr(model.outcomes, outcome) for model in report.models)

    if number := count("undecided"):
        finding.add(
            "The judge left {answers} undecided. You can {review}, or try another judge with `assay rejudge`.",
            "评判器无法判定其中 {answers}。可以{review}，或用 `assay rejudge` 换一个评判器。",
            answers=counted(number, "answer", "条回答").to("answers", outcome="undecided"),
            review=say(f"review {'it' if number == 1 else 'them'}", "人工复核").to("review", queue="undecided"),
        )
    for outcome, english, chinese in (("generation_failed", "model", "模型"), ("judge_failed", "judge", "评判器")):
        if number := count(outcome):
            finding.add(
                "{calls} failed. Fix the cause, then submit the run again.",
                "{calls}失败。排除原因后请重新提交运行。",
                calls=counted(number, f"{english} call", f"次{chinese}调用").to("answers", outcome=outcome),
            )
    if number := sum(model.cut_by_provider for model in report.models):
        finding.add(
            "The provider's own limit cut off {answers}. Set `--max-tokens`, within what the model and its context "
            "window allow, and run again under a new `--name`.",
            "服务商自身的长度限制截断了 {answers}。请在模型及其上下文窗口允许的范围内设置 `--max-tokens`，"
            "并换一个 `--name` 重新运行。",
            answers=counted(number, "answer", "条回答").to("answers", outcome="truncated"),
        )
    if number := count("pending"):
        finding.add("There is no verdict yet on {n}.", "还有 {n}尚无判定。", n=counted(number, "answer", "条回答"))


def _cut_short(finding: Finding, report: Report, models: Models) -> None:
    def often(count: Callable[[ModelReport], int]) -> list[str]:
        return [model.model for model in report.models if count(model) > _OFTEN * model.total]

    if cut := often(lambda model: model.outcomes.truncated - model.cut_by_provider):
        finding.add(
            "For {who}, over 5% of the replies were cut off before an answer, and count as not correct. "
            "A higher `--max-tokens` may raise the score.",
            "{who} 有超过 5% 的回复在给出答案前被截断，均不计为正确。调高 `--max-tokens` 可能提高得分。",
            who=models.some(cut, outcome="truncated"),
        )
    if blocked := often(lambda model: model.outcomes.refused):
        finding.add(
            "For {who}, over 5% of the replies were blocked by the provider's moderation, and count as not correct.",
            "{who} 有超过 5% 的回复被服务商的内容审核拦截，均不计为正确。",
            who=models.some(blocked, outcome="refused"),
        )
