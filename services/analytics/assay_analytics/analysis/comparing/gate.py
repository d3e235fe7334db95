"""`assay gate`: checks a run against thresholds and a baseline, for CI."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT
from assay.errors import InputError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.comparability import prompt_difference
from assay_analytics.analysis.comparing.compared_run import Side, cut_off_notes
from assay_analytics.analysis.comparing.comparison import chosen_pairs
from assay_analytics.analysis.comparing.pairing import Names, Pairing
from assay_analytics.analysis.comparing.regression import refuse_unfit_baseline, regression_checks
from assay_analytics.analysis.comparing.sampled_runs import OTHER_SEEDS, sample_note, sampled_runs
from assay_analytics.analysis.comparing.thresholds import breakdowns, figure_of, finished_check, model_checks
from assay_analytics.analysis.provenance import notes_of_all

_MOST_BYTES = 2 << 20


def build_gate(side: Side, baseline: Side | None, request: pb.GetGateRequest) -> pb.Gate:
    _check_request(request)
    floor = request.min_coverage if request.HasField("min_coverage") else MIN_COVERAGE_PERCENT / 100
    names = chosen_pairs(request.pairs, request.models)
    names = names or [(model, model) for model in dict.fromkeys(request.models or side.frame.models)]
    models = list(dict.fromkeys(model for model, _ in names))
    checks = [finished_check(side, models), *_threshold_checks(side, models, request, floor)]
    gate = pb.Gate(run=side.name, grading=side.frame.grading, samples=sampled_runs(filter(None, (side, baseline))))
    gate.notes.extend(map(sample_note, gate.samples))
    gate.notes.extend(notes_of_all(own.frame for own in (side, baseline) if own))
    if baseline:
        gate.baseline = baseline.name
        pairing = Pairing(side, baseline)
        checks += _baseline_checks(pairing, names, request, floor)
        gate.notes.extend(filter(None, [prompt_difference(side, baseline), OTHER_SEEDS * (not pairing.same_order)]))
    gate.notes.extend(cut_off_notes(filter(None, (side, baseline)), {model for pair in names for model in pair}))
    checks.sort(key=lambda check: (check.passed, check.inconclusive))
    gate.total_checks, gate.failed_checks = len(checks), sum(not check.passed for check in checks)
    gate.passed = not gate.failed_checks
    if any(check.inconclusive for check in checks):
        gate.notes.append("A check that the sample is too small to confirm fails. Ask for a larger --adaptive.")
    fitting = sum(size <= _MOST_BYTES for size in accumulate(check.ByteSize() for check in checks))
    gate.checks.extend(checks[:fitting])
    if fitting < len(checks):
        gate.notes.append(f"All {len(checks):,} checks count, and {fitting:,} are listed. --model narrows them.")
    return gate


def _check_request(request: pb.GetGateRequest) -> None:
    thresholds = {
        "--min-score": [request.min_score],
        "--min-accuracy": [request.min_accuracy],
        "--min-model": list(request.min_model.values()),
        "--min-theme": list(request.min_theme.values()),
        "--min-type": list(request.min_type.values()),
        "--min-coverage": [request.min_coverage],
    }
    for flag, values in (*thresholds.items(), ("--margin", [request.margin])):
        for value in values:
            if not 0 <= value <= 1:
                raise InputError(f"{flag} is {value:g}. Give a share from 0 to 1: 0.8 is 80%.")
    if request.margin == 1:
        raise InputError("--margin 1 would tolerate any drop. Give a share: 0.01 is one point.")
    if request.baseline:
        return
    if request.margin or request.pairs or request.baseline_grading:
        raise InputError("--margin, --pair and --baseline-grading need a baseline. Add --baseline RUN.")
    if not any(map(any, thresholds.values())):
        raise InputError(f"The gate has nothing to check. Give --baseline, or one of {', '.join(thresholds)} above 0.")


def _threshold_checks(side: Side, models: list[str], request: pb.GetGateRequest, floor: float) -> Iterator[pb.Check]:
    for model in sorted(request.min_model):
        side.number(model)
        if model not in models:
            raise InputError(f'--min-model names "{model}", which --model or --pair leaves out. Add it there.')
    overall = {"score": request.min_score} if request.HasField("min_score") else {}
    if request.HasField("min_accuracy"):
        overall["accuracy"] = request.min_accuracy
    # One model's threshold takes the place of the general one, and of the score's if there are two.
    replaced = next(iter(overall), figure_of(side))
    by = list(breakdowns(side, request))
    for model in models:
        own = {replaced: request.min_model[model]} if model in request.min_model else {}
        for check in model_checks(side, model, overall | own, floor, by):
            check.model, check.simulated = model, side.simulated(model)
            yield check


def _baseline_checks(
    pairing: Pairing, names: Sequence[Names], request: pb.GetGateRequest, floor: float
) -> Iterator[pb.Check]:
    side, baseline = pairing.side, pairing.other
    paired = [pair for pair in names if request.pairs or baseline.has(pair[1])]
    refuse_unfit_baseline(pairing, paired)
    yield finished_check(baseline, list(dict.fromkeys(model for _, model in paired)), "baseline")
    yield from regression_checks(pairing, paired, request.margin, floor)
    for model, _ in (pair for pair in names if pair not in paired):
        yield _missing(model, side, baseline)
    for model in () if request.models or request.pairs else baseline.frame.models:
        if not side.has(model):
            yield _missing(model, baseline, side)


def _missing(model: str, having: Side, lacking: Side) -> pb.Check:
    return pb.Check(
        kind="regression",
        model=model,
        simulated=having.simulated(model),
        message=f'"{lacking.name}" lacks this model. Choose the models with --model, or pair them with --pair NEW=OLD.',
    )
