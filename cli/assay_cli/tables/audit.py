"""An audit in the terminal."""

from collections.abc import Sequence

from rich.console import Console

from assay.domain.criteria import check_text
from assay.reporting.tables import audit as tables
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import range_note
from assay.v1.audit_pb2 import Audit, Disagreement, Favour
from assay.v1.domain_pb2 import Verdict
from assay_cli.tables.checks import result_of, score_text
from assay_cli.tables.drawing import in_words, print_entry, print_heading, print_line, print_notes, print_table


def print_audit(audit: Audit, disagreements: Sequence[Disagreement], console: Console, *, more: bool) -> None:
    print_line(console, f"Audit of {audit.grading} against {audit.against}", "bold")
    print_line(console, f"Run {audit.run}, {audit.audited:,} of {audit.total:,} answers")
    agreement = tables.agreement(audit)
    agreement.notes += [f"Not given: {audit.overall.reason}."] * bool(audit.overall.reason)
    print_table(console, in_words(agreement, console))
    print_table(console, tables.confusion(audit))
    if len(audit.ranks) > 1 or (audit.ranks and audit.HasField("by_criterion")):
        ranks = tables.ranks(audit)
        ranks.notes += filter(
            None, [range_note(side for one in audit.ranks for side in (one.score, one.against_score))]
        )
        print_table(console, in_words(ranks, console))
    print_heading(console, "Favour")
    own = f" ({', '.join(audit.own_models)})" if audit.own_models else ""
    _print_favour(f"Its own model's replies{own}", audit.own_model, console)
    _print_favour("Long replies", audit.long_replies, console)
    for one in disagreements:
        _print_disagreement(audit, one, console)
    if more:
        print_heading(console, "There are more disagreements. --limit lists more, and --json has whole texts.", "dim")
    print_notes(console, audit.notes)


def _print_favour(group: str, favour: Favour, console: Console) -> None:
    if not favour.finding:
        print_line(console, f"{group}: not measured, as {favour.reason}.", fold=True)
        return
    finding = "no favour found" if favour.finding == "none_found" else f"the judge {favour.finding} them"
    points = f"{f.gap(favour.difference)} points"
    if favour.interval:
        points += f" (95% interval {' to '.join(str(f.gap(end)) for end in favour.interval)})"
    print_line(console, f"{group}: {finding}. Pass rate against equally good replies: {points}.", fold=True)
    for name, errors in (("These", favour.group), ("The rest", favour.rest)):
        passed = f"passed {errors.false_passes:,} of {errors.wrong:,} wrong"
        print_line(console, f"  {name}: {passed}, failed {errors.false_fails:,} of {errors.right:,} right", "dim")


def _print_disagreement(audit: Audit, one: Disagreement, console: Console) -> None:
    lines = [
        ("Question", one.question),
        ("Options", "  ".join(f"{option.label}. {option.text}" for option in one.options)),
        ("Reference", one.reference),
        ("Reply", one.reply or "(empty)"),
        (audit.grading, _verdict(one.verdict)),
        (audit.against, _verdict(one.against_verdict)),
    ]
    sides = [(audit.grading, one.verdict.checks), (audit.against, one.against_verdict.checks)]
    for number, check in enumerate(one.item_checks, 1):
        found = [(name, checks[number - 1]) for name, checks in sides if len(checks) == len(one.item_checks)]
        if len(found) < len(sides) or found[0][1].passed != found[1][1].passed:
            said = (f"[{name}: {result_of(own)}{'. ' * bool(own.reason)}{own.reason}]" for name, own in found)
            lines.append((f"Check {number}", " ".join([check_text(check), *said])))
    repeat = f", repeat {one.repeat}" if one.repeat else ""
    print_entry(
        console, f"{one.kind.capitalize().replace('_', ' ')}: item {one.item_id}, {f.model(one)}{repeat}", lines
    )


def _verdict(verdict: Verdict) -> str:
    by = f" ({verdict.decided_by})" if verdict.decided_by else ""
    score = f", {score_text(verdict.score)}" * (verdict.HasField("score") and bool(verdict.checks))
    return f"{verdict.outcome}{score}{by}. {verdict.reason}".strip()
