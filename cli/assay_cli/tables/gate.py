"""A gate, as a line for each check and one for the whole."""

from rich.console import Console
from rich.text import Text

from assay.reporting.tables import figures as f
from assay.v1.comparisons_pb2 import Check, Gate
from assay_cli.tables.drawing import print_line, print_notes
from assay_cli.tables.text import safe

_MOST_PASSES = 30


def print_gate(gate: Gate, console: Console) -> None:
    passes = [check for check in gate.checks if check.passed]
    # Failures come last, where the reader of a CI log looks first.
    for check in (*passes[:_MOST_PASSES], *(check for check in gate.checks if not check.passed)):
        mark = Text("pass  ", "green") if check.passed else Text("FAIL  ", "bold red")
        line = safe(f"{subject(gate, check)}, {check_name(check)}: {check.message}")
        console.print(Text.assemble(mark, line), soft_wrap=True)
    unlisted = [f"{len(passes) - _MOST_PASSES:,} more passes are in --json and --junit."] * (len(passes) > _MOST_PASSES)
    print_notes(console, [*gate.notes, *unlisted])
    console.print()
    print_line(console, _summary(gate), "bold")


def _summary(gate: Gate) -> str:
    checks = f"{gate.total_checks:,} checks{' on a sample' * bool(gate.samples)}"
    if gate.failed_checks:
        doubtful = sum(check.inconclusive for check in gate.checks)
        doubt = f" The sample is too small to decide {doubtful:,} of them." * bool(doubtful)
        return f"Run {gate.run} failed {gate.failed_checks:,} of {checks}.{doubt}"
    return f"Run {gate.run} passed all {checks}."


def subject(gate: Gate, check: Check) -> str:
    return f.model(check).text if check.HasField("model") else f"Run {gate.run}"


def check_name(check: Check) -> str:
    return f"{check.kind} ({check.scope})" if check.scope else check.kind
