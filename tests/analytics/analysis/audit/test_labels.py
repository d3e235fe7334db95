import io

import pytest
from rich.console import Console

import assay
from assay_cli.tables.report import print_report
from tests.analytics.analysis.audit.exam import labels_for, row, whose


def corrected(client):
    return {model.model: model.corrected for model in client.report("r").models}


def printed(client):
    console = Console(file=io.StringIO(), width=160)
    print_report(client.report("r"), console, ["accuracy"])
    return console.file.getvalue()


def test_a_labelled_sample_corrects_each_model_by_its_own_error(each_database, client):
    client.judge([row(number, model) for number in range(100) for model in "ab"], name="r")
    client.sample("r", 80)
    assert assay.to_plain(client.report("r"))["models"][0]["corrected"] is None
    assert "Corrected" not in printed(client)

    response = client.label("r", labels_for(client.sampled_answers("r"), lambda model, n: model == "a" or n < 50))
    a, b = (corrected(client)[model] for model in "ab")

    assert (response.stored, response.sample.size, response.sample.labelled, response.notices) == (80, 80, 80, [])
    assert (a.accuracy, a.labels, b.labels) == (1, 40, 40)
    assert 0.9 < a.interval[0] < 0.95
    assert 0.25 < b.interval[0] < 0.5 < b.interval[1] < 0.75
    assert f"{100 * a.interval[0]:.1f}-100.0%" in printed(client)
    assert not client.audit("r").notes


def test_labels_on_chosen_answers_are_audited_but_correct_nothing(client, notices):
    client.judge([row(number) for number in range(100)], name="r")
    client.label("r", [{"item_id": f"q{number}", "model": "m", "label": "incorrect"} for number in range(40)])

    assert "Outside the random sample: 40" in notices[-1]
    assert not corrected(client)["m"].HasField("accuracy")
    assert "Corrected accuracy: it takes 30 labels" in printed(client)
    assert "Not known to be a random sample: 40" in client.audit("r").notes[0]


def test_a_skipped_answer_holds_back_the_labels_after_it(client):
    client.judge([row(number) for number in range(100)], name="r")
    client.sample("r", 60)
    labels = labels_for(client.sampled_answers("r"))
    client.label("r", labels[:10] + labels[11:])
    assert (corrected(client)["m"].labels, corrected(client)["m"].HasField("accuracy")) == (10, False)

    assert labels_for(client.sampled_answers("r", unlabelled=True)) == [labels[10]]
    client.label("r", labels[10])
    assert (corrected(client)["m"].labels, corrected(client)["m"].accuracy) == (60, 1)


def test_overriding_the_errors_that_the_sample_showed_does_not_hide_them(client):
    client.judge([row(number) for number in range(100)], name="r")
    client.sample("r", 30)
    answers = list(client.sampled_answers("r"))
    wrong = [whose(one.question, one.reply)[1] for one in answers[:3]]
    client.label("r", labels_for(answers, lambda _, number: number not in wrong))
    for number in wrong:
        client.override("r", "m", f"q{number}", "incorrect", reason="Wrong.", author="tester")

    (model,) = client.report("r").models
    assert (model.accuracy, model.corrected.accuracy) == pytest.approx((0.97, 0.9))


def test_the_files_labels_correct_only_a_model_that_has_them_all(client):
    whole = [row(number, "a", label=number < 10) for number in range(40)]
    client.judge([*whole, *(row(number, "b", label=number < 39 or None) for number in range(40))], name="r")
    scores = corrected(client)
    assert (scores["a"].accuracy, scores["a"].interval) == (0.25, [0.25, 0.25])
    assert not scores["b"].HasField("accuracy")

    client.label("r", {"item_id": "q0", "model": "a", "label": "incorrect"})
    assert corrected(client)["a"].accuracy == 0.225


def test_a_sample_drawn_before_the_run_grew_does_not_stand_for_it(client):
    client.judge([row(number) for number in range(40)], name="r")
    client.sample("r", 30)
    client.label("r", labels_for(client.sampled_answers("r")))
    client.judge([row(number) for number in range(120)], name="r")
    assert not corrected(client)["m"].HasField("accuracy")

    client.sample("r", 30)
    client.label("r", labels_for(client.sampled_answers("r", unlabelled=True), lambda _, number: number < 40))
    low, high = corrected(client)["m"].interval
    assert low < 1 / 3 < high < 0.7


def test_labels_lapse_with_their_key_even_in_a_sheet_stored_later(each_database, client, notices):
    client.judge([row(0), row(1)], name="r")
    client.sample("r", 2)
    labels = labels_for(client.sampled_answers("r"))
    client.label("r", labels)
    client.judge([row(0, reference="B"), row(1)], name="r")

    assert client.audit("r").audited == 1
    assert any(note.startswith("Lapsed: 1 ") for note in client.report("r").notes)
    assert client.label("r", labels).stored == 1
    assert notices[-1].startswith("Left out: 1 ")
    assert [one.reference for one in client.sampled_answers("r", unlabelled=True)] == ["B"]


def test_a_sample_grows_keeps_its_seed_and_never_shrinks(client, notices, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.paging.PAGE_ROWS", 4)
    client.judge([row(number, model) for number in range(40) for model in "ab"], name="r")
    client.sample("r", 6, seed=5)
    assert "--size 60" in notices[-1]
    first = list(client.sampled_answers("r"))

    assert (client.sample("r", 10).seed, client.sample("r", 3).size) == (5, 10)
    assert list(client.sampled_answers("r"))[:6] == first
    with pytest.raises(assay.ConflictError, match="seed 5"):
        client.sample("r", 20, seed=6)
    assert client.sample("r", 500).size == len({one.sample_id for one in client.sampled_answers("r")}) == 80


def test_a_bad_row_is_named_and_nothing_is_stored(client):
    client.judge([row(0), row(1), row(0, "n")], name="r")
    client.judge([row(0)], name="other")
    client.sample("other", 1)
    (foreign,) = labels_for(client.sampled_answers("other"))
    good = {"item_id": "q0", "model": "m", "label": "correct"}
    for bad, cause in [
        (foreign, 'is not of the run "r"'),
        (good | {"label": "maybe"}, 'the label is "maybe"'),
        (good | {"label": "incorrect"}, "another label at row 1"),
        (good | {"item_id": "q9"}, 'no item "q9"'),
        (good | {"model": "x"}, 'no model "x"'),
        (good | {"model": None}, "names no answer"),
        (good | {"repeat": "-1"}, 'the repeat is "-1"'),
        (good | {"repeat": 4096}, "the repeat is 4096"),
        (good | {"item_id": "q1", "model": "n"}, "no reply"),
    ]:
        with pytest.raises(assay.InputError, match=f"^row 2: .*{cause}"):
            client.label("r", [good, bad])
    assert not client.report("r").models[0].HasField("corrected")
