"""A leaderboard across runs."""

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import range_note, rank_notes, score_cells
from assay.reporting.tables.table import BLANK, Row, Table
from assay.v1.comparisons_pb2 import Leaderboard, LeaderboardEntry
from assay_cli.tables.drawing import in_words, print_line, print_notes, print_table


def print_leaderboard(board: Leaderboard, console: Console) -> None:
    scored = f.scored(entry.score for entry in board.entries)

    def row(entry: LeaderboardEntry) -> Row:
        sampled = f.count(entry.sampled_items) if entry.HasField("sampled_items") else "all"
        return {
            "Model": f.model_name(entry.name, entry.simulated),
            "Rank": f.rank(entry.rank, board.ranks_provisional, entry.rank_range),
            **score_cells(entry.score, scored),
            "Run": entry.run,
            "Items sampled": sampled if board.samples else BLANK,
        }

    print_line(console, f"Runs {', '.join(board.runs)}: {f.counted(board.items, 'item')}, judge {board.judge}", "bold")
    notes = [*rank_notes(board.ranks_provisional), range_note(entry.score for entry in board.entries)]
    table = Table.of("Leaderboard", map(row, board.entries), notes).brief(without=("Chance", "Answers"))
    print_table(console, in_words(table, console))
    print_notes(console, board.notes)
