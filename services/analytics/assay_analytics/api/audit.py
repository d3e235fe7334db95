"""`assay.v1.AuditService`."""

from assay.errors import InputError
from assay.v1 import audit_pb2 as pb
from assay_analytics.analysis.audit.backlog import backlog
from assay_analytics.analysis.audit.build import build_audit
from assay_analytics.analysis.audit.disagreements import disagreement_page
from assay_analytics.analysis.audit.raters import load_drawn_raters, load_raters
from assay_analytics.api.base import Api
from assay_analytics.api.overrides import signed, stays_pending
from assay_analytics.api.paging import page_rows, read_token
from assay_analytics.caller import Caller
from assay_analytics.control.labelling import draw_answers, draw_page, store_labels
from assay_analytics.store import claims, run_writes

_MAX_CANDIDATES = 1000


class AuditApi(Api):
    def get_audit(self, request: pb.GetAuditRequest, caller: Caller) -> pb.GetAuditResponse:
        with self.reading(caller, request.run) as (connection, run):
            if request.random_labels:
                raters = load_drawn_raters(connection, self.frames, run, request.grading)
            else:
                raters = load_raters(connection, self.frames, run, request.grading, request.against)
        return pb.GetAuditResponse(audit=build_audit(raters))

    def list_disagreements(self, request: pb.ListDisagreementsRequest, caller: Caller) -> pb.ListDisagreementsResponse:
        with self.reading(caller, request.run) as (connection, run):
            raters = load_raters(connection, self.frames, run, request.grading, request.against)
            return disagreement_page(connection, raters, request.kind, *_page(request), unreviewed=request.unreviewed)

    def draw_sample(self, request: pb.DrawSampleRequest, caller: Caller) -> pb.DrawSampleResponse:
        seed = request.seed if request.HasField("seed") else None
        with self.database.writing() as connection:
            return draw_answers(connection, run_writes.lock(connection, caller.team, request.run), request.size, seed)

    def list_sample(self, request: pb.ListSampleRequest, caller: Caller) -> pb.ListSampleResponse:
        with self.reading(caller, request.run) as (connection, run):
            return draw_page(connection, run, *_page(request), unlabelled=request.unlabelled)

    def put_labels(self, request: pb.PutLabelsRequest, caller: Caller) -> pb.PutLabelsResponse:
        request.author = signed(request.author, caller)
        if request.HasField("override"):
            request.override.author = signed(request.override.author, caller)
        with self.database.writing() as connection:
            response, last = store_labels(connection, run_writes.lock(connection, caller.team, request.run), request)
        response.pending = stays_pending(self.database, last, caller)
        return response

    def get_backlog(self, request: pb.GetBacklogRequest, caller: Caller) -> pb.GetBacklogResponse:
        with self.reading(caller, request.run) as (connection, run):
            return backlog(connection, self.frames, run, request)

    def claim_entry(self, request: pb.ClaimEntryRequest, caller: Caller) -> pb.ClaimEntryResponse:
        if not request.holder or len(request.entries) > _MAX_CANDIDATES:
            raise InputError(f"A claim takes a `holder`, and at most {_MAX_CANDIDATES:,} `entries`.")
        with self.database.writing() as connection:
            run = run_writes.lock(connection, caller.team, request.run)
            claims.release(connection, run.id, request.holder, request.release)
            return pb.ClaimEntryResponse(entry=claims.claim_first(connection, run.id, request.holder, request.entries))


def _page(request: pb.ListDisagreementsRequest | pb.ListSampleRequest) -> tuple[int, int]:
    """Where the page starts, and how many rows it may have."""
    return read_token(request.page_token) or 0, page_rows(request.page_size)
