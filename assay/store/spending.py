"""What a run's calls have used, added up in the transactions that store their replies and verdicts."""

import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection

from assay.store.database import frequent, insert_many
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import Usage

_LONGEST_NAME = 200


class Payee(StrEnum):
    MODEL = "model"
    JUDGE = "judge"
    USER = "user"
    """The model that plays the user. Its accounts have the number of the model that it talked to."""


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


class Table(StrEnum):
    """A table of charges. Each has one writer, and readers add them up."""

    GENERATOR = "spending"
    """The models' calls, and all lost ones."""
    SCORER = "judge_spending"
    """The calls behind stored verdicts."""


_COLUMNS = ", ".join((*Account._fields, *Charge._fields))
_ADD = f"""
    INSERT INTO {{}} AS old (run_id, shadow, latest, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (run_id, shadow, payee, number, item_type, served) DO UPDATE SET latest = excluded.latest,
      {", ".join(f"{name} = old.{name} + excluded.{name}" for name in Charge._fields[:-1])},
      longest = CASE WHEN excluded.longest > old.longest THEN excluded.longest ELSE old.longest END"""
_ROWS = f"SELECT latest, {_COLUMNS} FROM {{}} WHERE run_id = :run AND shadow = :shadow"
_LOAD = " UNION ALL ".join(map(_ROWS.format, Table)) + " ORDER BY latest, served"


def served_name(reply: Reply) -> str:
    # PostgreSQL refuses a NUL, and a long key.
    return reply.served_model[:_LONGEST_NAME].replace("\0", "")


def charge_of(payee: str, usage: Usage, *, answered: bool) -> Charge:
    counts = int(answered), int(answered and usage.calls > 0), usage.estimated
    if payee == Payee.JUDGE:
        return Charge(*counts, cost=usage.cost, longest=usage.longest)
    return Charge(*counts, usage.prompt_tokens, usage.completion_tokens, usage.cost, usage.cached_tokens, usage.longest)


def add(
    connection: Connection, table: Table, run_id: int, charges: Iterable[tuple[Account, Charge]], shadow: bool = False
) -> None:
    """With `shadow`, swaps pay and the run's own budget is not used."""
    now = time.time()
    # In order, so that two replicas cannot each wait for a row that the other has.
    rows = [(run_id, shadow, now, *account, *charge) for account, charge in sorted(_totals(charges).items())]
    insert_many(connection, _ADD.format(table), rows)


def load(connection: Connection, run_id: int, shadow: bool = False) -> dict[Account, Charge]:
    """The run's own accounts or those of its shadows, the most recently charged last."""
    rows = frequent(connection, _LOAD, run=run_id, shadow=shadow)
    return _totals((Account(*row[1:5]), Charge(*row[5:])) for row in rows)


def _totals(charges: Iterable[tuple[Account, Charge]]) -> dict[Account, Charge]:
    by_account: dict[Account, list[Charge]] = {}
    for account, charge in charges:
        by_account.setdefault(account, []).append(charge)
    return {account: _total(some) if some[1:] else some[0] for account, some in by_account.items()}


def _total(charges: Iterable[Charge]) -> Charge:
    *amounts, longest = zip(*charges, strict=True)
    return Charge._make([*map(sum, amounts), max(longest)])
