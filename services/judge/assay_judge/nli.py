"""The `nli` judge: a local model says whether the reply entails the reference."""

from collections.abc import Sequence

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.errors import InputError
from assay.kinds import kind_named
from assay.messages import msg
from assay.plugins import JudgeCase, Ruling
from assay_judge.semantic.local import Entailer
from assay_judge.symbolic.formula_guard import may_only_look_right
from assay_judge.text.abstention import abstains
from assay_judge.text.blanks import split_blanks
from assay_judge.text.terms import Kind, terms

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
DEFAULT_THRESHOLD = 0.3

# Far more than a model reads, so it only spares the tokenizer.
_LONGEST = 8000
_QUESTION_CHARACTERS = 200


class NliJudge:
    def __init__(self, model: str = DEFAULT_MODEL, threshold: float = DEFAULT_THRESHOLD) -> None:
        if not isinstance(model, str) or not model:
            raise InputError(f"The nli judge's model is {model!r}. Give a Hugging Face name or a folder.")
        if type(threshold) not in (int, float) or not 0 < threshold < 1:
            raise InputError(f"The nli judge's threshold is {threshold!r}. Give a number between 0 and 1.")
        self._threshold = threshold
        self._entailer = Entailer(model)

    def grade(self, case: JudgeCase) -> Ruling | None:
        item, answer = case.item, case.extracted or case.reply
        kind = kind_named(item.type)
        if not kind.free_text or kind.has_marks or case.item.marking_notes or len(answer) > _LONGEST:
            return None
        if abstains(answer):
            return _ruling(Outcome.NOT_ATTEMPTED, msg("The reply declines to answer."))
        if not item.blanks:
            return self._against(answer, item.references, item.question)
        parts = split_blanks(answer, len(item.blanks))
        if parts is None:
            return None
        rulings = [
            self._against(part, blank.references, item.question) for part, blank in zip(parts, item.blanks, strict=True)
        ]
        for number, ruling in enumerate(rulings, 1):
            if ruling and ruling.outcome == Outcome.INCORRECT:
                return _ruling(Outcome.INCORRECT, msg("Blank {number}: {reason}", number=number, reason=ruling.reason))
        return _ruling(Outcome.CORRECT, msg("Each blank entails its reference.")) if all(rulings) else None

    def _against(self, answer: str, references: Sequence[str], question: str) -> Ruling | None:
        # A bare name or date asserts nothing until it follows its question.
        opening = question.strip()[-_QUESTION_CHARACTERS:]
        opening += "? " if opening[-1:].isalnum() else " "
        best, in_doubt = 0.0, not references
        for reference in references:
            weights = self._entailer.weigh(opening + answer, opening + reference)
            if weights is None:
                in_doubt = True
                continue
            entailment, contradiction = weights
            if entailment < max(self._threshold, contradiction):
                best = max(best, entailment)
            elif _has_a_rival(answer, reference) or may_only_look_right(answer, reference, question):
                in_doubt = True
            else:
                return _ruling(
                    Outcome.CORRECT,
                    msg("The answer entails the reference (probability {entailment:.2f}).", entailment=entailment),
                )
        reason = msg("The answer does not entail the reference (probability {best:.2f}).", best=best)
        return None if in_doubt else _ruling(Outcome.INCORRECT, reason)


def _has_a_rival(answer: str, reference: str) -> bool:
    """Whether another number or substance stands for one of the reference's, which such models often overlook."""
    said, meant = ({(term.kind, term.key) for term in terms(text)} for text in (answer, reference))
    missing, novel = ({kind for kind, _ in row} for row in (meant - said, said - meant))
    return bool(missing & novel & {Kind.NUMBER, Kind.SUBSTANCE})


def _ruling(outcome: Outcome, reason: str) -> Ruling:
    return Ruling(outcome, reason, DecidedBy.SEMANTIC)
