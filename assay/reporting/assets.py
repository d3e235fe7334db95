"""The files that a page is made of."""

import json
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from assay.messages import CONTEXT_END, catalogue

STATIC = Path(__file__).with_name("static")
CATALOGUE = "assay/catalogue.js"
"""The one module that is not a file."""


def scripts(*folders: Path) -> dict[str, Path]:
    """The report's modules and those in `folders`, by the name under which they import one another."""
    return {f"assay/{name}": path for name, path in _files("*.js", folders).items()}


def catalogue_script(modules: Iterable[str] = ()) -> str:
    """The Chinese of every message, or only of those whose id stands in quotes in `modules`."""
    entries = list(catalogue("zh").items())
    # Babel's extractor is exact, but takes most of a second.
    if source := re.sub(r'" \+\s+"', "", _plain_quotes("".join(modules))):
        entries = [entry for entry in entries if _plain_quotes(f'"{entry[0].rpartition(CONTEXT_END)[2]}"') in source]
    return f"export default new Map({json.dumps(entries, ensure_ascii=False)});"


def _plain_quotes(text: str) -> str:
    return text.replace(r"\"", '"').replace("'", '"')


def styles(*folders: Path) -> str:
    paths = _files("*.css", folders)
    return "\n".join(path.read_text(encoding="utf-8") for path in [paths.pop("base.css"), *paths.values()])


def _files(pattern: str, folders: tuple[Path, ...]) -> dict[str, Path]:
    found = {path.relative_to(one).as_posix(): path for one in (STATIC, *folders) for path in one.rglob(pattern)}
    return dict(sorted(found.items()))


def plotly_script() -> Path:
    """The chart library, which the Python package ships. Importing that would only cost time."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"
