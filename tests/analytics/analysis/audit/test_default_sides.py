import pytest

from assay.judges import JudgeKind
from assay.store.runs import Grading, Run
from assay.v1.domain_pb2 import Asking, Judge
from assay_analytics.analysis.audit.default_sides import default_sides

JUDGES = {"published": Judge(kind=JudgeKind.RULES, rule="mmlu"), "labels": Judge(kind=JudgeKind.LABELS)}


@pytest.mark.parametrize(
    ("names", "primary", "careful", "previous", "sides"),
    [
        ("old", "old", "", "", ("old", "labels")),
        ("old new", "old", "", "", ("new", "old")),
        ("old new", "new", "", "old", ("new", "old")),
        ("old new", "old", "", "new", ("new", "old")),
        ("first old new", "new", "", "old", ("new", "old")),
        ("old tried new", "new", "", "old", ("new", "old")),
        ("new labels", "new", "", "", ("new", "labels")),
        ("published", "published", "", "", ("published", "labels")),
        ("published new", "published", "new", "", ("new", "published")),
        ("published old new", "published", "old", "", ("new", "old")),
        ("published old new", "published", "new", "", ("new", "old")),
    ],
)
def test_the_established_grading_is_the_reference(names, primary, careful, previous, sides):
    names = names.split()
    gradings = [Grading(at, name, True, JUDGES.get(name, Judge(kind=JudgeKind.LLM))) for at, name in enumerate(names)]
    asking = Asking(careful_grading=careful)
    run = Run(1, "", "exam", 0, "", asking, 1, names.index(primary), 0, 0, 0, False, False, [], gradings)
    assert default_sides(run, previous) == sides
