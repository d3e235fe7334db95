from concurrent.futures import ThreadPoolExecutor

import pytest

from assay.errors import ConflictError, InputError
from assay.store import replies
from assay.store.database import sql
from assay.v1.domain_pb2 import Item, Reply
from tests.support.backbone import Backbone, choices, given

# No worker runs in these tests, so nothing is sent there.
ASKING = {"models": ["m"], "base_url": "http://127.0.0.1:9/v1"}


@pytest.fixture
def backbone(database):
    return Backbone(database)


def record(backbone):
    with backbone.database.reading() as connection:
        tables = ("runs", "items", "models", "gradings", "replies")
        return {table: set(connection.execute(sql(f"SELECT * FROM {table}"))) for table in tables}


def with_last(**fields):
    *items, last = choices(3, "B")
    for name in fields:
        last.ClearField(name)
    last.MergeFrom(Item(**fields))
    return [*items, last]


def test_a_refused_submission_changes_nothing(backbone):
    items = choices(3)
    backbone.submit(items, **ASKING)
    with backbone.database.writing() as connection:
        replies.collect(connection, backbone.run().id, [(0, Reply(text="A"))])
    backbone.submit(items, replies=given(items, model="filed"))
    before = record(backbone)
    for error, message, submitted, settings in [
        (ConflictError, 'item "q2" changed', with_last(question="Another?"), ASKING),
        (ConflictError, "how many answers", with_last(references=["AB"]), ASKING),
        (ConflictError, 'missing here, such as "q2"', choices(2, "B"), ASKING),
        (ConflictError, "request settings", items, {**ASKING, "temperature": 0.9}),
        (ConflictError, "came from a file", items, {**ASKING, "models": ["new", "filed"]}),
        (ConflictError, "asks the model", items, {"replies": given(items)}),
        (ConflictError, "another reply", items, {"replies": given(items, "B", model="filed")}),
        (InputError, "there twice", items, {"replies": given(items, model="new") * 2}),
        (InputError, "there twice", items * 2, ASKING),
        (InputError, "sorted letters", with_last(references=["E"]), ASKING),
        (InputError, "printable", with_last(id="q\0"), ASKING),
        (InputError, "printable", with_last(theme="t\0"), ASKING),
        (InputError, "printable", items, {**ASKING, "name": "r\0"}),
        (InputError, "printable", items, {"replies": given(items, model="m\0")}),
        (InputError, "confidence", items, {"replies": given(items, model="new", confidence=float("nan"))}),
        (InputError, "no judge", items, {**ASKING, "judge": {"name": "rulez"}}),
        (InputError, "no items", [], ASKING),
        (InputError, "either models", items, {"name": "other"}),
    ]:
        with pytest.raises(error, match=message):
            backbone.submit(submitted, **settings)
        assert record(backbone) == before, message


def test_a_run_without_replies_takes_other_items_and_settings(backbone):
    backbone.submit(choices(5), **ASKING)
    backbone.submit(with_last(question="Another?"), **ASKING, temperature=0.9)
    run = backbone.run()
    assert run.item_count == 3
    assert "0.9" in run.models[0].endpoint.body_json


def test_a_renamed_file_adds_and_corrects_nothing(backbone):
    items = choices(3)
    backbone.submit(items, replies=given(items))
    before, filed = record(backbone), given(items)
    for item, reply in zip(items, filed, strict=True):
        item.key = reply.item_key = f"renamed/{item.id}"
    assert not backbone.submit(items, replies=filed).notices
    after = record(backbone)
    assert (after["items"], after["replies"]) == (before["items"], before["replies"])


def test_submissions_at_the_same_moment_all_count(backbone):
    items = choices(3)
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda n: backbone.submit(items, replies=given(items, model=f"m{n}"), name=f"r{n % 2}"), range(8))
        )
    for run in (backbone.run("r0"), backbone.run("r1")):
        assert (run.epoch, run.item_count, len(run.models), len(run.gradings)) == (4, 3, 4, 1)


def test_free_text_without_a_judge_is_pointed_out_before_anything_is_spent(backbone):
    item = Item(id="q", type="short_answer", theme="t", question="Why?", references=["Because."])
    assert "no LLM judge" in backbone.submit([item], **ASKING).notices[0]
    assert not backbone.submit([item], **ASKING, name="other", judge={"name": "lexical"}).notices


def test_keys_that_rules_can_settle_either_way_bring_no_warning(backbone):
    keys = ["18", r"\frac{1}{2}", "5 metres", "3 千克", "x^2+1"] * 4 + ["neodymium"]
    sums = [
        Item(id=f"q{n}", type="short_answer", theme="t", question=f"{n}?", references=[key])
        for n, key in enumerate(keys)
    ]
    assert not backbone.submit(sums, **ASKING).notices
