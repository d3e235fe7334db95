"""A board and its history."""

from rich.console import Console

from assay.reporting.tables import boards
from assay.v1.boards_pb2 import Board, BoardHistory, ListBoardsResponse
from assay_cli.tables.drawing import in_words, print_heading, print_line, print_notes, print_table, unfolded


def print_boards(known: ListBoardsResponse, console: Console) -> None:
    print_table(console, boards.listing(known))
    if not (known.boards or known.suites):
        print_line(console, boards.NO_BOARDS, fold=True)


def print_board(board: Board, console: Console) -> None:
    print_table(console, in_words(boards.standings(board), console))
    if left_out := boards.left_out(board):
        print_heading(console, left_out.title)
        for suite, runs, models, reason in left_out.rows:
            print_line(unfolded(console), f"- {suite}: {runs} ({models}). {reason}", fold=True)
    print_notes(console, board.notes)


def print_history(history: BoardHistory, console: Console) -> None:
    for model in history.models:
        print_table(console, in_words(boards.history(model, history.by, history.suites), console))
    print_notes(console, history.notes)
