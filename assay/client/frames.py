"""Results as pandas DataFrames."""

from collections.abc import Iterable, Mapping
from copy import copy
from math import nan
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from assay.client.exports.columns import COLUMNS, FIELDS, flatten
from assay.errors import InputError, NotFoundError
from assay.plain import to_plain
from assay.reporting.results import Results
from assay.reporting.tables import boards, columns, scores
from assay.reporting.tables.dataframe import as_dataframe, pandas
from assay.reporting.tables.report import TABLES, check_choice, tables_to_export, why_empty
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import Report
from assay.v1.boards_pb2 import Board
from assay.v1.comparisons_pb2 import Comparison, PairedTest
from assay.v1.events_pb2 import AnswerScored

# Stated, as pandas would take a column of unset numbers for text, and one of integers with a gap for floats.
_DTYPES = {
    FieldDescriptor.TYPE_BOOL: "boolean",
    FieldDescriptor.TYPE_DOUBLE: "float64",
    FieldDescriptor.TYPE_UINT32: "Int64",
    FieldDescriptor.TYPE_UINT64: "Int64",
}


def to_frame(result: Message | Iterable[Message]) -> Any:
    """A DataFrame of a report's ranking, a board, a comparison's pairs, or a listing such as `client.answers(run)`.

    Answers have the columns of an export. `Client.frame` gives a report's other tables.
    """
    pd = pandas()
    if isinstance(result, Report):
        if result.benchmark.keyless:
            raise InputError(f'The run "{result.run}" has no keys, and so no scores. Give its answers instead.')
        return as_dataframe(scores.leaderboard(result))
    if isinstance(result, Board):
        return as_dataframe(boards.standings(result))
    if isinstance(result, Comparison):
        pairs = list(map(to_plain, result.pairs))
        for pair in pairs:
            pair["difference_low"], pair["difference_high"] = pair.pop("interval") or (nan, nan)
            pair["difference_min"], pair["difference_max"] = pair.pop("difference_range") or (nan, nan)
        return _typed(pd.json_normalize(pairs), PairedTest.DESCRIPTOR.fields_by_name)
    listed: list[Any] = list(result) if isinstance(result, Iterable) else [result]
    if strange := [type(one).__name__ for one in listed if not isinstance(one, Message)]:
        raise InputError(f"to_frame got {strange[0]}. Give a result of the client, such as client.answers(RUN).")
    if not all(isinstance(one, AnswerScored) for one in listed):
        return _typed(pd.json_normalize(list(map(to_plain, listed))), listed[0].DESCRIPTOR.fields_by_name)
    # `flatten` takes the messages out of its answer.
    flat = [flatten(copy(answer)) for answer in listed]
    frame = _typed(pd.DataFrame([values for values, _ in flat], columns=COLUMNS), FIELDS)
    frame["time"] = pd.to_datetime(frame["time"], utc=True, format="ISO8601")
    return frame.join(pd.DataFrame([tags for _, tags in flat]).add_prefix("tag_"))


def _typed(frame: Any, fields: Mapping[str, Any]) -> Any:
    kinds = {name: _DTYPES.get(field.type) for name, field in fields.items() if name in frame and not field.is_repeated}
    return frame.astype({name: kind for name, kind in kinds.items() if kind})


def table_frame(call: Call, run: str, name: str, grading: str, models: list[str], by: str) -> Any:
    check_choice("table", name, list(TABLES))
    results = Results(call, run, grading, models, [by] if by else [])
    exported = tables_to_export(results, [name]).get(f"by-{by}" if by else name)
    if not exported:
        raise NotFoundError(f'The run "{run}" has no figures for the table {by or name}. {why_empty(results, name)}')
    # The exported table's headings speak of percentages, but its notes hold here too.
    table = columns.matrices(results.report)[f"by-{by}"] if by else TABLES[name](results)
    table.notes = exported.notes
    return as_dataframe(table)
