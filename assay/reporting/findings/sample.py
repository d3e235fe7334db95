"""That a run is sampled, unfinished or copied, and what it decided."""

from assay.reporting.findings.phrases import Finding, Models, Phrase, note, percent, say
from assay.v1.analytics_pb2 import Report, SampleReport


def provenance(report: Report) -> Finding:
    finding = Finding("provenance", say("Basis", "依据"))
    finding.lines += [note(text) for text in report.notes if text.startswith(("Copied:", "Estimate:", "No estimate:"))]
    return finding


def sample(report: Report, models: Models) -> Finding:
    finding, sampling = Finding("sample", say("Sampling", "抽样")), report.sampling
    if sampling.calls < sampling.full_calls:
        finding.add(
            "Scores are weighted estimates from a sample: {calls} of a full run's {full} calls ({share}).",
            "得分是基于抽样的加权估计：完整运行需 {full} 次调用，样本含 {calls} 次（{share}）。",
            calls=f"{sampling.calls:,}",
            full=f"{sampling.full_calls:,}",
            share=percent(sampling.calls / sampling.full_calls),
        )
    if sampling.decision.reason:
        finding.add("There is no decision yet: {why}.", "尚无决策：{why}。", why=note(sampling.decision.reason))
    elif sampling.HasField("decision"):
        finding.add(
            "The run's decision is about its own items, whereas the lead above is about items in general.",
            "本次运行的决策只针对它自己的题目，而上文的领先针对的是同类题目的总体。",
        )
        (_worse if sampling.settings.decision == "worse" else _best)(finding, sampling, models)
    if left_out := sampling.decision.left_out:
        finding.add(
            "The decision leaves out {who}, for lack of any settled answer.",
            "决策不含 {who}，因其回答均无定论。",
            who=models.some(left_out),
        )
    return finding


def _margin(sampling: SampleReport) -> Phrase:
    size = f"{100 * sampling.settings.margin:g}"
    return say(f"{size} point{'s' * (size != '1')}", f"{size} 个百分点")


def _best(finding: Finding, sampling: SampleReport, models: Models) -> None:
    decision = sampling.decision
    who = models.some(decision.contenders or [decision.best])
    if not decision.settled:
        finding.add("It is still open which of {who} is best.", "{who} 之中谁最佳仍未确定。", who=who)
    elif sampling.settings.margin:
        finding.add(
            "Best on these items, or within {margin} of the best: {who}.",
            "在这些题目上最佳，或与最佳相差不超过 {margin}：{who}。",
            who=who,
            margin=_margin(sampling),
        )
    else:
        finding.add("Best on these items: {who}.", "在这些题目上最佳：{who}。", who=who)


def _worse(finding: Finding, sampling: SampleReport, models: Models) -> None:
    decision, baseline, margin = sampling.decision, models.one(sampling.settings.baseline), _margin(sampling)
    not_worse = ("Not worse than {baseline}: {who}.", "不差于 {baseline}：{who}。")
    if sampling.settings.margin:
        not_worse = (
            "Not worse than {baseline} by more than {margin}: {who}.",
            "落后 {baseline} 不超过 {margin}：{who}。",
        )
    for texts, names in (
        (("Worse than {baseline}: {who}.", "差于 {baseline}：{who}。"), decision.worse),
        (not_worse, decision.not_worse),
        (("Still open against {baseline}: {who}.", "与 {baseline} 相比仍未确定：{who}。"), decision.open),
    ):
        if names:
            finding.add(*texts, baseline=baseline, margin=margin, who=models.some(names))
