"""`assay.v1.RecordService`."""

from assay.v1 import records_pb2 as pb
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.record.build import build_record
from assay_analytics.analysis.record.items import items_and_prompts
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller

BUDGET_BYTES = 8 << 20


class RecordApi(Api):
    def __post_init__(self) -> None:
        self._items: Cache[bytes] = Cache(BUDGET_BYTES, len)

    def get_run_record(self, request: pb.GetRunRecordRequest, caller: Caller) -> pb.GetRunRecordResponse:
        with self.reading(caller, request.run) as (connection, run):
            grading = run.grading_named(request.grading)
            frame = self.frames.load(connection, run, grading)
            record = build_record(connection, run, grading, frame)
            record.MergeFromString(
                self._items.get(
                    run.id,
                    (run.epoch, run.submitted, run.key_changes),
                    lambda: items_and_prompts(connection, run, frame.items).SerializeToString(),
                )
            )
        return pb.GetRunRecordResponse(record=record)
