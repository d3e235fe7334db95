"""Which answers are not settled or were cut short, and what to do about them."""

from assay.pages.findings.phrases import Finding, Models, counted, note, say
from assay.v1.analytics_pb2 import Report

_OFTEN = 0.05
_UNDER_WAY = ("queued", "running")


def unsettled(report: Report, models: Models) -> Finding:
    finding = Finding("unsettled", say("Unsettled", "尚无定论"))
    total, settled = sum(model.total for model in report.models), sum(model.settled for model in report.models)
    if total > settled:
        finding.add(
            "Not settled, and so counted as neither right nor wrong: {open} of {total}.",
            "{total}中有 {open} 个尚无定论，既不算对也不算错。",
            open=f"{total - settled:,}",
            total=counted(total, "answer", "个回答"),
        )
        _causes(finding, report)
    elif total:
        finding.add("Every answer is settled.", "所有回答均已有定论。")
    if report.progress.state in _UNDER_WAY:
        finding.add("The run is under way, so these findings may change.", "运行仍在进行，以上发现可能改变。")
    elif report.progress.state != "complete":
        finding.add(
            "The run did not finish. The command that began it goes on from here.",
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
            "The judge {left}. {review}, or use `assay rejudge` with a judge that can.",
            "评判器{left}。可以{review}，或用 `assay rejudge` 换一个评判器。",
            left=say("could not decide {n}", "无法判定其中 {n} 个", n=f"{number:,}").to("answers", outcome="undecided"),
            review=say("Decide by hand", "人工复核").to("review", queue="undecided"),
        )
    for outcome, english, chinese in (("generation_failed", "model", "模型"), ("judge_failed", "judge", "评判")):
        if number := count(outcome):
            finding.add(
                "{calls} failed. Mend the cause, and submit the run again.",
                "{calls}失败。排除原因后请重新提交运行。",
                calls=counted(number, f"{english} call", f"次{chinese}调用").to("answers", outcome=outcome),
            )
    if number := count("pending"):
        finding.add("Still without a verdict: {n}.", "还有 {n} 个在等待评判结果。", n=f"{number:,}")


def _cut_short(finding: Finding, report: Report, models: Models) -> None:
    def often(outcome: str) -> list[str]:
        return [model.model for model in report.models if getattr(model.outcomes, outcome) > _OFTEN * model.total]

    if cut := often("truncated"):
        finding.add(
            "Over 5% of the replies of {who} were cut off before an answer, and count as not correct. "
            "A higher `--max-tokens` may raise the score.",
            "{who} 有超过 5% 的回复在给出答案前被截断，均不计为正确。调高 `--max-tokens` 可能提高得分。",
            who=models.some(cut, outcome="truncated"),
        )
    if blocked := often("refused"):
        finding.add(
            "The provider's moderation blocked over 5% of the replies of {who}, which count as not correct.",
            "{who} 有超过 5% 的回复被服务商的内容审核拦截，均不计为正确。",
            who=models.some(blocked, outcome="refused"),
        )
