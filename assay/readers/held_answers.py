"""Answers that lie within another value: SQuAD's spans, and the box in a MATH solution."""

import re
from typing import Any

from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.readers.literals import literal_of
from assay.readers.rows import Cell
from assay.readers.values import text_of

_BOX = re.compile(r"\\(?:boxed|fbox)(?![a-zA-Z])\s*(?:(\{)|([^\s${}]+))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def span_texts(answer: object) -> object:
    """The distinct texts of SQuAD's spans, as one object of lists or a list of objects. Any other answer as it is."""
    if isinstance(answer, Cell):
        if not answer.text.startswith(("{", "[{")) or "answer_start" not in answer.text:
            return answer
        if (answer := literal_of(answer.text)) is None:
            raise RowError("the answer is an object of spans that cannot be read. Save the file as JSON or Parquet.")
    spans: list[Any] = answer if isinstance(answer, list) else [answer]
    if not all(isinstance(span, dict) and span.keys() >= {"text", "answer_start"} for span in spans):
        return answer
    texts = [text for span in spans for text in (span["text"] if isinstance(span["text"], list) else [span["text"]])]
    if not texts:
        raise RowError("the answer has no span, so the question is unanswerable. Write an answer, or remove the row.")
    return list(dict.fromkeys(text_of(text, "answer") for text in texts))


def boxed_answer(solution: str) -> str:
    """Nothing if the solution has no box."""
    answers: dict[str, None] = {}
    at = 0
    while box := _BOX.search(solution, at):
        at = _closing(solution, box.end()) if box[1] else box.end()
        answers[trimmed(solution[box.end() : at]) if box[1] else box[2].rstrip(".,")] = None
    if len(answers) > 1:
        raise RowError(
            f"there is no answer, and the solution boxes several: {quoted(', '.join(answers))}. "
            'Give the answer in a column named "answer".'
        )
    return next(iter(answers), "")


def _closing(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
    raise RowError("there is no answer, and the solution's box is never closed. Add the missing brace.")
