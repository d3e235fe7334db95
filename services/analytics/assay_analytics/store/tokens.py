"""Tokens. Only a digest of each is stored."""

import hashlib
import secrets
import time
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import execute

_COLUMNS = "team, name, role, created, revoked"


class Token(NamedTuple):
    team: str
    name: str
    role: str
    created: float
    revoked: float | None


def digest_of(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create(connection: Connection, team: str, name: str, role: str) -> tuple[Token, str] | None:
    """The token and its secret, or None if the team has a good token of that name."""
    token, secret = Token(team, name, role, time.time(), None), f"assay_{secrets.token_hex(32)}"
    return (token, secret) if tables.insert(connection, "tokens", digest=digest_of(secret), **token._asdict()) else None


def find(connection: Connection, secret: str) -> Token | None:
    row = tables.select(connection, "tokens", _COLUMNS, digest=digest_of(secret)).first()
    return Token(*row) if row else None


def in_use(connection: Connection) -> list[tuple[str, str, str]]:
    """The team, role and digest of each."""
    statement = "SELECT team, role, digest FROM tokens WHERE revoked IS NULL ORDER BY digest"
    return [(row.team, row.role, row.digest) for row in execute(connection, statement)]


def of_team(connection: Connection, team: str) -> list[Token]:
    """Of every team, for an empty name."""
    statement = f"SELECT {_COLUMNS} FROM tokens WHERE team = :team OR :all ORDER BY team, created"
    return [Token(*row) for row in execute(connection, statement, team=team, all=not team)]


def revoke(connection: Connection, token: Token) -> Token:
    revoked = token._replace(revoked=time.time())
    statement = """UPDATE tokens SET revoked = :revoked
                   WHERE team = :team AND name = :name AND role = :role AND revoked IS NULL"""
    execute(connection, statement, **revoked._asdict())
    return revoked
