"""The command that lists benchmarks."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.output import print_result, warn

if TYPE_CHECKING:
    from rich.console import Console

    from assay.benchmarks.definition import Definition


def benchmarks(
    name: Annotated[
        str, typer.Argument(help="Describe this benchmark, and how Assay's prompts differ from the publisher's.")
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """List the benchmarks that `assay run bench:NAME` knows."""
    from assay.benchmarks.definition import definition_paths, find_definition, read_definition
    from assay.settings import load_settings

    folder = load_settings().definitions
    if name:
        print_result(_described(find_definition(name.removeprefix("bench:"), folder)), _print_benchmark, as_json)
        return
    listed = []
    for path in definition_paths(folder).values():
        try:
            listed.append(_described(read_definition(path)))
        except InputError as error:
            warn(str(error))
    print_result(listed, _print_benchmarks, as_json)


def _described(one: "Definition") -> dict[str, Any]:
    return {"name": one.name, "size": one.splits[one.split].size, "path": str(one.path), **one.model_dump()}


def _print_benchmark(one: dict[str, Any], console: "Console") -> None:
    splits = [
        ", ".join(filter(None, [split["size"] and f"{split['size']:,} items", split["keyless"] and "no keys"]))
        for split in one["splits"].values()
    ]
    facts = {
        "Source": "@".join(filter(None, [one["source"], one["revision"]])),
        "Homepage": one["homepage"],
        "Licence": one["licence"],
        "Cite": one["citation"],
        "Splits": ", ".join(
            f"{name} ({said})" if said else name for name, said in zip(one["splits"], splits, strict=True)
        ),
        "Asked": f"{one['split']}, with {one['shots'] or 'no'} examples",
        "Rule": one["rule"],
        "Averaged": f"by {one['average_by'] or 'item'}",
        "Tried on": one["tried"] or "no real files",
        "Definition": one["path"],
    }
    lines = [one["title"], *(f"{label}: {text}" for label, text in facts.items() if text)]
    if one["differences"]:
        lines += ["", "What can move a score from a published one:", *(f"- {text}" for text in one["differences"])]
    console.print("\n".join(lines), markup=False, highlight=False)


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
        "Tried: whether the definition has been run on real files.",
        "For its files, splits and differences from the publisher's asking: assay benchmarks NAME",
        "To run one: assay run bench:NAME --model M",
    ]
    print_table(console, Table.of("Benchmarks", rows, notes))
