"""Single answers in the terminal."""

from collections.abc import Sequence

from rich.console import Console

from assay.domain.vocabulary import Outcome
from assay.reporting.tables import figures as f
from assay.v1.events_pb2 import AnswerScored
from assay_cli.tables.checks import check_line, score_text
from assay_cli.tables.drawing import print_entry, print_heading, print_line, written

_MARK = f.Format("g")


def print_answers(
    answers: Sequence[AnswerScored], console: Console, *, total: int, pending: int, sampled: bool = False
) -> None:
    waiting = f" Not listed, as they have no verdict yet: {pending:,}." if pending else ""
    print_line(console, f"Answers that match: {total:,}.{waiting}")
    if sampled:
        print_line(console, "The run is sampled, so this counts only the answers that were asked for.")
    for answer in answers:
        print_answer(answer, console)
    if len(answers) < total:
        print_heading(console, f"{len(answers):,} shown. --limit shows more, and --json has whole texts.", "dim")


def print_answer(answer: AnswerScored, console: Console, heading: str = "Item") -> None:
    repeat = f", repeat {answer.repeat}" if answer.repeat else ""
    by = f" ({answer.decided_by})" if answer.decided_by else ""
    failed = answer.outcome == Outcome.GENERATION_FAILED
    reason, *traceback = answer.reason.split("\n") if failed else [answer.reason]
    lines = [
        ("Question", answer.question),
        *((f"Option {letter}", text) for letter, text in sorted(answer.options.items())),
        ("Reference", answer.reference),
        ("Reply", answer.reply.strip() or "(empty)"),
        ("Extracted", answer.extracted),
        ("Format", "broken" if answer.HasField("format_ok") and not answer.format_ok else ""),
        ("Marks", _marks(answer)),
        ("Score", _score(answer)),
        ("Reason", reason),
        *(check_line(number, check) for number, check in enumerate(answer.checks, 1)),
    ]
    cut = " (unsettled: the provider's limit)" * answer.cut_by_provider
    about = f"{heading} {answer.item_id}, {answer.theme}, {f.model(answer)}{repeat}"
    print_entry(console, f"{about}: {answer.outcome}{cut}{by}", lines)
    for line in traceback:
        print_line(console, f"    {line}")


def _score(answer: AnswerScored) -> str:
    """Nothing where the outcome says it all."""
    points = answer.points or 1
    plain = points == 1 and not answer.checks and answer.score in (0, 1)
    return "" if plain or not answer.HasField("score") else score_text(answer.score, points)


def _marks(answer: AnswerScored) -> str:
    if not answer.HasField("marks"):
        return ""
    return ", ".join(f"{name} {written(_MARK.of(answer.marks, name))}" for name in ("process", "final", "combined"))
