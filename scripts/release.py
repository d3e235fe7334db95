"""Records a release, for the tests that hold later ones to it: python -m scripts.release NAME

It renews the protos' baseline, and writes tests/releases/NAME/ with the public surface, a database of simulated
replies, and what this release reads from that.
"""

import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import assay
from tests.support.cli import examinee, questions
from tests.support.endpoint import ScriptedEndpoint
from tests.support.stored import stored
from tests.support.surface import surface

CHECKOUT = Path(__file__).resolve().parents[1]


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


def main(name: str) -> None:
    folder = CHECKOUT / "tests/releases" / name
    if folder.exists():
        sys.exit(f"{folder} is already recorded. Give the new release another name.")
    with tempfile.TemporaryDirectory() as home, ScriptedEndpoint(examinee) as endpoint:
        with assay.Client("", home=home) as client:
            fill(client, endpoint.url)
            read = stored(client)
        with closing(sqlite3.connect(Path(home, "assay.db"))) as database:
            dump = "\n".join(database.iterdump())
    folder.mkdir(parents=True)
    (folder / "database.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))
    (folder / "stored.json.gz").write_bytes(gzip.compress(json.dumps(read).encode(), mtime=0))
    lines = ",\n".join(f"{json.dumps(entry)}: {json.dumps(value)}" for entry, value in surface().items())
    (folder / "surface.json").write_text(f"{{\n{lines}\n}}\n")
    subprocess.run(["sh", "scripts/breaking.sh", "--renew"], cwd=CHECKOUT, check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(sys.argv[1])
