"""The audit of one run's grading."""

from collections.abc import Iterator

import numpy as np

from assay.messages import Topic, about, msg
from assay.messages.wire import add_notes
from assay.store.runs import Model
from assay.v1.audit_pb2 import Audit
from assay.v1.domain_pb2 import Judge
from assay_analytics.analysis.audit.raters import LABELS, Raters
from assay_analytics.analysis.audit.statistics import audit_figures
from assay_analytics.analysis.frame import PENDING, Frame, ImportedVerdicts, Labels
from assay_analytics.analysis.metrics.counts import low_coverage_of
from assay_analytics.analysis.report.notes import lapse_note


def build_audit(raters: Raters) -> Audit:
    frame, judge = raters.frame, raters.grading.judge
    own = np.array([is_own(model, judge) for model in raters.run.models], np.bool_)
    weight = frame.weights(raters.audited)
    audit = audit_figures(raters.paired(), frame.items.types, frame.models, frame.simulated, own, weight)
    audit.run, audit.grading, audit.judge, audit.against = frame.run, frame.grading, frame.judge, raters.against_name
    audit.total = len(frame.slot)
    audited, total = (np.bincount(models, minlength=len(own)) for models in (frame.model[raters.audited], frame.model))
    audit.ranks_provisional |= bool(low_coverage_of(audited, total).any())
    add_notes(audit, *_notes(raters, audit))
    return audit


def is_own(model: Model, judge: Judge) -> bool:
    """Whether the model is also the judge, under any alias or provider."""
    judges = {_bare(name) for endpoint in judge.endpoints for name in (endpoint.name, endpoint.model)}
    return _bare(model.endpoint.model if model.endpoint else model.name) in judges


def _bare(name: str) -> str:
    return name.rpartition("/")[2].casefold()


def _notes(raters: Raters, audit: Audit) -> Iterator[str]:
    if raters.frame.sample:
        yield msg(
            "The run is sampled. Scores and ranks are weighted estimates. In all other figures each audited "
            "answer counts once, so they describe what was judged, and lean towards the models and themes asked "
            "most."
        )
    if unsettled := audit.overall.unsettled:
        yield msg(
            "Unsettled on one side or both: {unsettled:,} of the {audited:,} audited answers. They tend to be "
            "the hard ones, and agreement on the settled ones says nothing of them.",
            unsettled=unsettled,
            audited=audit.audited,
        )
    if overridden := int(raters.overridden[raters.audited].sum()):
        yield msg(
            "Overridden by a person: {overridden:,} of the verdicts. The judge's own are audited in their place.",
            overridden=overridden,
        )
    if isinstance(raters.reference, Labels):
        yield from _label_notes(raters, raters.reference)
    elif isinstance(raters.reference, ImportedVerdicts):
        yield msg("The imported verdicts are another judge's grading, so either side may be the one that is wrong.")
    else:
        yield from _grading_notes(raters.reference)


def _grading_notes(against: Frame) -> Iterator[str]:
    yield msg(
        'False passes and false fails take "{grading}" to be right. Two judges can also be wrong together.',
        grading=against.grading,
    )
    if overridden := int(against.overridden.sum()):
        yield msg(
            'In "{grading}", a person decided {overridden:,} of the verdicts, and these stand.',
            grading=against.grading,
            overridden=overridden,
        )


def _label_notes(raters: Raters, labels: Labels) -> Iterator[str]:
    labelled = int((labels.outcome != PENDING).sum())
    if labels.stored not in (0, labelled):
        yield msg(
            "Of the {labelled:,} labels, `assay label` stored {stored:,}. The rest came with the replies.",
            labelled=labelled,
            stored=labels.stored,
        )
    if chosen := labelled - int(labels.random.sum()):
        yield msg(
            "Not known to be a random sample: {chosen:,} of the {labelled:,} labels. The figures describe the "
            "labelled answers, and may not hold for the rest. `assay sample` draws a sample for which they do.",
            chosen=chosen,
            labelled=labelled,
        )
    if labels.lapsed:
        yield lapse_note(labels.lapsed)
    if others := [other.name for other in raters.run.gradings if other.name not in (raters.grading.name, LABELS)]:
        yield about(
            Topic.TERMINAL, msg("Other gradings, for --grading or --against: {others}.", others=", ".join(others))
        )
