"""The one check that every call passes, whatever carried it."""

import secrets
from enum import StrEnum
from typing import Literal

from google.protobuf.descriptor import MethodDescriptor

from assay.errors import DeniedError, UnauthenticatedError
from assay.messages import msg
from assay.store.database import Database
from assay.v1 import roles_pb2
from assay_analytics.caller import Caller
from assay_analytics.store import tokens

Auth = Literal["tokens", "none"] | None
"""ASSAY_AUTH. None means tokens, or the owner's secret."""


class Role(StrEnum):
    """Each may do what those before it may."""

    READ = "read"
    SUBMIT = "submit"
    ADMIN = "admin"
    OPERATOR = "operator"

    def covers(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


def needs_of(rpc: MethodDescriptor) -> Role:
    return Role(rpc.GetOptions().Extensions[roles_pb2.needs] or Role.ADMIN)


def authorize(database: Database, auth: Auth, authorization: str, needs: Role, owners_secret: str = "") -> Caller:
    """Who sent this `Authorization` header, which is empty if there was none.

    A token is checked even where none is required, or its holder's runs would land in another team.
    """
    if not authorization:
        if auth != "none":
            raise UnauthenticatedError(
                "This server needs a token. Set ASSAY_TOKEN to one from your team's admin (`assay token create`)."
                + " The account that runs it needs none, with the server's ASSAY_HOME." * bool(owners_secret)
            )
        return Caller(anonymous=True)
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        raise UnauthenticatedError("Send the token as `authorization: Bearer TOKEN`.")
    if is_bearer_of(authorization, owners_secret):
        return Caller()
    with database.reading() as connection:
        token = tokens.find(connection, secret.strip())
    if token is None:
        raise UnauthenticatedError(msg("This server does not know the token. Check ASSAY_TOKEN and ASSAY_SERVER."))
    if token.revoked is not None:
        raise UnauthenticatedError(
            msg('The token "{token}" has been revoked. Ask your team\'s admin for another.', token=token.name)
        )
    if not Role(token.role).covers(needs):
        raise DeniedError(
            msg(
                'The token "{token}" has the role {role}, and this needs {needs}. Set ASSAY_TOKEN to another.',
                token=token.name,
                role=token.role,
                needs=needs,
            )
        )
    return Caller(token.team, operator=token.role == Role.OPERATOR, token=token.name, may_write=token.role != Role.READ)


def is_bearer_of(authorization: str, secret: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    matches = secrets.compare_digest(given.strip().encode(errors="replace"), secret.encode())
    return bool(secret) and scheme.lower() == "bearer" and matches
