from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from assay.errors import InputError
from assay.v1.audit_pb2 import LabelOverride
from tests.analytics.analysis.audit.exam import labels_for, row

OVERRIDE = LabelOverride(reason="Read it.", author="tester")


def replies(**fields):
    return [row(number, passed=number % 4 > 0, **fields) for number in range(80)]


def truth(model, number):
    return number % 4 > 0 and number % 3 > 0


def figures(client):
    audit = client.audit("r", random_labels=True)
    return audit.overall, list(audit.confusion), client.report("r").models[0].corrected


def test_overrides_by_the_sample_change_the_raw_score_and_neither_kappa_nor_the_corrected_one(each_database, client):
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
    with pytest.raises(InputError, match="reason"):
        client.label("r", labels, override=LabelOverride(author="tester"))
    assert client.backlog("r").sample.labelled == 0

    client.label("r", labels[:4] + labels[5:])

    assert (client.audit("r").audited, client.audit("r", random_labels=True).audited) == (9, 4)


def test_labels_that_came_with_a_models_replies_stay_out_of_the_samples_kappa(client):
    agreed = [row(n, "whole", passed=n % 2 > 0, label=n % 2 > 0) for n in range(80)]
    client.judge([*replies(), *agreed], name="r", judge="rules")
    assert client.audit("r", random_labels=True).audited == 0
    client.sample("r", 20)
    client.label("r", labels_for(client.sampled_answers("r")))
    assert client.audit("r", random_labels=True).audited == 20


def test_two_reviewers_lose_nothing_and_the_other_queues_leave_the_samples_figures(each_database, client, tmp_path):
    client.judge(replies(), name="r")
    client.sample("r", 80)
    labels = labels_for(client.sampled_answers("r"), truth)
    client.label("r", labels)
    before = figures(client)
    with ThreadPoolExecutor(2) as pool:
        keys = pool.map(lambda n: client.review_key("r", f"q{n}", author="first"), range(4))
        single = pool.map(
            lambda n: client.override("r", "m", f"q{n}", "correct", reason="r", author="second"), range(4)
        )
        assert not any(done.pending for done in [*keys, *single])
    assert figures(client) == before

    # The labels of q0 and q3 contradict their overrides.
    response = client.label("r", labels, override=OVERRIDE)
    assert (response.stored, response.overridden) == (80, 78)
    assert response.notices[0].startswith("Stored, but not as overrides: 2 ")
    assert figures(client) == before

    def decisions(answers):
        return {answer.item_id: (answer.outcome, answer.author) for answer in answers}

    standing = decisions(client.answers("r"))
    assert (standing["q3"], standing["q5"]) == (("correct", "second"), ("correct", "tester"))
    assert "second" in [revision.verdict.author for revision in client.revisions("r", "m", "q3")]
    assert decisions(islice(client.watch("r", from_start=True), 80)) == standing
    client.archive("r", tmp_path / "r.assay")
    assert decisions(client.answers(client.restore(tmp_path / "r.assay", name="copy"))) == standing
    assert client.audit("copy", random_labels=True).overall == before[0]
    assert client.record("copy").deciders[0].count == 80
    client.rejudge("r", "lexical")
    assert figures(client) == before
    assert (client.backlog("r").disagreements, client.backlog("r", grading="rules").disagreements) == (
        sum(a.outcome != standing[a.item_id][0] for a in client.answers("r")),
        0,
    )
