"""The example notebook in a real kernel, whose event loop is running, and then a cell that is interrupted."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "notebook.ipynb"
INTERRUPTED = """
import asyncio, os, signal

calls = []

async def slow(messages):
    calls.append(messages[-1]["content"])
    if len(calls) == 4:
        os.kill(os.getpid(), signal.SIGINT)
    await asyncio.sleep(0.3 if len(calls) < 9 else 0)
    return careful(messages)

client = assay.Client()
client.run(items, [slow], concurrency=2)
"""
AFTERWARDS = """
stopped = list(client.follow(run.name))[-1]
run = client.run(items, [slow], concurrency=2)
with client:
    report = client.report(run.name)
stopped.state, run.progress.state, len(calls), len(set(calls))
"""


def test_the_notebook_is_saved_clean():
    notebook = nbformat.read(NOTEBOOK, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_notebook_runs_and_an_interrupted_cell_stops_asking_and_loses_nothing(tmp_path, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook, new = nbformat.read(NOTEBOOK, 4), nbformat.v4.new_code_cell
    notebook.cells += [new(INTERRUPTED, metadata={"tags": ["raises-exception"]}), new(AFTERWARDS), new("report")]
    NotebookClient(notebook, timeout=60, resources={"metadata": {"path": tmp_path}}).execute()

    shown = {cell.source: cell.outputs[-1] for cell in notebook.cells if cell.get("outputs")}
    report = shown["client.report(run.name)"].data
    assert "<table>" in report["text/html"]
    assert all("Who leads: careful scores highest, at 100.0%" in form for form in report.values())
    assert all("Could rank" in form and "Settled" in form and "[1–" not in form for form in report.values())
    assert len(report["text/plain"].splitlines()) < 15
    assert "A better" in shown["client.compare(run.name)"].data["text/html"]
    assert shown[INTERRUPTED].ename == "KeyboardInterrupt"
    assert shown[AFTERWARDS].data["text/plain"] == "('cancelled', 'complete', 40, 40)"
    assert "Who leads" in shown["report"].data["text/html"]
