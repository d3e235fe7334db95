"""Runs for tests, with a letter for each answer: 1 correct, 0 incorrect, ? undecided, . pending, - not given."""

from orjson import dumps

from assay.judges import RULES_VERSION, fingerprint
from assay.prompts import built_in_templates
from assay.store.runs import Grading, Model, Run
from assay.v1.domain_pb2 import Asking, Endpoint, Judge
from assay_analytics.analysis.comparing.compared_run import Side
from tests.analytics.analysis.report.frames import Answer, frame_of

OUTCOMES = {"1": "correct", "0": "incorrect", "?": "undecided", ".": "pending"}


def rows(**models):
    """A model may have a list, with a text for each repeat."""
    return [
        Answer(model, f"q{number}", OUTCOMES[letter])
        for model, repeats in models.items()
        for letters in ([repeats] if isinstance(repeats, str) else repeats)
        for number, letter in enumerate(letters)
        if letter != "-"
    ]


def side(answers, name="new", /, *, state="complete", imported=False, prompts=None, asking=None, **judge):
    judge = Judge(**{"name": "rules", "policy": "default", "rules_version": RULES_VERSION} | judge)
    frame = frame_of(answers, run=name, judge_fingerprint=fingerprint(judge))
    models = [Model(n, model, False, True, None if imported else Endpoint()) for n, model in enumerate(frame.models)]
    run = Run(
        id=hash(name),
        team="default",
        name=name,
        templates=dumps(prompts or built_in_templates()).decode(),
        asking=Asking(**asking or {}),
        item_count=len(frame.items.ids),
        models=models,
        gradings=[Grading(0, "rules", True, judge)],
        **dict.fromkeys(("created", "primary_grading", "epoch", "submitted", "grading", "embedded", "cancelled"), 0),
    )
    return Side(run, frame, state)
