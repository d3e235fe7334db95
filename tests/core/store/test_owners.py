"""Holds the statements that each service executes to the table of writers in docs/architecture.md."""

import re
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import event, inspect

from assay.bus import topics
from assay.client.connection import calls_through
from assay.store import runs
from assay.store.database import Database
from assay.v1.audit_pb2 import ClaimEntryRequest
from assay.v1.work_pb2 import AnswerRef
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.control.rank_changes import RankWatcher
from assay_scorer import sending
from tests.support.backbone import quicken
from tests.support.cli import until
from tests.support.endpoint import Raw
from tests.support.judges import PROSE
from tests.support.live import PASSES, Held, Live, items, states
from tests.support.picture_runs import finish, png

PAGE = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text()
OWNED = {
    service: set(re.findall(r"`(\w+)`", tables))
    for service, tables in re.findall(r"(?m)^\| (analytics|generator|scorer) \|[^|]*\|([^|]*)\|$", PAGE)
}
OUTBOX = {"outboxes", "notices", "withdrawals"}
WRITE = re.compile(r'\s*(?:(?:INSERT|REPLACE|DELETE)\b[^(]*?(?:INTO|FROM)|UPDATE)\s+"?(\w+)', re.IGNORECASE)


class Writes:
    """By service and table, the steps of the scenario that wrote."""

    def __init__(self):
        self.step, self.seen = "start", defaultdict(lambda: defaultdict(set))

    def watch(self, service, database):
        def note(statement):
            if found := WRITE.match(statement):
                self.seen[service][found[1]].add(self.step)
            else:
                self.seen["other"][statement.split()[0].upper()].add(self.step)

        # In SQLite itself, since frequent statements bypass SQLAlchemy.
        event.listen(database._engine, "checkout", lambda connection, *_: connection.set_trace_callback(note))
        return database


def scenario(live, folder):
    """Names each step before it takes it."""
    client, held = live.client, Held(PROSE)
    examinee, hanging = live.model("m", PROSE), live.model("hanging", held)
    for name, script in (("big", PASSES), ("choosing", "Answer: True"), ("down", Raw(401, {}))):
        live.model(name, script)
    yield "run"
    assert client.run(items("r", 4), "m", name="r", budget=1).progress.state == "incomplete"
    yield "resume"
    assert client.run(items("r", 4), "m", name="r", budget=9).progress.state == "complete"
    assert client.run(items("r", 4), "m", name="again", reuse=True).progress.reused == len(examinee.calls)
    yield "mend a failed call"
    flaky = live.model("flaky", lambda request: Raw(400, {}) if "f 1?" in str(request) else PROSE)
    assert client.run(items("f", 3), "flaky", name="f").progress.failed == 1
    client.rejudge("f", "lexical", shadow=True)
    flaky.script = lambda _: PROSE
    assert client.run(items("f", 3), "flaky", name="f").progress.state == "complete"
    yield "take turns"
    client.run([item | {"turns": ["Hello.", item["question"]]} for item in items("t", 1)], "m", name="t")
    yield "sample"
    client.run(true_or_false(80), "down", name="sampled", adaptive=0.5)
    assert client.run(true_or_false(90), "choosing", name="sampled", adaptive=0.5).progress.state == "complete"
    yield "cancel"
    client.run(items("c", 2), "hanging", name="c", wait=False)
    until(lambda: hanging.calls)
    client.cancel("c", force=True)
    assert list(client.follow("c"))[-1].state == "cancelled"
    yield "retry"
    with live.database.reading() as connection:
        run = runs.find(connection, "default", "r")
    live.signal(topics.RETRIED, AnswerRef(run_id=run.id, epoch=run.epoch))
    until(lambda: read(live, runs.epoch_of, run.id) > run.epoch)
    assert list(client.follow("r"))[-1].state == "complete"
    yield "override"
    assert not client.override("r", "m", "q0", "correct", reason="It is right.", author="ann").pending
    client.sample("r", 2)
    client.label("r", [{"item_id": "q0", "model": "m", "label": "correct"}])
    calls_through(client)("ClaimEntry", ClaimEntryRequest(run="r", holder="ann", entries=["q0"]))
    yield "shadow"
    assert states(client.shadow_judge("big", "r", budget=9)) == {"r": "done"}
    yield "promote"
    assert states(client.promote_judge("big", "r")) == states(client.roll_back_judge("big", "r")) == {"r": "done"}
    yield "correct a key"
    client.run([item | {"reference": "Marinsky"} for item in items("r", 4)], "m", name="r")
    yield "review a key"
    assert client.review_key(
        "sampled", client.item_health("sampled", by="difficulty").items[0].item_id, "false"
    ).to_incorrect
    yield "replies from a file"
    live.judged("given", suite="s")
    finish(client, "pictured", [png(1)])
    yield "subscribe"
    with closing(client.subscribe("s", from_start=True)) as subscription:
        next(subscription)
    yield "rank"
    live.config.write_text(f'{live.config.read_text()}\n[boards.all]\nsuites = ["law"]\n')
    client.run(true_or_false(2), "choosing", name="ranked", suite="law")
    RankWatcher(live.database, live.config, Frames()).close()
    until(lambda: not read(live, sending.unsent_ranks))
    yield "republish"
    assert client.republish("r")
    until(lambda: not read(live, sending.unsent))
    yield "restore"
    for name in ("r", "sampled"):
        client.archive(name, folder / f"{name}.assay")
        client.restore(folder / f"{name}.assay", name=f"{name}-restored")
    yield "delete"
    client.delete("r")
    until(lambda: not read(live, sending.unsent_deletions))
    yield "republish"
    client.republish()
    until(lambda: not read(live, sending.unsent_deletions))


def true_or_false(count):
    return [
        {"id": f"q{n}", "type": "true_false", "question": f"Is {n} a number?", "answer": "true"} for n in range(count)
    ]


def read(live, work, *args):
    with live.database.reading() as connection:
        return work(connection, *args)


def test_each_table_has_one_owner(database):
    with database.reading() as connection:
        tables = set(inspect(connection).get_table_names()) - {"alembic_version"}
    assert sorted(table for owned in OWNED.values() for table in owned) == sorted(tables)


def test_services_write_only_their_own_tables(tmp_path, monkeypatch):
    quicken(monkeypatch)
    writes, url = Writes(), f"sqlite:///{tmp_path / 'assay.db'}"
    with ExitStack() as stack:
        own = {service: writes.watch(service, stack.enter_context(closing(Database(url)))) for service in OWNED}
        for step in scenario(Live(own.pop("analytics"), tmp_path / "assay.toml", stack, **own), tmp_path):
            writes.step = step

    assert set(writes.seen["other"]) <= {"SELECT", "BEGIN", "COMMIT", "ROLLBACK", "PRAGMA", "--"}
    assert set(writes.seen["generator"]) == OWNED["generator"]
    assert set(writes.seen["scorer"]) == OWNED["scorer"]
    assert OWNED["analytics"] - set(writes.seen["analytics"]) <= {"tokens", "shares", "suite_shares", "cursors"}
    foreign = {
        (step, table)
        for table, steps in writes.seen["analytics"].items()
        for step in steps - {"restore", "delete"}
        if table not in OWNED["analytics"]
    }
    appended = {(step, table) for step in ("promote", "correct a key") for table in OUTBOX}
    appended |= {("review a key", table) for table in (*OUTBOX, "verdicts", "scores")}
    assert foreign - appended == {("replies from a file", "replies")}
