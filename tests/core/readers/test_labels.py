import pytest

from assay.errors import InputError
from assay.readers import Hints, item_as_row, read_items, read_replies


def rows(*keys, **columns):
    return [{"question": f"Question {n}?", "answer": key, **columns} for n, key in enumerate(keys)]


def sets(given, **hints):
    return ["/".join(item.labels) or item.type for item in read_items(given, Hints(**hints))]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["Yes", "No", "invalid", "no"], ["Yes/No", "Yes/No", "valid/invalid", "yes/no"]),
        (["yes", "maybe", "no."], ["yes/no/maybe"] * 3),
        (["NO", "NO", "NO"], ["YES/NO"] * 3),
        (["neutral", "entailment"], ["entailment/contradiction/neutral"] * 2),
        (["entailment", "not_entailment"], ["entailment/not_entailment"] * 2),
        (["True", "False", "Uncertain"], ["True/False/Uncertain"] * 3),
        (["是", "否", "TBD"], ["是/否", "是/否", "short_answer"]),
        (["True", "False", "yes"], ["true_false", "true_false", "yes/no"]),
        (["NO"], ["short_answer"]),
        (["yes", "no", "Paris"], ["short_answer"] * 3),
        (["1", "0", "1", "0"], ["short_answer"] * 4),
        (["Ann", "Bo", "Ann", "Bo"], ["short_answer"] * 4),
    ],
)
def test_labels_are_inferred_only_from_keys_that_plainly_form_a_set(keys, expected):
    assert sets(rows(*keys)) == expected
    items = list(read_items(rows(*keys)))
    assert all(item.references[0] in item.labels and item.type == "choice" for item in items if item.labels)
    assert list(read_items(map(item_as_row, items))) == items


def test_a_theme_or_a_question_can_show_the_set_and_a_stated_type_stands():
    listed = {"question": "Which way?\nOptions:\n- left \n- right", "answer": "Left"}
    given = [*rows("yes", "no", theme="a"), *rows("NO", "CO", theme="b"), listed]
    assert sets(given) == ["yes/no", "yes/no", "short_answer", "short_answer", "left/right"]
    assert sets(given, type="short_answer") == ["short_answer"] * 5
    assert sets(rows("yes", "no", type="yes/no")) == ["true_false"] * 2


@pytest.mark.parametrize("labels", [["Red", "Green"], "Red, Green", "Red | Green", "Red/Green", "['Red', 'Green']"])
def test_stated_labels_give_the_key_their_spelling(labels):
    (item,) = read_items(rows("green", labels=labels))
    assert (item.type, item.labels, item.references, item.options) == ("choice", ["Red", "Green"], ["Green"], [])


@pytest.mark.parametrize(
    ("columns", "way_out"),
    [({"labels": "a, b"}, "labels=tag"), ({"labels": ["c"]}, "labels=tag"), ({"match": "Final"}, "match=tag")],
)
def test_labels_or_a_match_that_do_not_fit_are_refused(columns, way_out):
    with pytest.raises(InputError, match=way_out):
        sets(rows("c", **columns))


def test_replies_get_labels_and_matching_too():
    given = [row | {"id": row["answer"], "model": m, "reply": "no"} for m in "ab" for row in rows("Yes", "No")]
    given.append({"id": "No", "model": "c", "reply": "yes", "answer": "no"})
    items = [item for item, _ in read_replies(given, Hints(match="exact")) if item]
    assert [(item.labels, item.match) for item in items] == [(["Yes", "No"], "exact")] * 2


def test_a_match_column_reads_back():
    (item,) = read_items(rows("a b", Match=" Exact"))
    assert (item.match, list(read_items([item_as_row(item)]))) == ("exact", [item])
