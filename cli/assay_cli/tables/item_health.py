"""Item health in the terminal."""

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import MISSING
from assay.v1.item_health_pb2 import ItemHealth, ListItemHealthResponse
from assay_cli.tables.drawing import print_entry, print_heading, print_line, print_notes, written


def print_item_health(health: ListItemHealthResponse, console: Console) -> None:
    print_line(console, f"Run {health.run}, grading {health.grading}", "bold")
    for line in (
        f"Items: {health.item_count:,}. Models: {health.models:,}.",
        f"Suspected wrong keys: {health.keys_suspected:,} of {health.keys_checked:,} checked.",
        f"Always right: {health.all_right:,}. Never right: {health.all_wrong:,}. "
        f"Negative discrimination: {health.negative_discrimination:,}.",
    ):
        print_line(console, line)
    for place, item in enumerate(health.items, 1):
        print_entry(console, f"{place}. Item {item.item_id}, {item.theme}", _lines(item))
    if len(health.items) < health.total:
        print_heading(console, f"{len(health.items):,} of {health.total:,} shown. --limit shows more.", "dim")
    print_notes(console, health.notes)


def _lines(item: ItemHealth) -> list[tuple[str, str]]:
    key, favoured = _spelt_out(item, item.reference), ""
    if item.HasField("suspected_key"):
        vote = item.suspected_key
        key += f" ({vote.key_models} of {vote.voting_models} models, {vote.key_share:.0%} of the weight)"
        favoured = _spelt_out(item, vote.favoured)
        favoured += f" ({vote.favoured_models} of {vote.voting_models} models, {vote.favoured_share:.0%} of the weight)"
    return [
        ("Question", item.question),
        ("Options", "  ".join(f"{option.label}. {option.text}" for option in item.options)),
        ("Key", key),
        ("Favoured", favoured),
        ("Difficulty", _difficulty(item)),
        ("Discrimination", written(f.hundredths.of(item, "discrimination"))),
    ]


def _spelt_out(item: ItemHealth, answer: str) -> str:
    return next((f"{answer}. {option.text}" for option in item.options if option.label == answer), answer)


def _difficulty(item: ItemHealth) -> str:
    if not item.total:
        return written(MISSING)
    if item.settled == item.total:
        return f"{f.whole_share(item.difficulty)} wrong"
    span = written(f.whole_share.span(item.difficulty_range))
    return f"{span} wrong, with {item.settled:,} of {item.total:,} answers settled"
