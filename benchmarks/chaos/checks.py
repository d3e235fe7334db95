"""What must hold after a trial. No I/O."""

from collections import Counter
from dataclasses import dataclass
from math import isclose
from typing import Any, NamedTuple

from benchmarks.speed.items import Item, first

STEADY = ("skill-30", "skill-50", "skill-70", "skill-90")
VARYING = "coin"
MODELS = (*STEADY, VARYING)

Row = dict[str, Any]


class Seen(NamedTuple):
    id: str
    answer: tuple[str, str, str, str] | None = None
    """A scored answer's model, item, reply and outcome."""


class Struck(NamedTuple):
    what: str
    in_flight: int
    scored: int
    """As the client last saw it, before the fault."""
    calls: int


@dataclass
class Evidence:
    items: int
    concurrency: int
    faults: list[Struck]
    state: str
    exported: list[Row]
    accuracies: dict[str, float]
    """By model, from the report."""
    totals: dict[str, Counter[str]]
    """Outcomes by model, from the events that end the run."""
    stored_ids: set[str]
    seen: list[Seen]
    table: list[Row]
    steady_calls: int
    varying_calls: int

    @property
    def answers(self) -> int:
        return self.items * len(MODELS)


class Check(NamedTuple):
    name: str
    passed: bool
    figures: str


def _mid_run(run: Evidence) -> Check:
    within = sum(fault.calls > 0 and fault.scored < run.answers for fault in run.faults)
    figures = f"{within} of {len(run.faults)} faults in mid-run; the run is {run.state}"
    return Check("finished", within == len(run.faults) and run.state == "complete", figures)


def _scores(run: Evidence) -> Check:
    known = {(model, str(item.number)): item.is_known_to(model) for model in STEADY for item in first(run.items)}
    outcomes = {(row["model"], row["item_id"]): row["outcome"] for row in run.exported}
    differing = sum(outcomes.get(answer) != _outcome(right) for answer, right in known.items())
    clean = Counter(model for (model, _), right in known.items() if right)
    equal = sum(
        isclose(run.accuracies.get(model, -1), clean[model] / run.items)
        and run.totals.get(model) == Counter(correct=clean[model], incorrect=run.items - clean[model])
        for model in STEADY
    )
    figures = (
        f"{differing} of {len(known):,} outcomes differ from a clean run's; "
        f"report and totals are right for {equal} of {len(STEADY)} models"
    )
    return Check("scores", not differing and equal == len(STEADY), figures)


def _once(run: Evidence) -> Check:
    wanted = Counter((model, str(item.number)) for model in MODELS for item in first(run.items))
    exported = Counter((row["model"], row["item_id"]) for row in run.exported)
    announced = Counter({event.id: event.answer[:2] for event in run.seen if event.answer}.values())
    lost, twice = (wanted - exported).total(), ((exported | announced) - wanted).total()
    return Check("once", not lost and not twice, f"{lost} of {run.answers:,} answers lost, {twice} counted twice")


def _events(run: Evidence) -> Check:
    seen = {event.id for event in run.seen}
    expected = run.answers + len(MODELS) + 1
    figures = (
        f"{len(seen & run.stored_ids):,} of {expected:,} ids seen, {len(seen - run.stored_ids)} unknown, "
        f"{len(run.seen) - len(seen):,} delivered again"
    )
    return Check("events", seen == run.stored_ids and len(seen) == expected, figures)


def _table(run: Evidence) -> Check:
    # Only an export has the messages that were sent.
    table, exported = ({row["answer_id"]: row | {"messages": []} for row in rows} for rows in (run.table, run.exported))
    differing = sum(table.get(answer) != exported.get(answer) for answer in table.keys() | exported.keys())
    figures = f"{differing} of the subscriber's {len(run.table):,} rows differ from the export"
    return Check("table", not differing and len(run.table) == len(run.exported), figures)


def _calls(run: Evidence) -> Check:
    repeated = run.steady_calls + run.varying_calls - run.answers
    # The claims are Assay's own word, so they count only as far as the configured concurrency goes.
    in_flight = sum(min(fault.in_flight, run.concurrency * len(MODELS)) for fault in run.faults)
    counted = f"{repeated:,} repeated" if repeated >= 0 else f"{-repeated:,} never made"
    return Check("calls", 0 <= repeated <= in_flight, f"{counted}; {in_flight:,} were in flight at the faults")


def _verdicts(run: Evidence) -> Check:
    rows = [row for row in run.exported if row["model"] == VARYING]
    stored = {(row["model"], row["item_id"], row["reply"], row["outcome"]) for row in rows}
    announced = {event.answer for event in run.seen if event.answer and event.answer[0] == VARYING}
    foreign = sum(not _belongs(row) for row in rows) + len(announced - stored)
    figures = (
        f"{foreign} of {len(rows):,} verdicts on varying replies belong to another text; "
        f"{max(run.varying_calls - run.items, 0)} of those calls were repeated"
    )
    return Check("verdicts", bool(rows) and not foreign, figures)


def _belongs(row: Row) -> bool:
    letter = row["reply"].rpartition("ANSWER: ")[2]
    return (row["extracted"], row["outcome"]) == (letter, _outcome(letter == Item(int(row["item_id"])).key))


def _outcome(right: bool) -> str:
    return "correct" if right else "incorrect"


def check(run: Evidence) -> list[Check]:
    return [one(run) for one in (_mid_run, _scores, _once, _events, _table, _calls, _verdicts)]
