import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import psycopg
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import inspect

from assay.errors import DatabaseFailedError, InputError, UnavailableError
from assay.store import items, runs
from assay.store.database import Database, sql
from assay.store.migrations import REVISIONS, SQLITE_SCHEMA
from assay.store.migrations.versions import v0010_tools_in_digests
from assay.v1.domain_pb2 import Item
from assay_analytics.store import run_writes
from scripts import schema
from tests.support.links import link


def names(connection):
    return [run.name for run in runs.newest(connection, "team", None, 10)]


def test_an_empty_database_is_migrated_once_by_several_openers(database_url):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Database(database_url).close(), range(4)))
    with closing(Database(database_url)) as database, database.reading() as connection:
        assert connection.scalars(sql("SELECT version_num FROM alembic_version")).all() == [REVISIONS[-1]]
        assert {"runs", "replies", "scores", "outboxes"} <= set(inspect(connection).get_table_names())


def test_a_new_sqlite_file_has_the_schema_that_the_migrations_make(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'new.db'}")) as database, database.reading() as connection:
        assert schema.dump(connection) == schema.migrated()
    assert SQLITE_SCHEMA.read_text() == schema.migrated(), "Run `python -m scripts.schema`."


def test_stored_items_with_tools_get_the_digest_that_new_ones_have(database):
    stored = [Item(key=tools, type="tool_call", question="q", tags={"tools": tools}) for tools in ("", "f()", "g()")]
    digests = sql("SELECT content_digest FROM items ORDER BY number")
    with database.writing() as connection:
        run_writes.create(connection, "team", "old", {})
        items.put(connection, runs.newest(connection, "team", None, 1)[0].id, enumerate(stored))
        new = connection.scalars(digests).all()
        connection.execute(sql("UPDATE items SET content_digest = :digest"), {"digest": new[0]})
        with Operations.context(MigrationContext.configure(connection)):
            v0010_tools_in_digests.upgrade()
        assert connection.scalars(digests).all() == new
    assert len(set(new)) == 3


def test_a_database_of_a_newer_version_is_refused(database, database_url):
    with database.writing() as connection:
        connection.execute(sql("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match="newer Assay"):
        Database(database_url)


@pytest.mark.parametrize("address", ["", "nonsense", "mysql://u:secret@h/d", "sqlite://", "sqlite:///:memory:"])
def test_an_unusable_address_is_refused_without_being_shown(address):
    with pytest.raises(InputError, match="ASSAY_DATABASE_URL") as refusal:
        Database(address)
    assert "secret" not in str(refusal.value)


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (file := tmp_path / "notes.db").write_text("notes " * 100)
    with pytest.raises(UnavailableError, match=r"notes\.db"):
        Database(f"sqlite:///{file}")
    assert file.read_text() == "notes " * 100


def test_a_reader_sees_one_moment(database):
    with database.reading() as reader:
        assert names(reader) == []
        with database.writing() as writer:
            run_writes.create(writer, "team", "new", {})
        assert names(reader) == []
    with database.reading() as reader:
        assert names(reader) == ["new"]


async def test_a_write_outlasts_a_broken_connection(postgres):
    attempts = []

    def work(connection):
        attempts.append(1)
        run_writes.create(connection, "team", f"try {len(attempts)}", {})
        if len(attempts) == 1:
            connection.execute(sql("SELECT pg_terminate_backend(pg_backend_pid())"))

    with closing(Database(postgres.new_database())) as database:
        await asyncio.wait_for(database.write(work), 20)
        assert await database.read(names) == ["try 2"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_connection_that_was_lost_while_idle_fails_no_later_call(database, database_url):
    with database.reading() as connection:
        idle = connection.scalar(sql("SELECT pg_backend_pid()"))
    with closing(Database(database_url)) as other, other.writing() as connection:
        assert connection.scalar(sql("SELECT pg_terminate_backend(:idle, 30000)"), {"idle": idle})
    with database.reading() as connection:
        assert names(connection) == []


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (f"SELECT {', '.join('1' * 2000)}", "at most 1664 entries"),
        ("SET LOCAL statement_timeout = 1; SELECT pg_sleep(1)", "statement timeout"),
        ("SET TRANSACTION READ ONLY; DELETE FROM runs", "read-only"),
        ("SET LOCAL ROLE pg_monitor; DELETE FROM runs", "permission denied"),
    ],
    ids=["a limit", "a timeout", "read-only", "no right"],
)
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_an_error_that_would_come_again_fails_with_its_cause(database, statement, cause):
    with pytest.raises(DatabaseFailedError, match=cause):
        await asyncio.wait_for(database.write(lambda connection: connection.exec_driver_sql(statement)), 20)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_a_database_that_was_dropped_is_not_waited_for(database, database_url):
    server, _, name = database_url.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
    with pytest.raises(DatabaseFailedError, match="does not exist") as failure:
        await asyncio.wait_for(database.read(names), 20)
    assert name not in failure.value.for_clients


async def test_a_write_waits_for_room(database):
    seen = []

    def work(connection):
        seen.append(database.full)
        if database.local:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {1 if len(seen) < 3 else 10**6}")
        elif len(seen) < 3:
            connection.exec_driver_sql("DO $$ BEGIN RAISE disk_full; END $$")
        run_writes.create(connection, "team", "x" * 2000, {"note": "x" * 100_000})

    await asyncio.wait_for(database.write(work), 20)
    assert (seen, database.full, len(await database.read(names))) == ([False, True, True], False, 1)


async def test_a_worker_cut_off_in_mid_write_loses_its_locks_and_writes_again(postgres, monkeypatch):
    monkeypatch.setattr("assay.store.database._SILENT_WRITER_SECONDS", 0.3)
    url, locked, freed, tries = postgres.new_database(), threading.Event(), threading.Event(), []
    port, lock = urlsplit(url).port, sql("UPDATE alembic_version SET version_num = version_num")

    def cut_off(connection):
        tries.append(connection.execute(lock))
        if len(tries) == 1:
            way.silence()
            locked.set()
            freed.wait(10)

    with link() as way, closing(Database(url)) as other:
        proxied = url.replace(f":{port}/", f":{way.to(port)}/")
        with closing(Database(proxied)) as database:
            writing = asyncio.create_task(database.write(cut_off))
            await asyncio.to_thread(locked.wait)
            try:
                with other.writing() as connection:
                    connection.execute(sql("SET LOCAL lock_timeout = '8s'"))
                    connection.execute(lock)
            finally:
                way.mend()
                freed.set()
                await writing
    assert len(tries) > 1
