"""What a run's user should know of its replies and its money. Each text stays the same while the run goes on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection

from assay.domain.ids import model_key
from assay.domain.money import money
from assay.messages import joined, msg
from assay.store import spending
from assay.store.reuse import Reused
from assay.store.runs import Run
from assay.store.spending import Account, Charge, Payee
from assay.v1.domain_pb2 import Endpoint

MOST_NAMED = 3

Sighting = tuple[str, list[str]]
"""A run's name, and the models that were served to it."""


def of_reuse(reused: Sequence[Reused]) -> list[str]:
    by_run: Counter[str] = Counter()
    for part in reused:
        by_run[part.run] += part.replies
    if not by_run:
        return []
    sources = [msg('{count:,} from "{name}"', count=count, name=name) for name, count in by_run.most_common(MOST_NAMED)]
    if others := len(by_run) - len(sources):
        sources.append(msg("the rest from {count} more", count=others))
    oldest = datetime.fromtimestamp(min(part.oldest for part in reused), UTC).strftime("%Y-%m-%d %H:%M")
    return [
        msg(
            "{total:,} of the replies are reused from other runs and cost nothing: {sources}. The oldest is from "
            "{oldest} UTC. To ask the models again, start a new run without --reuse.",
            total=by_run.total(),
            sources=joined(sources),
            oldest=oldest,
        )
    ]


def served_before(
    connection: Connection, run: Run, elsewhere: Sequence[tuple[int, str, int, Endpoint]]
) -> dict[int, Sighting]:
    """For each model, what the latest earlier run was served under the same name and address."""
    unseen = defaultdict(list)
    for model in run.models:
        if model.endpoint:
            unseen[model_key(model.endpoint)].append(model.number)
    sightings: dict[int, Sighting] = {}
    by_run = {}
    for run_id, name, number, endpoint in elsewhere:
        if run_id < run.id and (key := model_key(endpoint)) in unseen:
            if run_id not in by_run:
                by_run[run_id] = _served(spending.load(connection, run_id))
            if served := by_run[run_id].get(number):
                sightings |= dict.fromkeys(unseen.pop(key), (name, served))
    return sightings


def _served(charges: Mapping[Account, Charge]) -> dict[int, list[str]]:
    served: dict[int, set[str]] = defaultdict(set)
    for account in charges:
        if account.payee == Payee.MODEL and account.served:
            served[account.number].add(account.served)
    return {number: sorted(names) for number, names in served.items()}


def of_serving(
    run: Run, charges: Mapping[Account, Charge], reused: Sequence[Reused], before: Mapping[int, Sighting]
) -> Iterator[str]:
    asked, copied = _served(charges), defaultdict(set)
    for part in reused:
        if part.served:
            copied[part.model].add(part.served)
    for model in run.models:
        now, old = asked.get(model.number, []), sorted(copied[model.number])
        earlier_run, earlier = before.get(model.number, ("", now))
        if old and len({*now, *old}) > 1:
            new = msg(", and its new ones from {served}", served=_names(now)) if now else ""
            yield msg(
                'The model behind "{model}" has changed: its reused replies came from {old}{new}. Its score mixes '
                "them. A new run without --reuse would not.",
                model=model.name,
                old=_names(old),
                new=new,
            )
        elif len(now) > 1:
            yield msg(
                'The model behind "{model}" has changed within this run: its replies came from {served}. Its score '
                "mixes them.",
                model=model.name,
                served=_names(now),
            )
        elif now and now[0] not in earlier:
            yield msg(
                'The model behind "{model}" has changed: it is now {now}, and was {earlier} in the run "{run}".',
                model=model.name,
                now=_names(now),
                earlier=_names(earlier),
                run=earlier_run,
            )


def _names(served: Sequence[str]) -> str:
    return " and ".join([f'"{name}"' for name in served[:MOST_NAMED]] + ["others"] * (len(served) > MOST_NAMED))


def of_budget(budget: float, spent: float) -> str:
    return msg(
        "The run stopped at its budget: {spent} of {budget} is spent. Every reply is kept. Run the same "
        "command with a higher --budget to go on.",
        spent=money(spent),
        budget=money(budget),
    )
