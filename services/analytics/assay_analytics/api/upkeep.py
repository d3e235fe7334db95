"""`assay.v1.UpkeepService`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain

import structlog

from assay.domain.names import check_name
from assay.rpc.parts import spooled
from assay.v1 import upkeep_pb2 as pb
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller
from assay_analytics.control.submission.pictures import ReceivedPictures
from assay_analytics.control.upkeep.archive_check import Checker, check_settings
from assay_analytics.control.upkeep.archiving import parts_of
from assay_analytics.control.upkeep.deleting import delete_runs
from assay_analytics.control.upkeep.restoring import Restorer, refuse_if_taken
from assay_analytics.control.upkeep.sanitising import settle_judge, settle_model

log = structlog.get_logger()


class UpkeepApi(Api):
    def delete_runs(self, request: pb.DeleteRunsRequest, caller: Caller) -> pb.DeleteRunsResponse:
        return delete_runs(self.database, request, caller)

    def archive_run(self, request: pb.ArchiveRunRequest, caller: Caller) -> Iterator[pb.ArchiveRunResponse]:
        with ExitStack() as stack:
            with self.reading(caller, request.run) as (connection, run):
                parts = stack.enter_context(spooled(parts_of(connection, run)))
            for part in parts:
                yield pb.ArchiveRunResponse(part=part)

    def restore_run(self, requests: Iterator[pb.RestoreRunRequest], caller: Caller) -> pb.RestoreRunResponse:
        first = next(requests, pb.RestoreRunRequest())
        settings = first.part.run
        check_settings(settings)
        settings.name = first.name or settings.name
        check_name("a run", settings.name)
        with self.database.reading() as connection:
            refuse_if_taken(connection, caller.team, settings.name)

        catalogue = self.catalogue()
        notices: list[str] = []
        for model in settings.models:
            notices += settle_model(model.endpoint, catalogue) if model.HasField("endpoint") else ()
        if settings.asking.episodes.HasField("user"):
            notices += settle_model(settings.asking.episodes.user, catalogue)
        for grading in settings.gradings:
            notices += settle_judge(grading.judge, catalogue)

        pictures = ReceivedPictures()
        arriving = Checker(settings, caller.limits, pictures).checked(one.part for one in chain([first], requests))
        with closing(pictures), spooled(arriving) as parts, self.database.writing() as connection:
            Restorer(connection, caller.team, settings, embedded=self.own_runs is not None).restore(parts, pictures)
        log.info("run restored", run=settings.name, team=caller.team, token=caller.token)
        return pb.RestoreRunResponse(run=settings.name, notices=dict.fromkeys(notices))
