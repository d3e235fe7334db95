"""The judge's reading of a reply, for each type of item."""

from assay_judge.extraction.answer import extract
from assay_judge.extraction.choice import Choice
from assay_judge.extraction.free_text import FreeText
from assay_judge.extraction.truth import Truth


def _sure(reply, question, reader, cut_off):
    answer = extract(reply, question, reader, cut_off=cut_off).answer
    return answer.text if answer and answer.sure else None


def extract_choice(reply, options, question="", *, multiple=False, cut_off=False):
    return _sure(reply, question, Choice(options, question, multiple=multiple), cut_off)


def extract_truth(reply, question="", *, cut_off=False):
    return {"true": True, "false": False, None: None}[_sure(reply, question, Truth(question), cut_off)]


def final_answer(reply, question=""):
    """The answer, and whether it is sure."""
    answer = extract(reply, question, FreeText(), cut_off=False).answer
    return answer and (answer.text, answer.sure)
