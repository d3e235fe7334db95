"""Whether reading takes linear time, and how much memory: each format at one size and at ten times that.

python -m benchmarks.reading [--rows N] [FORMAT ...]

Each file is read in a process of its own. The items are generated.
"""

import argparse
import csv
import json
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from assay.readers import read_items

COLUMNS = ("id", "theme", "question", "A", "B", "C", "D", "answer")


def rows(count: int) -> Iterator[dict[str, str]]:
    for n in range(count):
        question = f"第 {n} 题：which of these numbers is {n} plus {n % 4}?"
        cells = (f"q{n}", f"theme {n % 7}", question, *(str(n + k) for k in range(4)), "ABCD"[n % 4])
        yield dict(zip(COLUMNS, cells, strict=True))


def write_csv(path: Path, count: int, delimiter: str = ",") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows(count))


def write_json(path: Path, count: int, start: str = "", between: str = "\n", end: str = "") -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines((between if n else start) + json.dumps(row) for n, row in enumerate(rows(count)))
        file.write(end)


def write_yaml(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for row in rows(count):
            file.write("- " + "  ".join(f"{name}: {text}\n" for name, text in row.items()))


def write_parquet(path: Path, count: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # One row group, as pandas writes it, is the hard case for memory.
    source = rows(count)
    batches = map(pa.RecordBatch.from_pylist, iter(lambda: list(islice(source, 10_000)), []))
    pq.write_table(pa.Table.from_batches(list(batches)), path, row_group_size=count)


def write_xlsx(path: Path, count: int) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(COLUMNS)
    for row in rows(count):
        sheet.append(list(row.values()))
    book.save(path)


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "csv": write_csv,
    "tsv": partial(write_csv, delimiter="\t"),
    "jsonl": write_json,
    "json": partial(write_json, start="[", between=",", end="]"),
    "nested.json": partial(write_json, start='{"data": [', between=",", end="]}"),
    "yaml": write_yaml,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
}


def read(path: Path, count: int) -> tuple[float, float]:
    """Seconds of CPU, and the peak resident memory in MB."""
    # The first row loads the format's libraries, which is no part of the cost of a row.
    next(read_items([path.with_stem("first")]))
    start = time.process_time()
    if (found := sum(1 for _ in read_items([path]))) != count:
        raise SystemExit(f"{path.name}: read {found:,} items of {count:,}.")
    return time.process_time() - start, peak()


def peak() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage would carry over the peak of the parent, which wrote the file.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(name: str, count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        path = Path(folder, f"items.{name}")
        WRITERS[name](path.with_stem("first"), 1)
        WRITERS[name](path, count)
        return pool.submit(read, path, count).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(WRITERS))
    parser.add_argument("--rows", type=int, default=200_000, help="of the larger file")
    arguments = parser.parse_args()
    if unknown := set(arguments.formats) - WRITERS.keys():
        parser.error(f"unknown format: {', '.join(sorted(unknown))}")
    small, large = arguments.rows // 10, arguments.rows
    print(f"| Format | µs a row at {large:,} | Time, {large:,} ÷ {small:,} | Peak MB at {small:,} | At {large:,} |")
    print("|---|---|---|---|---|")
    for name in arguments.formats or WRITERS:
        (short, low), (long, high) = measure(name, small), measure(name, large)
        print(f"| {name} | {1e6 * long / large:.0f} | {long / short:.1f} | {low:.0f} | {high:.0f} |", flush=True)


if __name__ == "__main__":
    main()
