"""Deleting, archiving and restoring runs."""

import os
from collections.abc import Iterator, Sequence
from datetime import timedelta

from assay.archives import read_archive, write_archive
from assay.client.arguments import listed
from assay.client.connection import Connection
from assay.errors import AssayError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import upkeep_pb2 as pb
from assay.v1.upkeep_pb2_grpc import UpkeepServiceStub


class Archiving(Connection):
    """These calls have no deadline, since they take as long as the run is large."""

    def delete(
        self,
        runs: str | Sequence[str] = (),
        *,
        older_than: timedelta | None = None,
        all_teams: bool = False,
        dry_run: bool = False,
    ) -> pb.DeleteRunsResponse:
        """Delete for good the named runs, or those last submitted longer ago than `older_than`."""
        names = listed(runs)
        request = pb.DeleteRunsRequest(runs=names, all_teams=all_teams, dry_run=dry_run)
        if older_than is not None:
            request.older_than.FromTimedelta(older_than)
        with as_assay_errors(self.server):
            return UpkeepServiceStub(self._channel).DeleteRuns(request)

    def archive(self, run: str, output: str | os.PathLike[str]) -> None:
        """Write the whole run to a file, which appears only once it is complete."""
        from assay.client.exports.files import opened

        with opened(output) as file, as_assay_errors(self.server):
            responses = UpkeepServiceStub(self._channel).ArchiveRun(pb.ArchiveRunRequest(run=run))
            write_archive(file, (response.part for response in responses))

    def restore(self, archive: str | os.PathLike[str], *, name: str = "") -> str:
        """Make a new run from an archive, and return its name."""
        faults: list[AssayError] = []

        def requests() -> Iterator[pb.RestoreRunRequest]:
            # gRPC would hide the error. A stream that ends before its last part stores nothing.
            try:
                for part in read_archive(archive):
                    yield pb.RestoreRunRequest(name=name, part=part)
            except AssayError as fault:
                faults.append(fault)

        try:
            with as_assay_errors(self.server):
                response = UpkeepServiceStub(self._channel).RestoreRun(requests())
        except AssayError as error:
            raise (faults[0] if faults else error) from None
        for notice in response.notices:
            self._on_notice(notice)
        return response.run
