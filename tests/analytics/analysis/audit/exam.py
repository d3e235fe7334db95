"""Replies whose verdicts and true outcomes are known."""

import re


def row(number, model="m", *, passed=True, **fields):
    """The reply names its model, so that a test can tell whose it is in a blind sample."""
    return {
        "id": f"q{number}",
        "type": "choice",
        "question": f"第 {number} 题?",
        "options": {"A": "cerium", "B": "yttrium"},
        "reference": "A",
        "model": model,
        "reply": f"Model {model} has thought.\nAnswer: {'A' if passed else 'B'}",
    } | fields


def whose(question, reply):
    return re.search(r"Model (\S+)", reply)[1], int(re.search(r"\d+", question)[0])


def labels_for(answers, truth=lambda model, number: True):
    return [{"sample_id": one.sample_id, "label": truth(*whose(one.question, one.reply))} for one in answers]
