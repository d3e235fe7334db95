"""What a run's calls have used, added up in the transactions that store their replies and verdicts."""

import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import Frequent, insert_many
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import Usage

_LONGEST_NAME = 200


class Payee(StrEnum):
    MODEL = "model"
    JUDGE = "judge"


class Account(NamedTuple):
    payee: str
    number: int
    """Of the model, or of the grading."""
    item_type: str
    served: str = ""
    """The model that the provider said it served."""


class Charge(NamedTuple):
    """A model's is priced by its tokens, and by `cost` only if it has no prices any more.

    A judge's tokens are only those of the verdicts that came without a cost.
    """

    answers: int = 1
    paid: int = 0
    """How many of the answers used tokens."""
    estimated: int = 0
    """How many calls came without usage."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    cached_tokens: int = 0
    longest: int = 0
    """The most completion tokens of one call. Unlike the others, it is not a sum."""


_COLUMNS = ", ".join((*Account._fields, *Charge._fields))
_ADD = f"""
    INSERT INTO spending (run_id, latest, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (run_id, payee, number, item_type, served) DO UPDATE SET latest = excluded.latest,
      {", ".join(f"{name} = spending.{name} + excluded.{name}" for name in Charge._fields[:-1])},
      longest = CASE WHEN excluded.longest > spending.longest THEN excluded.longest ELSE spending.longest END"""
_LOAD = Frequent(f"SELECT {_COLUMNS} FROM spending WHERE run_id = :run ORDER BY latest, served")


def served_name(reply: Reply) -> str:
    # PostgreSQL refuses a NUL, and a long key.
    return reply.served_model[:_LONGEST_NAME].replace("\0", "")


def charge_of(payee: str, usage: Usage, *, answered: bool) -> Charge:
    charge = Charge(
        int(answered), int(answered and usage.calls > 0), usage.estimated, cost=usage.cost, longest=usage.longest
    )
    if payee == Payee.JUDGE:
        return charge
    return charge._replace(
        prompt_tokens=usage.prompt_tokens, completion_tokens=usage.completion_tokens, cached_tokens=usage.cached_tokens
    )


def add(connection: Connection, run_id: int, charges: Iterable[tuple[Account, Charge]]) -> None:
    by_account: dict[Account, list[Charge]] = {}
    for account, charge in charges:
        by_account.setdefault(account, []).append(charge)
    now = time.time()
    # In order, so that two writers cannot each wait for a row that the other has.
    rows = [(run_id, now, *account, *_total(some)) for account, some in sorted(by_account.items())]
    insert_many(connection, _ADD, rows)


def _total(charges: Iterable[Charge]) -> list[float]:
    *amounts, longest = zip(*charges, strict=True)
    return [*map(sum, amounts), max(longest)]


def load(connection: Connection, run_id: int) -> dict[Account, Charge]:
    """The accounts, the most recently charged last."""
    return {Account(*row[:4]): Charge(*row[4:]) for row in _LOAD.run(connection, {"run": run_id})}
