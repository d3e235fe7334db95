"""The command that lists benchmarks."""

from typing import TYPE_CHECKING, Any

from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.output import print_result, warn

if TYPE_CHECKING:
    from rich.console import Console


def benchmarks(as_json: options.AsJson = False) -> None:
    """List the benchmarks that `assay run bench:NAME` knows."""
    from assay.benchmarks.definition import definition_paths, read_definition
    from assay.settings import load_settings

    listed = []
    for name, path in definition_paths(load_settings().definitions).items():
        try:
            one = read_definition(path)
        except InputError as error:
            warn(str(error))
            continue
        listed.append({"name": name, "size": one.splits[one.split].size, "path": str(path), **one.model_dump()})
    print_result(listed, _print_benchmarks, as_json)


def _print_benchmarks(listed: list[dict[str, Any]], console: "Console") -> None:
    from assay.reporting.tables import figures
    from assay.reporting.tables.table import MISSING, Table
    from assay_cli.tables.drawing import print_table

    rows = [
        {
            "Name": one["name"],
            "Source": one["source"] or "local",
            "Licence": one["licence"] or MISSING,
            "Items": figures.count(one["size"]) if one["size"] else MISSING,
            "Rule": one["rule"] or MISSING,
            "Tried": "yes" if one["tried"] else "no",
        }
        for one in listed
    ]
    notes = [
        "Tried: whether the definition has been run on real files. --json says on which, and gives the splits.",
        "To run one: assay run bench:NAME --model M",
    ]
    print_table(console, Table.of("Benchmarks", rows, notes))
