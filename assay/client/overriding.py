"""The client's calls that put a person's verdict in place of a judge's."""

import getpass

from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.errors import InputError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import runs_pb2 as pb
from assay.v1.item_health_pb2 import ReviewKeyRequest, ReviewKeyResponse
from assay.v1.item_health_pb2_grpc import ItemHealthServiceStub


class Overriding(Connection):
    def override(
        self,
        run: str,
        model: str,
        item_id: str,
        outcome: str,
        *,
        reason: str,
        repeat: int = 0,
        grading: str = "",
        author: str = "",
    ) -> pb.OverrideVerdictResponse:
        """Give one answer another outcome, as a new revision. `author` defaults to the login name."""
        answer = pb.AnswerName(run=run, grading=grading, model=model, item_id=item_id, repeat=repeat)
        request = pb.OverrideVerdictRequest(answer=answer, outcome=outcome, reason=reason, author=author or login())
        with as_assay_errors(self.server):
            return self._runs.OverrideVerdict(request, timeout=TIMEOUT_SECONDS)

    def review_key(
        self,
        run: str,
        item_id: str,
        key: str = "",
        *,
        reason: str = "",
        grading: str = "",
        author: str = "",
        dry_run: bool = False,
    ) -> ReviewKeyResponse:
        """Override the answers to a choice or true/false item as if it had this key. An empty one upholds its own."""
        request = ReviewKeyRequest(
            run=run,
            grading=grading,
            item_id=item_id,
            key=key,
            reason=reason,
            author=author or login(),
            dry_run=dry_run,
        )
        with as_assay_errors(self.server):
            return ItemHealthServiceStub(self._channel).ReviewKey(request, timeout=TIMEOUT_SECONDS)

    def revisions(self, run: str, model: str, item_id: str, *, repeat: int = 0, grading: str = "") -> list[pb.Revision]:
        """Every verdict that one answer has had, oldest first."""
        answer = pb.AnswerName(run=run, grading=grading, model=model, item_id=item_id, repeat=repeat)
        with as_assay_errors(self.server):
            return list(
                self._runs.ListRevisions(pb.ListRevisionsRequest(answer=answer), timeout=TIMEOUT_SECONDS).revisions
            )


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise InputError("This account has no login name. Say who overrides the verdict with --author.") from None
