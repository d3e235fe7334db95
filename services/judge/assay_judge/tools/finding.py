"""Which calls a reply makes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from assay.domain.tool_calls import Call, calls_in
from assay_judge.text.tracing import Span
from assay_judge.tools.literals import Literal, literal_of, literals_in
from assay_judge.tools.markup import PACKAGING, elements_in, headed, keyed

_CORRECTION = re.compile(
    r"\b(?:wait|actually|oops|sorry|correction|corrected|i meant|on second thought|my mistake|scratch that"
    r"|final (?:answer|call)|correct call)\b|等等[，,]|等一下|不对|错了|有误|更正|抱歉|改为|改成|最终|正确的调用",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\b(?:examples?|for instance|if|would)\b|\be\.g\.|例如|比如|示例|举例|如果|假如", re.IGNORECASE)
_REJECTION = re.compile(
    r"\b(?:not|never|cannot|wrong|incorrect|instead of|rather than|avoid|ignore|disregard|refuse|decline)\b|n['’]t\b"
    r"|不要|不应|不该|不能|不会|不是|无法|无需|错误|忽略|拒绝",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]")
_DECLARED = re.compile(r'(?<![\w.-])([\w.-]++)\(|"name": ?"([\w.-]++)"')
_NEARBY = 200


@dataclass(slots=True)
class Batch:
    """Calls with no words between them."""

    before: str
    calls: list[Call] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    """Where each call is written. The calls of one list share a span."""


@dataclass(slots=True)
class Reading:
    batches: list[Batch]
    after: str

    @property
    def calls(self) -> list[Call]:
        return [call for batch in self.batches for call in batch.calls]

    @property
    def prose(self) -> str:
        return "\n".join([*(batch.before for batch in self.batches), self.after])

    def corrected(self) -> "Reading":
        """What stands after the reply's last correction of itself."""
        last = max((n for n, batch in enumerate(self.batches) if _correction_end(batch.before)), default=0)
        if not self.batches or not (end := _correction_end(self.batches[last].before)):
            return self
        first = replace(self.batches[last], before=self.batches[last].before[end:])
        return Reading([first, *self.batches[last + 1 :]], self.after)

    def disowned(self) -> bool:
        """Whether the words around the calls may take one back."""
        leads = [_SENTENCE_END.split(batch.before[-_NEARBY:])[-1] for batch in self.batches]
        return any(map(_REJECTION.search, [*leads, self.after])) or bool(_CORRECTION.search(self.after))


def _correction_end(words: str) -> int:
    """Where the last cue of a correction ends, or 0. "Actually, for Lyon it would be" corrects nothing."""
    end = max((cue.end() for cue in _CORRECTION.finditer(words)), default=0)
    return 0 if _ASIDE.search(words, end) else end


def _found(text: str, wanted: Sequence[Call], tools: set[str]) -> Iterator[tuple[Literal, list[Call]]]:
    start = 0
    for element in [*elements_in(text, wanted), Literal(len(text), len(text), None)]:
        between, end = text[start : element.start], 0
        for literal in literals_in(between):
            calls = calls_in(literal.value, literal_of)
            # After a tool's name, {"name": "Ann"} is its arguments.
            whole = any(call.arguments or call.name in tools for call in calls)
            call = None if whole else headed(between, end, literal, tools)
            literal, end = call or literal, literal.end
            if calls := calls_in(literal.value, literal_of) or keyed(literal.value, tools):
                yield Literal(start + literal.start, start + literal.end, literal.value), calls
        if isinstance(element.value, Call):
            yield element, [element.value]
        start = element.end


def declared_in(described: str) -> set[str]:
    """The names of the tools that a text describes, in JSON or as signatures."""
    return {name for found in _DECLARED.findall(described) for name in found if name}


def read_calls(text: str, wanted: Sequence[Call], described: str) -> Reading:
    """`wanted` and `described` say only which names are tools, and which arguments are text."""
    tools = {call.name for call in wanted} | declared_in(described)
    found = list(_found(text, wanted, tools))
    with_arguments = {call.name for _, calls in found for call in calls if call.arguments}
    batches: list[Batch] = []
    end = 0
    for literal, calls in found:
        before = text[end : literal.start]
        joined = bool(PACKAGING.fullmatch(before))
        # In "I will use search() for this", the brackets only mark a name.
        only_named = isinstance(literal.value, Call) and not calls[0].arguments and calls[0].name in with_arguments
        if not (batches and joined):
            batches.append(Batch(before))
        if joined or not only_named:
            batches[-1].calls += calls
            batches[-1].spans += [(literal.start, literal.end)] * len(calls)
        end = literal.end
    return Reading(batches, text[end:])
