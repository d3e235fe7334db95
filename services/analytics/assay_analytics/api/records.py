"""`assay.v1.RecordService`."""

from assay.store import runs
from assay.store.database import Database
from assay.v1 import records_pb2 as pb
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.analysis.record.build import build_record
from assay_analytics.analysis.record.items import items_and_prompts
from assay_analytics.caller import Caller

BUDGET_BYTES = 8 << 20


class RecordApi:
    def __init__(self, database: Database, frames: Frames) -> None:
        self._database, self._frames = database, frames
        self._items: Cache[bytes] = Cache(BUDGET_BYTES, len)

    def get_run_record(self, request: pb.GetRunRecordRequest, caller: Caller) -> pb.GetRunRecordResponse:
        with self._database.reading() as connection:
            run = runs.find(connection, caller.team, request.run)
            grading = run.grading_named(request.grading)
            frame = self._frames.load(connection, run, grading)
            record = build_record(connection, run, grading, frame)
            record.MergeFromString(
                self._items.get(
                    run.id,
                    (run.epoch, run.submitted),
                    lambda: items_and_prompts(connection, run, frame.items).SerializeToString(),
                )
            )
        return pb.GetRunRecordResponse(record=record)
