import math

import pytest
from google.protobuf import struct_pb2
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.timestamp_pb2 import Timestamp

from assay.plain import to_plain
from assay.v1 import bus_pb2
from assay.v1.analytics_pb2 import ModelDecoupling, Score
from assay.v1.events_pb2 import AnswerScored, Event


def test_every_field_is_present_in_order_and_unset_ones_are_none():
    plain = to_plain(AnswerScored())
    assert list(plain) == [field.name for field in AnswerScored.DESCRIPTOR.fields]
    assert [plain[key] for key in ("confidence", "time", "reply", "repeat", "tags")] == [
        None,
        None,
        "",
        0,
        {},
    ]


def test_zero_and_empty_are_not_mistaken_for_unset():
    plain = to_plain(Event(answer_scored=AnswerScored(confidence=0, extracted="")))
    assert (plain["answer_scored"]["confidence"], plain["answer_scored"]["extracted"]) == (0, "")
    assert plain["run_completed"] is None


def test_large_integers_stay_integers_and_maps_are_sorted():
    plain = to_plain(AnswerScored(sequence=2**63 + 1, tags=dict.fromkeys("qwertyuiop", "x")))
    assert plain["sequence"] == 2**63 + 1
    assert "".join(plain["tags"]) == "eiopqrtuwy"


def test_results_share_no_container():
    to_plain(AnswerScored())["tags"]["a"] = "b"
    assert to_plain(AnswerScored())["tags"] == {}


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_a_number_that_json_lacks_is_none(number):
    plain = to_plain(Score(accuracy=number, accuracy_range=[0, number]))
    assert (plain["accuracy"], plain["accuracy_range"]) == (None, [0, None])


@pytest.mark.parametrize("nanos", [0, 1, 1000, 120_000_000, 123_456_000, 100_000_001, 999_999_999])
def test_a_time_reads_as_protobuf_itself_writes_it(nanos):
    time = Timestamp(seconds=1_700_000_000, nanos=nanos)
    assert to_plain(AnswerScored(time=time))["time"] == time.ToJsonString()


def test_values_become_what_they_hold():
    held = {"a": -0.27, "b": None, "c": [True, "x", {"d": 1.0}]}
    struct = struct_pb2.Struct()
    struct.update({**held, "e": math.nan})
    assert to_plain(ModelDecoupling(decoupling=struct.fields))["decoupling"] == {**held, "e": None}


def test_bytes_are_base64():
    [holder] = [kind for kind in bus_pb2.DESCRIPTOR.message_types_by_name.values() if "payload" in kind.fields_by_name]
    assert to_plain(GetMessageClass(holder)(payload=b"\xff"))["payload"] == "/w=="
