"""What the answer list and the HTML report cost on a large run, on simulated answers. It needs Chromium.

python -m benchmarks.pages_scale [--answers N] [--shape MODELSxTHEMES...]
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, Request

import assay
from assay.store.database import Database
from benchmarks.analytics_scale import build
from tests.support.browser import chromium, drawn, show, watched_page

RUN = "scale"
LIST_HEADER = "| Models × themes | Step | Time | JSON | Server's memory |\n|--:|---|--:|--:|--:|"
FILE_HEADER = "| Models × themes | File | Written in | Opened in | Left out |\n|--:|--:|--:|--:|---|"


@contextmanager
def _viewing(home: Path) -> Iterator[tuple[str, psutil.Process]]:
    """A new process, which has nothing of the run in memory."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    command = [sys.executable, "-m", "assay_cli", "view", "--listen", "127.0.0.1:0", "--no-browser"]
    environment["ASSAY_HOME"] = str(home)
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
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


def list_rows(browser: Browser, home: Path) -> Iterator[str]:
    calls: list[Request] = []
    with _viewing(home) as (url, server), watched_page(browser) as page:
        page.on("request", lambda request: calls.append(request) if "/api/" in request.url else None)
        steps: dict[str, Callable[[], None]] = {
            "First page": lambda: show(page, url, "answers", run=RUN),
            "Next page": lambda: _follow(page, "Next"),
            "Last page": lambda: _follow(page, "Last"),
            "One theme's wrong answers": lambda: show(
                page, url, "answers", run=RUN, theme="theme 1", outcome="incorrect"
            ),
        }
        yield f"Before | | | {server.memory_info().rss / 1e6:.0f} MB"
        for name, step in steps.items():
            calls.clear()
            start = time.perf_counter()
            step()
            seconds = time.perf_counter() - start
            if not 0 < (rows := page.locator("main tbody tr").count()) <= 50:
                sys.exit(f"{name} has {rows} rows: {page.inner_text('main')[:300]}")
            size = sum(len(response.body()) for call in calls if (response := call.response()))
            yield f"{name} | {seconds:.1f} s | {size / 1e3:.0f} kB | {server.memory_info().rss / 1e6:.0f} MB"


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
    options = parser.parse_args(arguments)
    print(LIST_HEADER)
    files = []
    for models, themes in options.shape:
        with TemporaryDirectory() as folder:
            with closing(Database(f"sqlite:///{folder}/assay.db")) as database:
                build(database, options.answers, models, themes, RUN)
            with chromium() as browser:
                for row in list_rows(browser, Path(folder)):
                    print(f"| {models} × {themes} | {row} |", flush=True)
                files.append(f"| {models} × {themes} | {file_row(browser, Path(folder))} |")
    print("", FILE_HEADER, *files, sep="\n")


if __name__ == "__main__":
    main()
