"""What each view of the page and the HTML report cost on a large run, on simulated answers. It needs Chromium.

python -m benchmarks.pages_scale [--answers N] [--shape MODELSxTHEMES...] [--board MODELSxSUITES]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, Request

import assay
from assay.store.database import Database
from assay_analytics.store import run_writes
from benchmarks.analytics_scale import build
from tests.support.browser import chromium, drawn, show, watched_page

RUN, BOARD, BOARD_ITEMS = "scale", "overall", 10
VIEW_HEADER = (
    "| Shape | View | Time | Server's CPU | JSON | Scripts and styles | Server's memory |\n|--:|---" + "|--:" * 5 + "|"
)
_NEAR_PARTS_DRAWN = """() => [...document.querySelectorAll(".deferred[aria-busy]")]
    .map((part) => part.getBoundingClientRect())
    .every(({ top, bottom }) => bottom <= -600 || top >= innerHeight + 600)"""
FILE_HEADER = "| Models × themes | File | Written in | Opened in | Left out |\n|--:|--:|--:|--:|---|"


@contextmanager
def _viewing(home: Path) -> Iterator[tuple[str, psutil.Process]]:
    """A new process, which has nothing of the run in memory."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    command = [sys.executable, "-m", "assay_cli", "view", "--listen", "127.0.0.1:0", "--no-browser"]
    environment["ASSAY_HOME"] = str(home)
    with subprocess.Popen(
        command, cwd=home, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), psutil.Process(server.pid)
        finally:
            server.terminate()


def _follow(page: Page, link: str) -> None:
    old = page.wait_for_selector("main")
    page.get_by_role("link", name=link).first.click()
    page.wait_for_function("old => !old.isConnected", arg=old)
    drawn(page, "answers")


def _steps(page: Page, url: str) -> dict[str, Callable[[], object]]:
    def first(view: str, **parameters: str) -> Callable[[], None]:
        return lambda: show(page, url, view, **parameters)

    def scroll() -> None:
        page.locator("#themes").evaluate("section => section.scrollIntoView()")
        page.wait_for_selector("#themes .main-svg")

    return {
        "Runs": first("runs"),
        "Answers": first("answers", run=RUN),
        "Answers: next page": lambda: _follow(page, "Next"),
        "Answers: last page": lambda: _follow(page, "Last"),
        "Answers: one theme's wrong ones": first("answers", run=RUN, theme="theme 1", outcome="incorrect"),
        "An answer": first("answer", run=RUN, model="sim/0", item="q0"),
        "Compare": first("compare", run=RUN),
        "Weights": first("weights", run=RUN),
        "Review": first("review", run=RUN),
        "Report": first("report", run=RUN),
        "Report: scroll to the themes": scroll,
        "Report: again": first("report", run=RUN),
    }


def _measured(page: Page, server: psutil.Process, steps: dict[str, Callable[[], object]]) -> Iterator[str]:
    """Sizes are before compression, and count every script as if the browser had no copy."""
    requests: list[Request] = []
    page.on("requestfinished", lambda request: requests.append(request))
    for name, step in steps.items():
        requests.clear()
        start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
        step()
        seconds = time.perf_counter() - start
        # What is near the window is fetched after the view is drawn.
        page.wait_for_timeout(500)
        page.wait_for_function(_NEAR_PARTS_DRAWN)
        if page.locator("main .problem").count():
            sys.exit(f"{name}: {page.locator('main .problem').first.inner_text()}")
        cpu = sum(server.cpu_times()[:2]) - cpu
        sizes = Counter[bool]()
        for request in list(requests):
            sizes["/api/" in request.url] += len(response.body()) if (response := request.response()) else 0
        yield (
            f"{name} | {seconds:.1f} s | {cpu:.1f} s | {sizes[True] / 1e3:,.0f} kB | {sizes[False] / 1e3:,.0f} kB "
            f"| {server.memory_info().rss / 1e6:.0f} MB"
        )


def view_rows(browser: Browser, home: Path) -> Iterator[str]:
    with _viewing(home) as (url, server), watched_page(browser) as page:
        yield from _measured(page, server, _steps(page, url))


def build_board(home: Path, models: int, suites: int) -> None:
    """Each suite is run twice, so that every model has a history."""
    names = [f"suite-{number}" for number in range(suites)]
    (home / "assay.toml").write_text(f"[boards.{BOARD}.groups.all]\nweight = 1\nsuites = {json.dumps(names)}\n")
    with closing(Database(f"sqlite:///{home}/assay.db")) as database:
        for step, suite in product((1, 2), names):
            run = build(database, models * BOARD_ITEMS, models, 2, f"{suite}-step-{step}")
            with database.writing() as connection:
                run_writes.change_asking(connection, run, suite=suite)


def board_rows(browser: Browser, home: Path) -> Iterator[str]:
    with _viewing(home) as (url, server), watched_page(browser) as page:
        steps = dict.fromkeys(("Board", "Board: again"), lambda: show(page, url, "board", board=BOARD))
        yield from _measured(page, server, dict(steps))


def file_row(browser: Browser, home: Path) -> str:
    path, notices = home / "report.html", list[str]()
    start = time.perf_counter()
    with assay.Client("", home=home, on_notice=notices.append) as client:
        client.write_report(RUN, path)
    written = time.perf_counter() - start
    with watched_page(browser) as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        drawn(page, "report")
        opened = time.perf_counter() - start
    return f"{path.stat().st_size / 1e6:.1f} MB | {written:.0f} s | {opened:.1f} s | {' '.join(notices) or 'nothing'}"


def _shape(text: str) -> tuple[int, int]:
    models, themes = map(int, text.split("x"))
    if min(models, themes - 1) < 1:
        raise argparse.ArgumentTypeError("give at least 1 model and 2 themes")
    return models, themes


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--answers", type=int, default=1_000_000, metavar="N")
    parser.add_argument("--shape", type=_shape, nargs="+", default=[(20, 14), (300, 101)], metavar="MODELSxTHEMES")
    parser.add_argument("--board", type=_shape, default=(304, 20), metavar="MODELSxSUITES")
    options = parser.parse_args(arguments)
    print(VIEW_HEADER)
    files = []
    for models, themes in options.shape:
        with TemporaryDirectory() as folder:
            with closing(Database(f"sqlite:///{folder}/assay.db")) as database:
                build(database, options.answers, models, themes, RUN)
            with chromium() as browser:
                for row in view_rows(browser, Path(folder)):
                    print(f"| {models} × {themes} | {row} |", flush=True)
                files.append(f"| {models} × {themes} | {file_row(browser, Path(folder))} |")
    with TemporaryDirectory() as folder, chromium() as browser:
        build_board(Path(folder), *options.board)
        for row in board_rows(browser, Path(folder)):
            print(f"| {options.board[0]} × {options.board[1]} | {row} |", flush=True)
    print("", FILE_HEADER, *files, sep="\n")


if __name__ == "__main__":
    main()
