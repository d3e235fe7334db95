"""The client's calls that measure a judge."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from assay.client.arguments import MAX_UINT32
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.client.overriding import login
from assay.client.sheets import check_sheet, read_labels, write_sheet
from assay.client.uploads import as_sources
from assay.errors import InputError
from assay.readers import Source
from assay.readers.hints import Hints
from assay.rpc.statuses import as_assay_errors
from assay.v1 import audit_pb2 as pb
from assay.v1.audit_pb2_grpc import AuditServiceStub


class Auditing(Connection):
    @cached_property
    def _audits(self) -> AuditServiceStub:
        return AuditServiceStub(self._channel)

    def audit(self, run: str, *, grading: str = "", against: str = "", random_labels: bool = False) -> pb.Audit:
        """Compare a grading with another, or with "labels": by default the labels, else the only other grading.

        `random_labels` compares it with just the labels on the drawn sample.
        """
        request = pb.GetAuditRequest(run=run, grading=grading, against=against, random_labels=random_labels)
        with as_assay_errors(self.server):
            return self._audits.GetAudit(request, timeout=TIMEOUT_SECONDS).audit

    def disagreements(
        self, run: str, *, grading: str = "", against: str = "", kind: str = ""
    ) -> Iterator[pb.Disagreement]:
        """An audit's false passes and false fails by item, or those of one `kind`."""
        request = pb.ListDisagreementsRequest(run=run, grading=grading, against=against, kind=kind)
        while True:
            with as_assay_errors(self.server):
                page = self._audits.ListDisagreements(request, timeout=TIMEOUT_SECONDS)
            yield from page.disagreements
            if not page.next_page_token:
                return
            request.page_token, request.grading, request.against = page.next_page_token, page.grading, page.against

    def backlog(self, run: str, *, grading: str = "", against: str = "") -> pb.GetBacklogResponse:
        """Count what waits for a person's decision."""
        request = pb.GetBacklogRequest(run=run, grading=grading, against=against)
        with as_assay_errors(self.server):
            return self._audits.GetBacklog(request, timeout=TIMEOUT_SECONDS)

    def sample(
        self, run: str, size: int, *, seed: int | None = None, output: str | os.PathLike[str] | None = None
    ) -> pb.Sample:
        """Draw the run's random sample, or extend it to `size`. A new file `output` gets what needs a label."""
        for name, number in (("size", size), ("seed", seed or 0)):
            if not 0 <= number <= MAX_UINT32:
                raise InputError(f"The {name} is {number}. Give a whole number from 0 to {MAX_UINT32}.")
        if output is not None:
            check_sheet(output)
        with as_assay_errors(self.server):
            drawn = self._audits.DrawSample(
                pb.DrawSampleRequest(run=run, size=size, seed=seed), timeout=TIMEOUT_SECONDS
            )
        for notice in drawn.notices:
            self._on_notice(notice)
        if output is not None:
            write_sheet(output, self.sampled_answers(run, unlabelled=True))
        return drawn.sample

    def sampled_answers(self, run: str, *, unlabelled: bool = False) -> Iterator[pb.SampledAnswer]:
        """The sample, in the order in which to label it."""
        request = pb.ListSampleRequest(run=run, unlabelled=unlabelled)
        while True:
            with as_assay_errors(self.server):
                page = self._audits.ListSample(request, timeout=TIMEOUT_SECONDS)
            yield from page.answers
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def label(
        self, run: str, labels: Source | Iterable[Source], *, override: pb.LabelOverride | None = None
    ) -> pb.PutLabelsResponse:
        """Store labels from files or dicts, each with `label` and either `sample_id` or `item_id` and `model`.

        With `override`, each also takes the place of its answer's verdict. Its author defaults to the login name.
        """
        hints = Hints(on_notice=self._on_notice)
        request = pb.PutLabelsRequest(run=run, labels=list(read_labels(as_sources(labels), hints)), override=override)
        if override is not None and not override.author:
            request.override.author = login()
        with as_assay_errors(self.server):
            response = self._audits.PutLabels(request, timeout=TIMEOUT_SECONDS)
        for notice in response.notices:
            self._on_notice(notice)
        return response
