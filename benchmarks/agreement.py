"""How often a judge's verdicts agree with the labels in replies files.

python benchmarks/agreement.py FILE... [--judge J] [--show]
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import assay
from assay.domain.vocabulary import LABELS, SETTLED, Outcome
from assay.readers import read_replies
from assay.v1.events_pb2 import AnswerScored

HEADER = "| File | Judge | Replies | Agreement | Decided | Wrong among decided |\n|---|---|--:|--:|--:|--:|"
SHOWN_CHARACTERS = 400


class Labelled(NamedTuple):
    answer: AnswerScored
    label: str

    @property
    def decided(self) -> bool:
        return self.answer.outcome in SETTLED

    @property
    def agrees(self) -> bool:
        """On correct or not, so an unsettled answer counts as not correct."""
        return (self.answer.outcome == Outcome.CORRECT) == (self.label == Outcome.CORRECT)


def judged(path: Path, judge: str, base_url: str) -> list[Labelled]:
    """The file's labelled replies, each with the verdict that the product gives it."""
    labels = {
        (given.item_key, given.model, given.repeat): given.reply.label
        for _, given in read_replies([path])
        if given.reply.label in LABELS
    }
    if not labels:
        raise assay.InputError(f'{path}: no reply has a label. Add a "label" column: {", ".join(LABELS)}.')
    # An empty server keeps the run out of a shared one that ASSAY_SERVER may name.
    with TemporaryDirectory() as home, assay.Client("", home=home) as client:
        run = client.judge(path, name="agreement", judge=judge, base_url=base_url)
        answers = {(answer.item_id, answer.model, answer.repeat): answer for answer in client.answers(run.name)}
    if missing := len(labels.keys() - answers.keys()):
        raise assay.UnavailableError(f"{path}: the judge stopped with {missing} replies left. Mend it and try again.")
    return [Labelled(answers[key], label) for key, label in labels.items()]


def table_row(path: Path, judge: str, replies: list[Labelled]) -> str:
    decided = [reply for reply in replies if reply.decided]
    wrong = sum(not reply.agrees for reply in decided)
    cells = (
        f"`{path.stem}`",
        f"`{judge}`",
        f"{len(replies):,}",
        f"{sum(reply.agrees for reply in replies) / len(replies):.1%}",
        f"{len(decided) / len(replies):.1%}",
        f"{wrong / len(decided):.1%} ({wrong})" if decided else "n/a",
    )
    return f"| {' | '.join(cells)} |"


def described(miss: Labelled) -> str:
    answer = miss.answer
    extracted = answer.extracted if answer.HasField("extracted") else None
    # Quoted by repr, so that a reply's control characters do not reach the terminal.
    return (
        f"\n{answer.item_id!r} by {answer.model!r}: labelled {miss.label}, judged {answer.outcome}: {answer.reason!r}\n"
        f"  question:  {answer.question[:SHOWN_CHARACTERS]!r}\n"
        f"  reference: {answer.reference!r}\n"
        f"  extracted: {extracted!r}\n"
        f"  reply:     {answer.reply[-SHOWN_CHARACTERS:]!r}"
    )


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Measure a judge against the labels in replies files.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="replies with a `label` column")
    parser.add_argument("--judge", default="rules", help="as for `assay judge` (default: rules)")
    parser.add_argument("--base-url", default="", help="the endpoint of a judge that is given by its bare name")
    parser.add_argument("--show", action="store_true", help="list the replies on which judge and label differ")
    options = parser.parse_args(arguments)
    try:
        results = {path: judged(path, options.judge, options.base_url) for path in options.files}
    except assay.AssayError as error:
        print(error, file=sys.stderr)
        return 2
    print(HEADER)
    for path, replies in results.items():
        print(table_row(path, options.judge, replies))
    if options.show:
        for miss in (reply for replies in results.values() for reply in replies if not reply.agrees):
            print(described(miss))
    return 0


if __name__ == "__main__":
    sys.exit(main())
