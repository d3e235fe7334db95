"""How long `assay board` takes from a fresh process, for 304 models on 20 suites against 30 on 20.

    python -m benchmarks.boards [--items 100]

A few runs of simulated replies are judged, and their rows are copied to make the others.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, inspect

import assay
from assay.store import runs, tables
from assay.store.database import Database, execute
from assay.v1.domain_pb2 import Asking
from assay_analytics.store.deletion import tables_of_runs

SUITES = [f"suite-{number}" for number in range(20)]
SIZES = (30, 304)
ORIGINALS = 10


def replies(models: range, items: int) -> list[dict[str, str]]:
    rng = random.Random(models.start)
    abilities = {f"sim/{model}": rng.uniform(0.3, 0.9) for model in models}
    return [
        {
            "type": "true_false",
            "question": f"Is {item} so?",
            "answer": "true",
            "model": model,
            "reply": f"Answer: {rng.random() < ability}",
        }
        for model, ability in abilities.items()
        for item in range(items)
    ]


def copy_runs(connection: Connection, copies: list[tuple[str, str, str]]) -> None:
    """Each copy is an original's name, a suite, and a new name for its only model or ""."""
    keys = {"runs": "id"} | dict.fromkeys(tables_of_runs(connection), "run_id")
    columns = {table: [one["name"] for one in inspect(connection).get_columns(table)] for table in keys}
    for number, (original, suite, model) in enumerate(copies, 1):
        own = {"old": runs.id_of(connection, "default", original), "new": number, "name": f"copy-{number}"}
        for table, key in keys.items():
            instead = {key: ":new"} | ({"name": ":name"} if table == "runs" else {})
            values = ", ".join(instead.get(name, f'"{name}"') for name in columns[table])
            execute(connection, f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} = :old", **own)
        tables.update(connection, "runs", {"id": number}, suite=suite, asking=Asking(suite=suite).SerializeToString())
        if model:
            tables.update(connection, "models", {"run_id": number}, name=model)


def fill(home: Path, models: int, items: int, *, apart: bool) -> None:
    groups = [range(one, one + 1) for one in range(ORIGINALS)] if apart else [range(models)]
    with assay.Client(home=home, on_notice=lambda _: None) as client:
        for number, group in enumerate(groups):
            client.judge(replies(group, items), name=str(number))
    names = [f"sim/{model}" for model in range(models)] if apart else [""]
    copies = [(str(at % len(groups)), suite, name) for suite in SUITES for at, name in enumerate(names)]
    with closing(Database(f"sqlite:///{home / 'assay.db'}")) as database, database.writing() as connection:
        copy_runs(connection, copies)
    (home / "assay.toml").write_text(f"[boards.all]\nsuites = {SUITES}\n")


def opened(home: Path, *flags: str) -> tuple[float, bytes]:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    command, started = [sys.executable, "-m", "assay_cli", "board", "all", *flags], time.perf_counter()
    printed = subprocess.check_output(command, cwd=home, env=settings | {"ASSAY_HOME": str(home)})
    return time.perf_counter() - started, printed


def measure(models: int, items: int, *, apart: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        fill(home, models, items, apart=apart)
        first, printed = opened(home, "--json")
        if sum(bool(model["rank"]) for model in json.loads(printed)["models"]) != models:
            sys.exit("The board lacks some of its models.")
        best = (min(opened(home, *flags)[0] for _ in range(3)) for flags in (["--json"], []))
        return dict(zip(("JSON", "table", "no summaries yet"), (*best, first), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100, help="in each suite")
    items = parser.parse_args().items
    for shape, apart in (("a run for each model and suite", True), ("a run for each suite", False)):
        small, large = (measure(models, items, apart=apart) for models in SIZES)
        for form in small:
            ratio = large[form] / small[form]
            print(f"{shape}, {form}: {small[form]:.2f} s and {large[form]:.2f} s, ratio {ratio:.1f}", flush=True)


if __name__ == "__main__":
    main()
