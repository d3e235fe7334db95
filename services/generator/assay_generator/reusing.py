"""For `--reuse`: fills a run with the team's stored replies to the same requests, before anything is asked."""

from collections import deque
from collections.abc import Container, Mapping, Sequence

from sqlalchemy import Connection

from assay.domain.ids import behaviour_of, model_of, repeat_of, request_id
from assay.prompts import context_for, messages_for
from assay.store import figures, replies, reuse, runs
from assay.store.database import insert_many
from assay.store.reuse import Found
from assay.store.runs import Run
from assay.store.spending import served_name
from assay.v1.domain_pb2 import Endpoint, Item
from assay_generator.query_order import Walk

PAGE = 512


class Reuser:
    """Walks the models in order, and takes no stored reply twice.

    So two names with equal settings, or two equal questions, remain two samples, whatever the timing.
    """

    def __init__(
        self,
        run: Run,
        elsewhere: Sequence[tuple[int, str, int, Endpoint]],
        in_hand: Container[int],
        items: Sequence[Sequence[int]] | None = None,
    ) -> None:
        """Given `items` for each model, it fills only those."""
        self._run, self._in_hand = run, in_hand
        self._names = {(run_id, number): endpoint.name for run_id, _, number, endpoint in elsewhere}
        known = {tuple(behaviour_of(endpoint).values()) for *_, endpoint in elsewhere}
        walks = [
            (Walk(run, model.number, None if items is None else items[model.number]), model.endpoint)
            for model in run.models
            if model.wanted and model.endpoint and run.asking.reuse
            if tuple(behaviour_of(model.endpoint).values()) in known
        ]
        self._pages = deque((walk, page, endpoint) for walk, endpoint in walks for page in walk.pages(PAGE))

    @property
    def done(self) -> bool:
        return not self._pages

    def choose(self, connection: Connection) -> dict[int, tuple[Found, str]]:
        """For the slots of the next page that can have one, a reply and the item's type."""
        run, (walk, places, endpoint) = self._run, self._pages[0]

        def request_of(slot: int, item: Item) -> bytes:
            context = context_for(item, run.prompts, run.asking, endpoint)
            return request_id(run.team, endpoint, messages_for(item, run.prompts, run.asking), repeat_of(slot), context)

        needed = [
            (slot, item, request_of(slot, item))
            for slot, item in walk.unanswered(connection, places)
            if slot not in self._in_hand
        ]
        stored = reuse.stored(connection, [request for *_, request in needed])
        taken = reuse.taken(connection, run.id, [one for found in stored.values() for one in found])

        def preference(one: Found) -> tuple[int, bool]:
            return -one.run_id, self._names.get((one.run_id, model_of(one.slot))) != endpoint.name

        chosen = {}
        for slot, item, request in needed:
            if free := [one for one in stored.get(request, ()) if one.run_id != run.id and one not in taken]:
                taken.add(best := min(free, key=preference))
                chosen[slot] = best, item.type
        return chosen

    def turn_page(self) -> None:
        self._pages.popleft()

    def copy(self, connection: Connection, chosen: dict[int, tuple[Found, str]]) -> bool:
        """Store the copies, unless a later submission may have replaced what they were chosen for."""
        runs.hold_still(connection, self._run.id)
        current = runs.epoch_of(connection, self._run.id) == self._run.epoch
        return current and _store_copies(connection, self._run.id, {slot: found for slot, (found, _) in chosen.items()})


def _store_copies(connection: Connection, run_id: int, chosen: Mapping[int, Found]) -> bool:
    """Store a copy in each slot, or none if an original has been deleted meanwhile.

    A copy is free, and its figures remain those of the call that was paid for.
    """
    originals = {
        source: replies.load(connection, source, list(by_slot))
        for source, by_slot in reuse.group_by_run(list(chosen.values())).items()
    }
    if any(found.slot not in originals[found.run_id] for found in chosen.values()):
        return False
    copies, notes = [], []
    for slot, found in chosen.items():
        reply = originals[found.run_id][found.slot]
        packed = figures.of_reply(slot, reply, replies.origin_of(found.run_id, found.slot))
        reply.reused_from = found.run
        if reply.HasField("cost"):
            reply.cost = 0.0
        copies.append((slot, reply, packed))
        notes.append((run_id, found.run_id, found.slot, model_of(slot), served_name(reply), found.created))
    replies.collect_packed(connection, run_id, copies)
    insert_many(connection, reuse.NOTE, notes)
    return True
