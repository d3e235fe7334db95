import pytest

from assay.errors import InputError
from assay.readers import item_as_row, read_items

CALL, TEXT = {"name": "f", "arguments": {"x": 1}}, '{"name":"f","arguments":{"x":1}}'


def item_with(reference):
    (item,) = read_items([{"type": "tool_call", "question": "q", "reference": reference}])
    return item


@pytest.mark.parametrize(
    ("reference", "stored"),
    [
        (CALL, [TEXT]),
        (TEXT, [TEXT]),
        ([CALL, {"name": "g"}], [TEXT, '{"name":"g"}']),
        ([[CALL] * 2], [f"[{TEXT},{TEXT}]"]),
    ],
)
def test_a_reference_is_kept_as_json_and_reads_back(reference, stored):
    item = item_with(reference)
    assert item.references == item_with(item_as_row(item)["reference"]).references == stored


@pytest.mark.parametrize(
    "reference",
    [
        "Paris",
        "f(x=1)",
        3,
        {"x": 1},
        {"name": "f", "x": 1},
        {"name": " "},
        {"name": "f", "arguments": [1]},
        {"name": "f", "arguments": "{"},
        {"name": "f", "description": "A tool.", "parameters": {}},
        '{"name": "f", "arguments": {"x": 1, "x": 2}}',
        [CALL, "g"],
        [[CALL, 1]],
        {"tool_calls": "none"},
    ],
)
def test_a_reference_that_is_no_call_is_refused(reference):
    with pytest.raises(InputError, match=r'is no tool call.*Write it as \{"name"'):
        item_with(reference)


def test_a_list_in_a_cell_holds_alternatives_as_it_does_in_json(tmp_path):
    cell = f'[{TEXT},{{"name":"g"}}]'.replace('"', '""')
    (path := tmp_path / "calls.csv").write_text(f'type,question,answer\ntool_call,q,"{cell}"\n')
    assert next(read_items([path])).references == [TEXT, '{"name":"g"}']
