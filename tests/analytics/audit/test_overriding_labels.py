import pytest

from assay.errors import InputError
from assay.v1.audit_pb2 import LabelOverride
from tests.analytics.audit.exam import labels_for, row

OVERRIDE = LabelOverride(reason="Read it.", author="tester")


def replies(**fields):
    return [row(number, passed=number % 4 > 0, **fields) for number in range(80)]


def truth(model, number):
    return number % 4 > 0 and number % 3 > 0


def figures(client):
    audit = client.audit("r", random_labels=True)
    return audit.overall, list(audit.confusion), client.report("r").models[0].corrected


def test_overrides_by_the_sample_change_the_raw_score_and_neither_kappa_nor_the_corrected_one(client):
    client.judge(replies(), name="r")
    client.sample("r", 40)
    labels = labels_for(client.sampled_answers("r"), truth)
    client.label("r", labels)
    before = figures(client)
    wrongly_passed = before[0].false_passes
    assert wrongly_passed > 5 and before[0].kappa < 0.7 and before[2].labels == 40

    response = client.label("r", labels, override=OVERRIDE)

    assert (response.overridden, response.pending) == (40, False)
    assert client.report("r").models[0].accuracy == (60 - wrongly_passed) / 80
    assert figures(client) == before

    # A new theme has the replies judged again. The overrides stand, and the labels must be given again.
    client.judge(replies(theme="oxides"), name="r")
    client.label("r", labels_for(client.sampled_answers("r"), truth))
    assert figures(client) == before


def test_only_random_labels_count_and_a_refused_override_stores_no_label(client):
    client.judge(replies(), name="r")
    assert client.audit("r", random_labels=True).audited == 0
    client.sample("r", 10)
    labels = labels_for(client.sampled_answers("r"))
    with pytest.raises(InputError, match="author"):
        client.label("r", labels, override=LabelOverride(reason="Read it."))
    assert client.backlog("r").sample.labelled == 0

    client.label("r", labels[:4] + labels[5:])

    assert (client.audit("r").audited, client.audit("r", random_labels=True).audited) == (9, 4)
