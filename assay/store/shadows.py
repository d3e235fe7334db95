"""What swaps pay for a run's gradings, kept out of what the run's own budget counts.

The scorer charges every verdict to the run. Before anything plans the run again, `settle` moves a swap's part here.
"""

import json
from operator import sub

from sqlalchemy import Connection

from assay.models.prices import PRICED_TOKENS
from assay.store import spending
from assay.store.database import AnyRow, sql
from assay.store.runs import Run
from assay.store.spending import Account, Charge, Payee

_ROUNDING = 1e-12
_ROWS = sql("SELECT grading, spent, own_charges FROM shadows WHERE run_id = :run")


def start_paying(connection: Connection, run_id: int, grading: int) -> None:
    """The run must be settled. Where swaps already pay, the run's own share stays what it was."""
    own = {account.item_type: charge for account, charge in _charges(connection, run_id, grading).items()}
    connection.execute(
        sql("""INSERT INTO shadows (run_id, grading, spent, own_charges) VALUES (:run, :grading, 0, :own)
               ON CONFLICT (run_id, grading) DO UPDATE
               SET own_charges = coalesce(shadows.own_charges, excluded.own_charges)"""),
        {"run": run_id, "grading": grading, "own": json.dumps(own)},
    )


def stop_paying(connection: Connection, run_id: int, grading: int) -> None:
    """The run must be settled."""
    statement = sql("UPDATE shadows SET own_charges = NULL WHERE run_id = :run AND grading = :grading")
    connection.execute(statement, {"run": run_id, "grading": grading})


def are_paying(connection: Connection, run_id: int) -> bool:
    return any(row.own_charges is not None for row in connection.execute(_ROWS, {"run": run_id}).all())


def spent(connection: Connection, run: Run, grading: int) -> float:
    rows = [row for row in connection.execute(_ROWS, {"run": run.id}).all() if row.grading == grading]
    return sum((row.spent + _cost(run, grading, _unsettled(connection, run.id, row)) for row in rows), 0.0)


def settle(connection: Connection, run: Run) -> None:
    """The run must be locked."""
    statement = sql("UPDATE shadows SET spent = spent + :cost WHERE run_id = :run AND grading = :grading")
    for row in connection.execute(_ROWS, {"run": run.id}).all():
        if owed := _unsettled(connection, run.id, row):
            refunds = [(account, Charge._make(-part for part in charge)) for account, charge in owed.items()]
            spending.add(connection, run.id, refunds)
            values = {"run": run.id, "grading": row.grading, "cost": _cost(run, row.grading, owed)}
            connection.execute(statement, values)


def _charges(connection: Connection, run_id: int, grading: int) -> dict[Account, Charge]:
    charges = spending.load(connection, run_id).items()
    return {account: charge for account, charge in charges if (account.payee, account.number) == (Payee.JUDGE, grading)}


def _unsettled(connection: Connection, run_id: int, row: AnyRow) -> dict[Account, Charge]:
    if row.own_charges is None:
        return {}
    own = {item_type: Charge(*amounts) for item_type, amounts in json.loads(row.own_charges).items()}
    added = {
        account: Charge._make(map(sub, charge, own.get(account.item_type, Charge(answers=0))))
        for account, charge in _charges(connection, run_id, row.grading).items()
    }
    return {
        account: charge
        for account, charge in added.items()
        if charge.answers or charge.estimated or charge.cost > _ROUNDING
    }


def _cost(run: Run, grading: int, charges: dict[Account, Charge]) -> float:
    """Tokens that came without a cost count at the dearest member's prices, as they do for a run's budget."""
    members = [endpoint.prices for endpoint in run.gradings[grading].judge.endpoints]
    prompt = max((prices.input for prices in members), default=0.0)
    completion = max([prompt, *(prices.output for prices in members)])
    return sum(
        charge.cost + (charge.prompt_tokens * prompt + charge.completion_tokens * completion) / PRICED_TOKENS
        for charge in charges.values()
    )
