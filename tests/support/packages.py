"""Packages that register entry points, laid out as pip installs them."""

import shutil
import tomllib
from pathlib import Path

EXTENSION = Path(__file__).parents[2] / "examples" / "extension"


def register(folder, groups, name="plugin", version="1"):
    """The package is installed for a process that has `folder` on its path."""
    metadata = folder / f"{name.replace('-', '_')}-1.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    lines = []
    for group, entries in groups.items():
        lines += [f"[{group}]", *(f"{entry} = {value}" for entry, value in entries.items())]
    (metadata / "entry_points.txt").write_text("\n".join(lines))


def install_extension(folder):
    settings = tomllib.loads((EXTENSION / "pyproject.toml").read_text())
    project = settings["project"]
    register(folder, project["entry-points"], project["name"], project["version"])
    for module in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["include"]:
        shutil.copy(EXTENSION / module, folder)
