"""A leaderboard, as a table."""

from rich.console import Console

from assay.v1.comparisons_pb2 import Leaderboard, LeaderboardEntry
from assay_cli.tables.figures import MISSING, PROVISIONAL_RANK, accuracy, counted, coverage, percent_span
from assay_cli.tables.grid import Grid, print_grid, print_notes
from assay_cli.tables.text import safe

_HEADINGS = ("Rank", "Rank\nrange", "Accuracy", "95%\ninterval", "Coverage", "Run")


def print_leaderboard(board: Leaderboard, console: Console) -> None:
    heading = f"Runs {', '.join(board.runs)}: {counted(board.items, 'item')}, judge {board.judge}"
    console.print(safe(heading), style="bold", overflow="fold")
    if board.entries:
        names = [safe(entry.name + " (simulated)" * entry.simulated).plain for entry in board.entries]
        rows = [_row(entry, "?" * board.ranks_provisional) for entry in board.entries]
        headings = [*_HEADINGS, "Items\nsampled"] if board.samples else _HEADINGS
        for row, entry in zip(rows, board.entries, strict=True) if board.samples else ():
            row.append(f"{entry.sampled_items:,}" if entry.HasField("sampled_items") else "all")
        legend = "Rank range: where the model could stand on other items like these, at 95%."
        legend += f"\n{PROVISIONAL_RANK}" * any(row[0].endswith("?") for row in rows)
        print_grid(console, "Leaderboard", Grid("Model", names, headings, rows), legend=legend)
    print_notes(console, board.notes)


def _row(entry: LeaderboardEntry, mark: str) -> list[str]:
    score = entry.score
    return [
        f"{entry.rank}{mark}" if entry.HasField("rank") else MISSING,
        "-".join(map(str, dict.fromkeys(entry.rank_range))) or MISSING,
        accuracy(score),
        percent_span(score.interval),
        coverage(score),
        safe(entry.run).plain,
    ]
