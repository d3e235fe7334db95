"""Tokens, and sharing runs between teams."""

from collections.abc import Sequence

from assay.client.arguments import listed
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.rpc.statuses import as_assay_errors
from assay.v1 import access_pb2 as pb
from assay.v1.access_pb2_grpc import AccessServiceStub


class Granting(Connection):
    def create_token(self, name: str, role: str, *, team: str = "") -> pb.CreateTokenResponse:
        """A new token, whose `secret` cannot be had again. Without a server, the caller is the operator."""
        request = pb.CreateTokenRequest(team=team, name=name, role=role)
        with as_assay_errors(self.server):
            return AccessServiceStub(self._channel).CreateToken(request, timeout=TIMEOUT_SECONDS)

    def tokens(self, *, team: str = "") -> list[pb.Token]:
        """The team's tokens, or for an operator every team's."""
        request = pb.ListTokensRequest(team=team)
        with as_assay_errors(self.server):
            return list(AccessServiceStub(self._channel).ListTokens(request, timeout=TIMEOUT_SECONDS).tokens)

    def revoke_token(self, name: str, *, team: str = "") -> pb.Token:
        request = pb.RevokeTokenRequest(team=team, name=name)
        with as_assay_errors(self.server):
            return AccessServiceStub(self._channel).RevokeToken(request, timeout=TIMEOUT_SECONDS).token

    def share(self, run: str, teams: str | Sequence[str] = (), *, revoke: bool = False) -> pb.ShareRunResponse:
        """Let other teams read the run as TEAM/RUN, or stop them. It returns who can now read it."""
        request = pb.ShareRunRequest(run=run, teams=listed(teams), revoke=revoke)
        with as_assay_errors(self.server):
            return AccessServiceStub(self._channel).ShareRun(request, timeout=TIMEOUT_SECONDS)
