"""Whose stated confidence is out of step with its accuracy."""

from assay.reporting.findings.phrases import Finding, Models, Phrase, bounds, percent, points, say
from assay.v1.analytics_pb2 import ModelReport, Report

_SHOWN = 2
_MANY = 10


def confidence(report: Report, models: Models) -> Finding:
    finding = Finding("confidence", say("Confidence", "置信度"))
    tested = [
        one for one in report.models if one.calibration.overconfidence_interval and not one.calibration.few_stated
    ]
    if not any(model.calibration.stated for model in report.models):
        finding.add(
            "No settled answer states a confidence, so overconfidence cannot be measured.",
            "已有定论的回答均未给出置信度，无法判断是否过度自信。",
        )
        return finding
    tested.sort(key=lambda model: -model.calibration.overconfidence)
    over = [model for model in tested if model.calibration.overconfidence_interval[0] > 0]
    under = [model for model in reversed(tested) if model.calibration.overconfidence_interval[1] < 0]
    finding.add_first([_excess(model, models) for model in over], _SHOWN)
    if rest := [model.model for model in over[_SHOWN:]]:
        finding.add("Also overconfident: {who}.", "同样过度自信的还有：{who}。", who=models.some(rest))
    if under:
        who = models.some([model.model for model in under])
        finding.add("Underconfident: {who}.", "自信不足：{who}。", who=who)
    named = {model.model for model in over + under}
    if rest := [model.model for model in tested if model.model not in named]:
        finding.add(
            "There is no clear sign of over- or underconfidence in {who}.",
            "未发现 {who} 有明显的过度自信或自信不足。",
            who=models.some(rest),
        )
    names = {model.model for model in tested}
    if untold := [model.model for model in report.models if model.model not in names]:
        finding.add(
            "For {who}, too few answers are settled or state a confidence to tell.",
            "{who} 有定论或给出置信度的回答太少，无法判断。",
            who=models.some(untold),
        )
    if len(tested) >= _MANY and (over or under):
        finding.add_more(
            "Each interval is for its model alone, so up to 1 in 20 well-calibrated models may be named by chance.",
            "每个区间只针对单个模型，因此校准良好的模型中至多约有二十分之一会被偶然列出。",
        )
    return finding


def _excess(model: ModelReport, models: Models) -> Phrase:
    own, among = model.calibration, say("", "")
    if own.unstated_share > 0.05:
        share = percent(1 - own.unstated_share)
        among = say(
            " That covers the {share} of its answers that state a confidence.",
            "这只涵盖给出置信度的回答（占 {share}）。",
            share=share,
        )
    return say(
        "{who} is overconfident by {excess} points {interval}: on average it is {stated} sure, but {accuracy} right."
        "{among}",
        "{who} 过度自信：平均置信度 {stated}，准确率却为 {accuracy}，相差 {excess} 个百分点 {interval}。{among}",
        who=models.one(model.model),
        excess=points(own.overconfidence),
        interval=bounds(own.overconfidence_interval),
        stated=percent(own.mean_confidence),
        accuracy=percent(own.accuracy),
        among=among,
    )
