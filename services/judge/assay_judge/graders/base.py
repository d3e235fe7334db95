"""What the judge asks of each kind's grader. Wherever a method returns None, the reply is handed over."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from assay.domain.vocabulary import Outcome
from assay.kinds import Kind
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Judge, Reply, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.extraction.free_text import FreeText
from assay_judge.extraction.reader import Reader
from assay_judge.plugins import Plugins
from assay_judge.process import Worker
from assay_judge.sandboxes import Sandboxes
from assay_judge.semantic.filter import Semantic
from assay_judge.symbolic.verifier import Verifier

_ANSWER_LINE = re.compile(r"^[ \t*_#]{0,8}+(?:answer|答案)[ *_]{0,4}+[:：][ \t*_]*+\S", re.IGNORECASE | re.MULTILINE)


@dataclass
class Checkers:
    """The slow checks that graders share. Each starts its process, thread or model on first use."""

    symbolic: Verifier = field(default_factory=Verifier)
    semantic: Semantic = field(default_factory=Semantic)
    plugins: Plugins = field(default_factory=Plugins)
    sandboxes: Sandboxes = field(default_factory=Sandboxes)
    instructions: Worker = field(default_factory=lambda: Worker("assay_judge.instructions.worker"))

    async def close(self) -> None:
        self.plugins.close()
        self.sandboxes.close()
        self.symbolic.close()
        self.instructions.close()
        await self.semantic.close()


class Grader:
    has_slow_checks = False
    """Whether `check` can settle what `by_rule` leaves."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def reader(self, item: Item) -> Reader | None:
        """How to find the answer in a reply. None if the whole reply is the answer."""
        return FreeText()

    def whole_text(self, item: Item, reply: Reply) -> tuple[str, bool] | None:
        """The text to grade and whether it was cut off, where the usual cutting would damage it."""
        return None

    def given(self, case: Case, reply: Reply) -> Verdict | None:
        """A verdict that comes with the reply. It stands under every judge, even one that skips the rules."""
        return None

    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        """A verdict that is certain and takes no time. It runs on the event loop."""
        return None

    async def check(self, case: Case, judge: Judge, checkers: Checkers, wanted: Callable[[], bool]) -> Verdict | None:
        """A verdict that is certain but has to be waited for."""
        return None

    def by_words(self, case: Case) -> Verdict:
        """The verdict of the `lexical` judge on what the rules leave."""
        return self.undecided(case)

    def undecided(self, case: Case) -> Verdict:
        return case.verdict(Outcome.UNDECIDED, None, msg("Rules cannot settle it. Judge it with a model or `lexical`."))

    def shown_to_judge(self, case: Case, judge: Judge) -> dict[str, object]:
        """What a judging model is told of the item."""
        item = case.item
        return {"question": item.question, **dict(sorted(item.data.items())), "references": list(item.references)}

    def format_ok(self, case: Case, event: ReplyCollected) -> bool | None:
        """Whether the reply kept to the format that its prompt asked for. None if it asked for none."""
        return _ANSWER_LINE.search(case.text) is not None if event.prompted else None
