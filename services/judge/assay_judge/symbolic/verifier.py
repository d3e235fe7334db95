"""Verdicts on answers that are quantities or formulas."""

import re
from collections.abc import Sequence

from cachetools import LRUCache

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Verdict
from assay_judge.case import Case
from assay_judge.process import Worker
from assay_judge.rules import blank_by_blank
from assay_judge.symbolic.comparison import LONGEST_ANSWER, Pair, compare
from assay_judge.symbolic.filler_words import HEDGE, only_number
from assay_judge.symbolic.question import LONGEST_QUESTION
from assay_judge.symbolic.tree import Result, best, every
from assay_judge.symbolic.values import NeedsWorkerError
from assay_judge.text.blanks import split_blanks
from assay_judge.text.exact import same_text

_REMEMBERED = 4096
_LONGEST_QUOTE = 120
_MOST_FORMS = 4
_SENTENCE_END = re.compile(r"[。！？\n]|[.!?] ")
# Chinese examination banks put ## between the accepted forms of an answer.
_ANOTHER_FORM = re.compile(r"(?:\\?# ?){2}")
_NUMBERED = re.compile(r"\s*(?:[(（]1[)）]|①)")


class Verifier:
    def __init__(self) -> None:
        self._worker = Worker("assay_judge.symbolic.worker")
        self._results: LRUCache[Pair, Result] = LRUCache(_REMEMBERED)

    async def verdict(self, case: Case, tolerance: float | None = None, *, in_prose: bool = False) -> Verdict | None:
        """The verdict, or None where it is unknown. `tolerance` is relative, and replaces the rules of rounding."""
        stated = case.extracted or await self._agreed(case)
        answer = stated or _closing_answer(case, in_prose)
        blanks = _blanks(case, answer) if answer else None
        if not answer or not blanks or not all(references for _, references in blanks):
            return None
        # A system message may ask for a form or a precision, as a question does.
        question = "\n".join(filter(None, (case.item.system, case.item.question)))[-LONGEST_QUESTION:]
        results = [
            best([await self.compare(Pair(part, reference, question, tolerance)) for reference in _forms(references)])
            for part, references in blanks
        ]
        result = every(results)
        keys = case.item.references
        number = only_number(stated, question) if result == Result.UNKNOWN and stated else None
        if number and keys and all(only_number(key) == key for key in keys):
            result = best([await self.compare(Pair(number, key, question, tolerance)) for key in keys])
        # A guess at the answer can pass a reply, and never fail one.
        if result == Result.UNKNOWN or (result == Result.DIFFERENT and not stated):
            return None
        wanted = "; ".join(" or ".join(map(_quoted, references)) for _, references in blanks)
        relation = msg("equals") if result == Result.EQUAL else msg("differs from")
        within = "" if tolerance is None else msg(", at a relative tolerance of {tolerance:g}", tolerance=tolerance)
        verdict = case.verdict(
            Outcome.CORRECT if result == Result.EQUAL else Outcome.INCORRECT,
            DecidedBy.SYMBOLIC,
            msg(
                "The answer {answer} {relation} the reference {wanted}{within}.",
                answer=_quoted(answer),
                relation=relation,
                wanted=wanted,
                within=within,
            ),
        )
        verdict.extracted = answer
        return verdict

    async def _agreed(self, case: Case) -> str | None:
        """The answer of a reply that marks it in several forms, such as 0.5 and 1/2."""
        if case.answer is None or not 0 < len(case.answer.rivals) <= _MOST_FORMS or case.cut_off:
            return None
        results = [await self.compare(Pair(rival, case.answer.text, "", None)) for rival in case.answer.rivals]
        return case.answer.text if every(results) == Result.EQUAL else None

    async def compare(self, pair: Pair) -> Result:
        if max(len(pair.answer), len(pair.reference)) > LONGEST_ANSWER:
            return Result.UNKNOWN
        if same_text(pair.answer, pair.reference):
            return Result.EQUAL
        try:
            result = self._results.get(pair) or compare(pair)
        except NeedsWorkerError:
            # Waiting here, and not in the worker's queue, lets a twin that came first answer for this one.
            async with self._worker.turn.one_of(1):
                result = self._results.get(pair) or Result(await self._worker.ask(pair) or Result.UNKNOWN)
        self._results[pair] = result
        return result

    def close(self) -> None:
        self._worker.close()


def _closing_answer(case: Case, in_prose: bool) -> str | None:
    """The value with which a finished reply ends, where it marks no answer and shows no doubt."""
    stated = case.answer
    if stated is None or stated.rivals or case.cut_off:
        return None
    sentences = [sentence for sentence in _SENTENCE_END.split(case.answer_text) if any(map(str.isalnum, sentence))]
    # In prose, what comes before the last sentence may contradict it.
    if not sentences or (in_prose and len(sentences) > 1):
        return None
    return None if HEDGE.search(sentences[-1]) or case.answer_text.endswith(("?", "？")) else stated.text


def _blanks(case: Case, answer: str) -> list[tuple[str, Sequence[str]]] | None:
    """As `blank_by_blank`, also where one reference numbers several blanks."""
    references = case.item.references
    if len(references) == 1 and _NUMBERED.match(references[0]):
        for count in range(2, 7):
            wanted, given = split_blanks(references[0], count), split_blanks(answer, count)
            if wanted and given:
                return [(part, [reference.lstrip(". ")]) for part, reference in zip(given, wanted, strict=True)]
    return blank_by_blank(case, answer)


def _forms(references: Sequence[str]) -> list[str]:
    return [form for reference in references for form in _ANOTHER_FORM.split(reference)]


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
