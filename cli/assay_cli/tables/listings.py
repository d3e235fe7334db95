"""Lists of tokens, and of deleted runs."""

from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp
from rich.console import Console

from assay.reporting.tables.figures import count
from assay.reporting.tables.table import Table
from assay.v1.access_pb2 import Token
from assay.v1.upkeep_pb2 import DeleteRunsResponse
from assay_cli.tables.drawing import print_table
from assay_cli.tables.runs import local_time


def print_tokens(tokens: Sequence[Token], console: Console) -> None:
    def when(time: Timestamp) -> str:
        return f"{time.ToDatetime():%Y-%m-%d %H:%M}" if time.seconds else "-"

    rows = [(one.name, one.team, one.role, when(one.created), when(one.revoked)) for one in tokens]
    print_table(console, Table("Tokens", ["Token", "Team", "Role", "Created", "Revoked"], rows, ["Times are in UTC."]))


def print_deleted(chosen: DeleteRunsResponse, console: Console, *, done: bool, all_teams: bool) -> None:
    rows = (
        (f"{run.team}/" * all_teams + run.name, count(run.items), count(run.replies), local_time(run.submitted))
        for run in chosen.runs
    )
    heads = "Run", "Items", "Replies", "Last submitted"
    print_table(console, Table("Deleted" if done else "To be deleted", heads, rows))
