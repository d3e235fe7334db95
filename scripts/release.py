"""Records a release, for the tests that hold later ones to it: python -m scripts.release NAME

It renews the protos' baseline, and writes to tests/releases/NAME/ the names that the user docs show, a SQLite and a
PostgreSQL database of simulated replies, archives, events, and what this release reads from each. It needs PostgreSQL's
programs.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import assay
from tests.support.cli import examinee, questions
from tests.support.endpoint import ScriptedEndpoint
from tests.support.servers import postgres_server
from tests.support.stored import events, restored, stored
from tests.support.surface import CHECKOUT, shown, user_docs


def fill(client: assay.Client, url: str) -> None:
    models = ["knows-4", "knows-8"]
    client.run(questions(12), models, name="asked", base_url=url, repeats=2)
    client.override("asked", "knows-4", "q5", "correct", reason="Simulated review", author="release")
    client.rejudge("asked", "lexical", shadow=True)
    client.sample("asked", 4)
    client.label("asked", [{"item_id": "q1", "model": "knows-8", "label": "correct"}])
    client.run(questions(200), models, name="sampled", base_url=url, adaptive=0.3, fresh=True)
    item = {"id": "铈", "type": "short_answer", "question": "铈的符号是什么？", "reference": "Ce"}
    client.judge([item | {"model": "sim/甲", "reply": "答案：Ce", "confidence": 0.9}], name="导入")


def record_sqlite(folder: Path, url: str) -> None:
    """With an archive of each run, and what comes of restoring them."""
    with tempfile.TemporaryDirectory() as home:
        with assay.Client("", home=home) as client:
            fill(client, url)
            _write(folder / "stored.json.gz", json.dumps(stored(client)))
            for number, run in enumerate(client.runs()):
                client.archive(run.name, folder / f"{number}.assay")
        with closing(sqlite3.connect(Path(home, "assay.db"))) as database:
            _write(folder / "database.sql.gz", "\n".join(database.iterdump()))
    with tempfile.TemporaryDirectory() as home, assay.Client("", home=home) as client:
        _write(folder / "restored.json.gz", json.dumps(restored(client, sorted(folder.glob("*.assay")))))


def record_postgresql(folder: Path, url: str) -> None:
    """With its events, each as the bytes that a subscriber gets and as what they say."""
    with tempfile.TemporaryDirectory() as home, postgres_server() as server:
        os.environ["ASSAY_DATABASE_URL"] = database = server.new_database()
        with assay.Client("", home=home) as client:
            fill(client, url)
            _write(folder / "postgresql.json.gz", json.dumps(stored(client)))
            sent = {event.SerializeToString().hex(): assay.to_plain(event) for event in events(client)}
            _write(folder / "events.json.gz", json.dumps(sent))
        _write(folder / "postgresql.sql.gz", server.dump(database))


def _write(path: Path, text: str) -> None:
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def main(name: str) -> None:
    folder = CHECKOUT / "tests/releases" / name
    if folder.exists():
        sys.exit(f"{folder} is already recorded. Give the new release another name.")
    # The simulated runs must not go into a database that is in use.
    os.environ.pop("ASSAY_DATABASE_URL", None)
    folder.mkdir(parents=True)
    with ScriptedEndpoint(examinee) as endpoint:
        record_sqlite(folder, endpoint.url)
        record_postgresql(folder, endpoint.url)
    lines = ",\n".join(f"{json.dumps(entry)}: {json.dumps(value)}" for entry, value in shown(user_docs()).items())
    (folder / "surface.json").write_text(f"{{\n{lines}\n}}\n")
    subprocess.run(["sh", "scripts/breaking.sh", "--renew"], cwd=CHECKOUT, check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(sys.argv[1])
