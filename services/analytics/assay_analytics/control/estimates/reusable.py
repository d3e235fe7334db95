"""Which of a submission's missing replies `--reuse` would copy from the team's other runs."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice

from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS, REPEAT_BITS, behaviour_of, request_id, slot_of
from assay.prompts import context_for
from assay.store import items, replies, reuse, runs
from assay.store.database import execute
from assay.store.runs import Run
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Item

REQUESTS_PER_LOOKUP = 4096

_ASKED_ELSEWHERE = """SELECT run_id, number, endpoint FROM models JOIN runs ON id = run_id
                      WHERE team = :team AND id <> :run AND endpoint IS NOT NULL"""
_FIRST_PAID = f"""SELECT DISTINCT min(slot & {MAX_REPEATS - 1}) FROM replies
                  WHERE run_id = :run AND slot >= :start AND slot < :end AND request IS NOT NULL
                  GROUP BY slot >> {REPEAT_BITS}"""


class Reusable:
    """Looks up only the requests that another run may have paid for, since items × models × repeats can be billions."""

    def __init__(self, connection: Connection, run: Run, asked: Sequence[Item], prompts: Sequence[list[ChatMessage]]):
        self._connection, self._run, self._items, self._prompts = connection, run, asked, prompts
        self._alike: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
        for run_id, model, body in execute(connection, _ASKED_ELSEWHERE, team=run.team, run=run.id).all():
            self._alike[tuple(behaviour_of(Endpoint.FromString(body)).values())].append((run_id, model))
        self._sources: dict[int, tuple[int, set[int]]] = {}
        self._taken: set[reuse.Found] = set()

    def numbers(self, model: int, endpoint: Endpoint, wanted: Iterable[int], answered: Container[int]) -> Iterator[int]:
        """An item's number for each copy. As in the generator, a run takes no reply twice, nor its own."""
        shared: set[int] = set()
        firsts: set[int] = set()
        for run_id, number in self._alike[tuple(behaviour_of(endpoint).values())]:
            repeats, prompted = self._source(run_id)
            shared |= prompted
            span = replies.model_span(run_id, number)
            firsts.update(execute(self._connection, _FIRST_PAID, **span).scalars() if repeats > 1 else [0])
        # One request tells whether another run has an item, and so how many of its repeats can be there.
        reach: dict[int, int] = {}
        probes = ((number, first) for number in sorted(shared.intersection(wanted)) for first in firsts)
        for number, found in self._look_up(endpoint, probes):
            reach[number] = max(reach.get(number, 0), *(self._source(one.run_id)[0] for one in found))
        missing = (
            (number, repeat)
            for number, repeats in reach.items()
            for repeat in range(min(repeats, self._run.repeats))
            if slot_of(model, number, repeat) not in answered
        )
        for number, found in self._look_up(endpoint, missing):
            if free := next((one for one in found if one not in self._taken), None):
                self._taken.add(free)
                yield number

    def _source(self, run_id: int) -> tuple[int, set[int]]:
        """Its repeats, and the numbers of the items here that it may have asked."""
        if run_id not in self._sources:
            other, numbers = runs.load(self._connection, run_id), set(range(len(self._items)))
            if 2 * other.item_count < len(numbers):
                theirs = {item.question for item in items.every(self._connection, run_id)}
                numbers = {number for number, item in enumerate(self._items) if item.question in theirs}
            self._sources[run_id] = other.repeats, numbers
        return self._sources[run_id]

    def _look_up(self, endpoint: Endpoint, pairs: Iterator[tuple[int, int]]) -> Iterator[tuple[int, list[reuse.Found]]]:
        """Of the pairs of item and repeat, the items for which other runs hold a reply, each with those replies."""
        run = self._run
        while page := list(islice(pairs, REQUESTS_PER_LOOKUP)):
            contexts = {n: context_for(self._items[n], run.prompts, run.asking, endpoint) for n in dict(page)}
            requests = [request_id(run.team, endpoint, self._prompts[n], repeat, contexts[n]) for n, repeat in page]
            stored = reuse.stored(self._connection, requests)
            self._taken |= reuse.taken(self._connection, run.id, [one for some in stored.values() for one in some])
            for (number, _), request in zip(page, requests, strict=True):
                if found := [one for one in stored.get(request, ()) if one.run_id != run.id]:
                    yield number, found
