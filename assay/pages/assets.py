"""The files that a page is made of."""

from importlib.util import find_spec
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def scripts() -> dict[str, Path]:
    """By the name under which they import one another."""
    return {f"assay/{path.relative_to(STATIC).as_posix()}": path for path in sorted(STATIC.rglob("*.js"))}


def styles() -> str:
    paths = sorted(STATIC.rglob("*.css"), key=lambda path: (path.name != "base.css", path))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def plotly_script() -> Path:
    """The chart library, which the Python package ships. Importing that would only cost time."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"
