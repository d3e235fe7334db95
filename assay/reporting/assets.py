"""The files that a page is made of."""

from importlib.util import find_spec
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def scripts(*folders: Path) -> dict[str, Path]:
    """The report's modules and those in `folders`, by the name under which they import one another."""
    return {f"assay/{name}": path for name, path in _files("*.js", folders).items()}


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
