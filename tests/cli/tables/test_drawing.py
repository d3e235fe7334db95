from io import StringIO

from rich.console import Console

from assay_cli.tables.drawing import print_line


def test_a_line_wider_than_the_terminal_is_printed_whole():
    console, line = Console(file=StringIO(), width=20), "Set input_price in assay.toml for the model smol-135m."
    print_line(console, line)
    assert console.file.getvalue() == f"{line}\n"
