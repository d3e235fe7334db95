"""What must hold after a trial. No I/O."""

from collections import Counter
from dataclasses import dataclass
from math import isclose
from typing import Any, NamedTuple

from benchmarks.chaos.exam import (
    CANDIDATE,
    JUDGE,
    MODELS,
    STEADY,
    VARYING,
    calls_for,
    is_open,
    letter_in,
    outcome,
    steady_letter,
)
from benchmarks.speed.items import Item, first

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


class Swapped(NamedTuple):
    """After the candidate judge was promoted."""

    faults: list[Struck]
    exported: list[Row]
    table: list[Row]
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
    calls: Counter[str]
    """By model, judges included."""
    swapped: Swapped | None = None

    @property
    def answers(self) -> int:
        return self.items * len(MODELS)

    @property
    def calls_per_model(self) -> int:
        return sum(map(calls_for, first(self.items)))


class Check(NamedTuple):
    name: str
    passed: bool
    figures: str


def _mid_run(run: Evidence) -> Check:
    within = sum(fault.calls > 0 and fault.scored < run.answers for fault in run.faults)
    figures = f"{within} of {len(run.faults)} faults in mid-run; the run is {run.state}"
    return Check("finished", within == len(run.faults) and run.state == "complete", figures)


def _scores(run: Evidence) -> Check:
    known = {
        (model, str(item.number)): outcome(item, steady_letter(model, item), JUDGE)
        for model in STEADY
        for item in first(run.items)
    }
    outcomes = {(row["model"], row["item_id"]): row["outcome"] for row in run.exported}
    wrong = sum(outcomes.get(answer) != right for answer, right in known.items())
    clean = Counter(model for (model, _), right in known.items() if right == "correct")
    equal = sum(
        isclose(run.accuracies.get(model, -1), clean[model] / run.items)
        and run.totals.get(model) == Counter(correct=clean[model], incorrect=run.items - clean[model])
        for model in STEADY
    )
    figures = (
        f"{wrong} of {len(known):,} outcomes differ from a clean run's; "
        f"report and totals are right for {equal} of {len(STEADY)} models"
    )
    return Check("scores", not wrong and equal == len(STEADY), figures)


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


def differing(table: list[Row], exported: list[Row]) -> int:
    # Only an export has the messages that were sent.
    ours, theirs = ({row["answer_id"]: row | {"messages": []} for row in rows} for rows in (table, exported))
    return sum(ours.get(answer) != theirs.get(answer) for answer in ours.keys() | theirs.keys())


def _table(run: Evidence | Swapped, name: str = "table") -> Check:
    count = differing(run.table, run.exported)
    figures = f"{count} of the subscriber's {len(run.table):,} rows differ from the export"
    return Check(name, not count and len(run.table) == len(run.exported), figures)


def _calls(run: Evidence) -> Check:
    repeated = sum(run.calls[model] - run.calls_per_model for model in MODELS)
    # The claims are Assay's own word, so they count only as far as the configured concurrency goes.
    in_flight = sum(min(fault.in_flight, run.concurrency * len(MODELS)) for fault in run.faults)
    return Check(
        "calls", 0 <= repeated <= in_flight, f"{_repeats(repeated)}; {in_flight:,} were in flight at the faults"
    )


def _judging(run: Evidence, calls: int, faults: list[Struck], name: str) -> Check:
    """A fault may cost the calls that the two judges have in flight."""
    needed, at_risk = len(MODELS) * sum(map(is_open, first(run.items))), 2 * run.concurrency * len(faults)
    figures = f"{needed:,} calls of the judge, {_repeats(calls - needed)}; {at_risk:,} allowed"
    return Check(name, 0 <= calls - needed <= at_risk, figures)


def _repeats(count: int) -> str:
    return f"{count:,} repeated" if count >= 0 else f"{-count:,} never made"


def _verdicts(run: Evidence) -> Check:
    rows = [row for row in run.exported if row["model"] == VARYING]
    stored = {(row["model"], row["item_id"], row["reply"], row["outcome"]) for row in rows}
    announced = {event.answer for event in run.seen if event.answer and event.answer[0] == VARYING}
    foreign = sum(not _belongs(row, JUDGE) for row in rows) + len(announced - stored)
    figures = (
        f"{foreign} of {len(rows):,} verdicts on varying replies belong to another text; "
        f"{max(run.calls[VARYING] - run.calls_per_model, 0)} of those calls were repeated"
    )
    return Check("verdicts", bool(rows) and not foreign, figures)


def _belongs(row: Row, judge: str) -> bool:
    letter = letter_in(row["reply"])
    is_read = row["type"] != "choice" or row["extracted"] == letter
    return bool(is_read and row["outcome"] == outcome(Item(int(row["item_id"])), letter, judge))


def _swap(run: Evidence, swapped: Swapped) -> Check:
    before, after = (
        Counter((row["model"], row["item_id"], row["reply"]) for row in rows)
        for rows in (run.exported, swapped.exported)
    )
    lost, added = (before - after).total(), (after - before).total()
    wrong = sum(not _belongs(row, CANDIDATE) for row in swapped.exported)
    figures = (
        f"after {len(swapped.faults)} more faults, {lost} replies lost, {added} added, "
        f"and {wrong} verdicts not the new judge's"
    )
    return Check("swap", not (lost or added or wrong), figures)


def check(run: Evidence) -> list[Check]:
    checks = [one(run) for one in (_mid_run, _scores, _once, _events, _table, _calls, _verdicts)]
    checks.append(_judging(run, run.calls[JUDGE], run.faults, "judging"))
    if swapped := run.swapped:
        rejudging = _judging(run, swapped.calls, swapped.faults, "swap calls")
        checks += _swap(run, swapped), _table(swapped, "swap table"), rejudging
    return checks
