"""`assay.v1.AccessService`."""

import re

import structlog
from sqlalchemy import Connection

from assay.errors import ConflictError, DeniedError, InputError, NotFoundError
from assay.v1 import access_pb2 as pb
from assay_analytics.access.roles import Role
from assay_analytics.api import sharing
from assay_analytics.api.base import Api
from assay_analytics.caller import Caller
from assay_analytics.store import tokens

log = structlog.get_logger()

_NAME = re.compile(r"\w[\w.@-]{0,62}")


class AccessApi(Api):
    def create_token(self, request: pb.CreateTokenRequest, caller: Caller) -> pb.CreateTokenResponse:
        team, name = self._team(request.team, caller), _checked("a token", request.name)
        if request.role not in list(Role):
            raise InputError(f"{request.role[:40]!r} is not a role. Use {', '.join(Role)}.")
        if request.role == Role.OPERATOR and not caller.operator:
            raise DeniedError("Only an operator can make an operator's token.")
        with self.database.writing() as connection:
            made = tokens.create(connection, team, name, request.role)
        if made is None:
            raise ConflictError(f'The team "{team}" has a token named "{name}". Revoke it, or choose another name.')
        token, secret = made
        log.info("token created", team=team, name=name, role=token.role, by=caller.token)
        return pb.CreateTokenResponse(token=_described(token), secret=secret)

    def list_tokens(self, request: pb.ListTokensRequest, caller: Caller) -> pb.ListTokensResponse:
        team = self._team(request.team, caller)
        with self.database.reading() as connection:
            found = _managed(connection, request.team if caller.operator else team, caller)
        return pb.ListTokensResponse(tokens=map(_described, found))

    def revoke_token(self, request: pb.RevokeTokenRequest, caller: Caller) -> pb.RevokeTokenResponse:
        team, name = self._team(request.team, caller), _checked("a token", request.name)
        with self.database.writing() as connection:
            good = {token.name: token for token in _managed(connection, team, caller) if token.revoked is None}
            if name not in good:
                raise NotFoundError(f'The team "{team}" has no token "{name}" in use. `assay token list` shows them.')
            token = tokens.revoke(connection, good[name])
        log.info("token revoked", team=team, name=name, by=caller.token)
        return pb.RevokeTokenResponse(token=_described(token))

    def share_run(self, request: pb.ShareRunRequest, caller: Caller) -> pb.ShareRunResponse:
        teams = [_checked("a team", team) for team in dict.fromkeys(request.teams)]
        response = sharing.change(self, caller.team, request.run, teams, revoke=request.revoke)
        if teams:
            log.info("readers changed", of=request.run, team=caller.team, readers=list(response.teams), by=caller.token)
        return response

    def _team(self, asked: str, caller: Caller) -> str:
        # A token that a stranger made while the server was open would still be good once it was closed.
        if caller.anonymous:
            raise DeniedError(
                "Without a token, tokens are managed on the server's database. Unset ASSAY_SERVER, and use the "
                "server's ASSAY_HOME or ASSAY_DATABASE_URL."
            )
        if asked not in ("", caller.team) and not caller.operator:
            raise DeniedError(f'This token manages only the tokens of the team "{caller.team}". Leave out --team.')
        return _checked("a team", asked or caller.team)


def _checked(kind: str, name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name[:20]!r} cannot name {kind}. Use 1 to 63 letters, digits and _ . @ -, the first a letter or digit."
        )
    return name


def _managed(connection: Connection, team: str, caller: Caller) -> list[tokens.Token]:
    return [token for token in tokens.of_team(connection, team) if caller.operator or token.role != Role.OPERATOR]


def _described(token: tokens.Token) -> pb.Token:
    described = pb.Token(team=token.team, name=token.name, role=token.role)
    described.created.FromMicroseconds(int(token.created * 1e6))
    if token.revoked is not None:
        described.revoked.FromMicroseconds(int(token.revoked * 1e6))
    return described
