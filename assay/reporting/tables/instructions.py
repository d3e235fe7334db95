"""How well models follow instructions, and which they fail."""

from collections.abc import Iterable
from dataclasses import replace

from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import MODEL
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.analytics_pb2 import InstructionScore, Report

_FIGURES = {
    msg("Prompts, strict"): "prompt_strict",
    msg("Instructions, strict"): "instruction_strict",
    msg("Prompts, loose"): "prompt_loose",
    msg("Instructions, loose"): "instruction_loose",
}


def followed(report: Report) -> Table:
    rows: Iterable[Row] = (
        {
            MODEL: f.model(m, type="instructions"),
            **{head: f.share.of(m.instructions, n) for head, n in _FIGURES.items()},
        }
        for m in report.models
        if m.HasField("instructions")
    )
    notes = [msg("In brackets: 95% intervals."), msg("Loose forgives a first line, a last line and asterisks.")]
    return Table.of(msg("Instructions followed"), rows, notes, minor=list(_FIGURES)[1:])


def failed(report: Report) -> Table:
    """The instructions that any model fails, the most often failed first."""
    models = [m for m in report.models if m.HasField("instructions")]
    scores = [dict(m.instructions.by_instruction) for m in models]

    def mean_followed(name: str) -> float:
        shares = [own[name].strict for own in scores if name in own and own[name].HasField("strict")]
        return sum(shares) / len(shares) if shares else 1

    names = sorted(sorted({name for own in scores for name, one in own.items() if one.failed}), key=mean_followed)
    rows = ([Cell(name), *(_failures(own.get(name)) for own in scores)] for name in names)
    notes = [msg("By the strict check. In parentheses: failed, of those checked.")]
    heads = [msg("Instruction"), *(f.model_name(m.model, m.simulated) for m in models)]
    return Table(msg("Instructions failed"), heads, rows, notes)


def _failures(score: InstructionScore | None) -> Cell:
    if score is None or not score.HasField("strict"):
        return MISSING
    return replace(f.whole_share(1 - score.strict), detail=f"({score.failed}/{score.checked})")
