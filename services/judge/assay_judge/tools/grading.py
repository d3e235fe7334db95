"""The verdict on a tool call, and apart from it, whether the reply kept to the format."""

import re
from decimal import Decimal

import orjson

from assay.domain.json_values import Number, RowError, parse_json
from assay.domain.tool_calls import ANY_CALL, NO_CALL, Call, calls_in
from assay.domain.vocabulary import DecidedBy, Matching, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Verdict
from assay_judge.case import Case
from assay_judge.extraction.reader import Answer
from assay_judge.text.abstention import abstains
from assay_judge.text.tracing import Span, places_of
from assay_judge.tools.bfcl import match_as_bfcl
from assay_judge.tools.finding import Reading, declared_in, read_calls
from assay_judge.tools.literals import Repeated, literal_of
from assay_judge.tools.markup import PACKAGING
from assay_judge.tools.matching import Likeness, Match, best_match, form_of, match_calls, widest

_CALL_KEY = re.compile(r"""["'“](?:name|arguments)["'”]\s*+[:：]""")


def format_ok(case: Case) -> bool:
    """Whether the reply is what the prompt asks for: a JSON object of name and arguments, or a list of them, alone."""
    try:
        orjson.loads(case.text)  # Stricter than the reader of files, which lets NaN pass.
        value = parse_json(case.text)
    except (orjson.JSONDecodeError, RowError):
        return False
    return bool(calls_in(value)) and all(
        isinstance(call, dict) and call.keys() == {"name", "arguments"} and isinstance(call["arguments"], dict)
        for call in (value if isinstance(value, list) else [value])
    )


def open_reference(item: Item) -> object:
    """`NO_CALL` or `ANY_CALL`, or None where the reference says which calls to make."""
    value = literal_of(item.references[0]) if len(item.references) == 1 else None
    return value if value in (NO_CALL, ANY_CALL) else None


def by_call(case: Case) -> Verdict | None:
    """The verdict, or None where rules cannot be sure. The calls found become `case.extracted`."""
    described = f"{case.item.question}\n{case.item.tags.get('tools', '')}"
    if expected := open_reference(case.item):
        return _by_any_call(case, described, needed=expected == ANY_CALL)
    references = [calls_in(literal_of(text), literal_of) for text in case.item.references]
    if not references or not all(references):
        return None
    names = {call.name for calls in references for call in calls}
    whole = read_calls(case.text, [call for calls in references for call in calls], described)
    standing = whole.corrected()
    made = _made(standing)
    calls = [call for call, _ in made]
    case.answer = _answer(case.traced, made) if made else None
    if not calls:
        return _without_a_call(case, names)
    match = max(_match(case.item, calls, standing, whole, wanted) for wanted in widest(references))
    if case.cut_off and all(len(calls) < len(wanted) for wanted in references):
        return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, msg("The reply was cut off before its last call."))
    if match.likeness == Likeness.UNKNOWN or _holds_unread_call(standing.prose, names):
        return None
    if match.likeness == Likeness.DIFFERENT:
        return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, match.reason)
    if standing.disowned():
        return None
    return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The call is the reference."))


def _by_any_call(case: Case, described: str, *, needed: bool) -> Verdict | None:
    names, standing = declared_in(described), read_calls(case.text, [], described).corrected()
    # Among words, f(x=1) may be code or mathematics, unless f is one of the tools.
    alone = bool(PACKAGING.fullmatch(standing.prose))
    made = [(call, span) for call, span in _made(standing) if alone or call.name in names]
    if made:
        case.answer = _answer(case.traced, made)
        # "The tool area() does not fit" only names it.
        if standing.disowned() or not (alone or any(call.arguments for call, _ in made)):
            return None
        if needed:
            return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The reply makes a call, and any will do."))
        return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, msg("The reply makes a call, but no tool fits."))
    if case.cut_off:
        return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, msg("The reply was cut off before a whole call."))
    if _holds_unread_call(case.text, names):
        return None
    outcome = Outcome.NOT_ATTEMPTED if needed else Outcome.CORRECT
    return case.verdict(outcome, DecidedBy.RULE, msg("The reply makes no call."))


def _made(reading: Reading) -> list[tuple[Call, Span]]:
    """A call that is restated after some words is made once. Twice in a row, it is made twice."""
    made: list[tuple[Call, Span]] = []
    earlier: set[object] = set()
    for batch in reading.batches:
        made += [
            (call, span) for call, span in zip(batch.calls, batch.spans, strict=True) if form_of(call) not in earlier
        ]
        earlier.update(map(form_of, batch.calls))
    return made


def _answer(text: str, made: list[tuple[Call, Span]]) -> Answer:
    return Answer(as_json([call for call, _ in made]), places=places_of(text, *sorted({span for _, span in made})))


def _match(item: Item, calls: list[Call], standing: Reading, whole: Reading, wanted: list[Call]) -> Match:
    by_bfcl = item.match == Matching.BFCL
    match = match_as_bfcl(calls, wanted, item.tags.get("tools", "")) if by_bfcl else match_calls(calls, wanted)
    if match.likeness != Likeness.DIFFERENT or len(calls) == len(wanted):
        return match
    # Among words, a further call may be only an example, and a correction may concern only one of several calls.
    in_doubt = sum(bool(batch.calls) for batch in standing.batches) > 1 or len(calls) < len(wanted) <= len(whole.calls)
    if in_doubt and all(best_match(whole.calls, call).likeness for call in wanted):
        return Match(Likeness.UNKNOWN)
    return match


def _without_a_call(case: Case, names: set[str]) -> Verdict | None:
    if case.cut_off:
        return case.verdict(Outcome.TRUNCATED, DecidedBy.RULE, msg("The reply was cut off before a whole call."))
    text = case.text.casefold()
    if any(name.casefold() in text for name in names) and not abstains(case.text):
        return None
    if _CALL_KEY.search(text):
        return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, msg("The reply does not name the reference's tool."))
    return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, msg("The reply makes no call."))


def _holds_unread_call(prose: str, names: set[str]) -> bool:
    return bool(_CALL_KEY.search(prose)) or any(f"{name}(" in prose for name in names)


def as_json(calls: list[Call]) -> str:
    return orjson.dumps(calls[0] if len(calls) == 1 else calls, _writable, orjson.OPT_PASSTHROUGH_DATACLASS).decode()


def _writable(value: Call | Repeated | Number) -> object:
    if isinstance(value, Number):
        return orjson.Fragment(str(Decimal(value.text)))
    return value._asdict() if isinstance(value, Call) else list(value)
