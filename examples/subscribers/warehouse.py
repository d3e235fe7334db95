"""Keeps a SQLite table equal to `assay export` of every run: python warehouse.py FILE [--once]"""

import json
import sqlite3
import sys

import assay

SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (run_id PRIMARY KEY, grading, sequence, deleted);
CREATE TABLE IF NOT EXISTS scores (
  run_id, answer_id, grading, sequence, answer, PRIMARY KEY (run_id, answer_id, grading));
CREATE VIEW IF NOT EXISTS answers AS
  SELECT json_set(answer, '$.primary', json('true')) AS answer FROM scores JOIN runs USING (run_id, grading)
  WHERE answer IS NOT NULL AND NOT deleted;
"""
PUT_SCORE = """INSERT INTO scores VALUES (?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET sequence = excluded.sequence, answer = excluded.answer
               WHERE excluded.sequence > sequence"""
PUT_RUN = """INSERT INTO runs VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE
             SET grading = excluded.grading, sequence = excluded.sequence, deleted = excluded.deleted
             WHERE excluded.sequence > sequence"""


def connect(path):
    database = sqlite3.connect(path)
    database.executescript(SCHEMA)
    return database


def apply(database, event):
    """Events may come twice and in any order."""
    kind = event.WhichOneof("event")
    if kind is None:  # From a newer Assay.
        return
    body = getattr(event, kind)
    if kind in ("answer_scored", "answer_withdrawn"):
        answer = json.dumps(assay.to_plain(body)) if kind == "answer_scored" else None
        database.execute(PUT_SCORE, (body.run_id, body.answer_id, body.grading, body.sequence, answer))
        if answer and body.primary:
            database.execute(PUT_RUN, (body.run_id, body.grading, 0, False))
    elif kind == "primary_changed":
        database.execute(PUT_RUN, (body.run_id, body.grading, body.sequence, False))
    elif kind == "run_deleted":
        database.execute(PUT_RUN, (body.run_id, None, body.sequence, True))
        database.execute("DELETE FROM scores WHERE run_id = ?", (body.run_id,))
    elif kind == "share_revoked":
        for table in ("runs", "scores"):
            database.execute(f"DELETE FROM {table} WHERE run_id = ?", (body.run_id,))


def follow(client, database, *, once):
    for batch in client.subscribe("warehouse", until_caught_up=once):
        with database:  # Committed before the loop goes on, which acknowledges the batch.
            for event in batch:
                apply(database, event)


if __name__ == "__main__":
    with assay.Client() as client:
        follow(client, connect(sys.argv[1]), once="--once" in sys.argv)
