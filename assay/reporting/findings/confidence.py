"""Whose stated confidence is out of step with its accuracy."""

from assay.reporting.findings.phrases import Finding, Models, Phrase, bounds, percent, points, say
from assay.v1.analytics_pb2 import ModelReport, Report

_SHOWN = 2
_MANY = 10
_FEW = 0.05


def confidence(report: Report, models: Models) -> Finding:
    finding = Finding("confidence", say("Confidence"), gist=[])
    tested = [
        one for one in report.models if one.calibration.overconfidence_interval and not one.calibration.few_stated
    ]
    if not any(model.calibration.stated for model in report.models):
        return finding
    tested.sort(key=lambda model: -model.calibration.overconfidence)
    over = [model for model in tested if model.calibration.overconfidence_interval[0] > 0]
    under = [model for model in reversed(tested) if model.calibration.overconfidence_interval[1] < 0]
    finding.add_first([_excess(model, models) for model in over], _SHOWN)
    if rest := [model.model for model in over[_SHOWN:]]:
        finding.say("Also overconfident: {who}.", who=models.some(rest))
    if under:
        who = models.some([model.model for model in under])
        finding.say("Underconfident: {who}.", who=who)
    named = {model.model for model in over + under}
    if rest := [model.model for model in tested if model.model not in named]:
        finding.say("There is no clear sign of over- or underconfidence in {who}.", who=models.some(rest))
        if partly := [one.model for one in tested if one.model in rest and one.calibration.unstated_share > _FEW]:
            finding.say(
                "For {who}, only the answers that state a confidence could be checked.", who=models.some(partly)
            )
    names = {model.model for model in tested}
    if untold := [model.model for model in report.models if model.model not in names]:
        finding.say("For {who}, too few answers are settled or state a confidence to tell.", who=models.some(untold))
    if len(tested) >= _MANY and (over or under):
        finding.say_more(
            "Each interval is for its model alone, so up to 1 in 20 well-calibrated models may be named by chance."
        )
    if over:
        finding.gist = finding.lines[:1] + finding.more[-1:] * (len(tested) >= _MANY)
    return finding


def _excess(model: ModelReport, models: Models) -> Phrase:
    own = model.calibration
    among: Phrase | str = ""
    if own.unstated_share > _FEW:
        share = percent(1 - own.unstated_share)
        among = say(" That covers the {share} of its answers that state a confidence.", share=share)
    return say(
        "{who} is overconfident by {excess} points {interval}: on average it is {stated} sure, but {accuracy} right."
        "{among}",
        who=models.one(model.model),
        excess=points(own.overconfidence),
        interval=bounds(own.overconfidence_interval),
        stated=percent(own.mean_confidence),
        accuracy=percent(own.accuracy),
        among=among,
    )
