"""Install Assay outside the checkout, from a wheel and from git, and check that it scores correctly.

The wheel is built from the working tree; the git installation takes the last commit.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.support.endpoint import ScriptedEndpoint

CHECKOUT = Path(__file__).resolve().parents[1]
# The endpoint always answers B, which is right for three of these.
KEYS = "BBAB"
ACCURACY = 0.75
KATEX = ("LICENSE", "katex.min.js", "katex.min.css", "mhchem.min.js", "fonts/KaTeX_Main-Regular.woff2")


def run(folder: Path, *command: str | Path) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ASSAY_", "PYTHONPATH"))}
    environment["ASSAY_HOME"] = str(folder / "home")
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def write_items(path: Path) -> None:
    common = {"type": "choice", "theme": "numbers", "options": {"A": "odd", "B": "even"}}
    items = [
        {"id": f"q{row}", "question": f"Is {2 * row + (key == 'A')} odd or even?", "reference": key, **common}
        for row, key in enumerate(KEYS)
    ]
    path.write_text("".join(f"{json.dumps(item)}\n" for item in items))


def check(folder: Path, requirement: str) -> None:
    folder.mkdir()
    run(folder, sys.executable, "-m", "venv", "venv")
    # No lock here: a user's installation takes the newest releases that pyproject.toml allows.
    run(folder, folder / "venv/bin/python", "-m", "pip", "install", "--no-compile", requirement)
    assay = folder / "venv/bin/assay"

    if "sim/" not in (demo := run(folder, assay, "demo")):
        sys.exit(f"`assay demo` did not report its simulated models:\n{demo}")

    # It is made of the page's files, which are not Python and so could be missing from a wheel.
    page = (folder / "home/demo.html").read_text(encoding="utf-8")
    if missing := [part for part in ('"assay/report/view.js"', "--accent:", "plotly.js v") if part not in page]:
        sys.exit(f"The report that `assay demo` wrote lacks {missing}.")

    write_items(folder / "items.jsonl")
    with ScriptedEndpoint(lambda request: "Answer: B\nConfidence: 80") as endpoint:
        run(folder, assay, "run", "items.jsonl", "--model", "m", "--base-url", endpoint.url, "--name", "check")
    report = json.loads(run(folder, assay, "report", "check", "--json"))
    scores = [(model["model"], model["accuracy"], model["coverage"]) for model in report["models"]]
    if scores != [("m", ACCURACY, 1.0)]:
        sys.exit(f"Expected m to score {ACCURACY} with full coverage, but the report has {scores}.")
    print(f"Installed from {folder.name}: `assay demo` and `assay run` work.", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="assay-install-") as name:
        folder = Path(name)
        run(folder, sys.executable, "-m", "build", "--wheel", "--outdir", "dist", CHECKOUT)
        (wheel,) = folder.glob("dist/*.whl")
        with zipfile.ZipFile(wheel) as archive:
            if missing := [file for file in KATEX if f"assay_analytics/web/katex/{file}" not in archive.namelist()]:
                sys.exit(f"The wheel lacks KaTeX's {missing}.")
        check(folder / "wheel", str(wheel))
        check(folder / "git", f"git+{CHECKOUT.as_uri()}")


if __name__ == "__main__":
    main()
