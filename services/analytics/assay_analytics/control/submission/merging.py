"""Merges submitted items and replies into a run, refusing whatever would mix two experiments."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.ids import slot_of
from assay.domain.vocabulary import SIMULATED_PREFIX
from assay.errors import ConflictError, InputError
from assay.kinds import as_shown
from assay.prompts import messages_for, prompt_for
from assay.store import items, replies
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import Item, Reply
from assay.v1.runs_pb2 import GivenReply
from assay_analytics.store import run_writes


def conflict(run: Run, change: str, way_out: str = "") -> ConflictError:
    advice = f"{way_out}, or give another --name" if way_out else "Give this run another name with --name"
    return ConflictError(f'The run "{run.name}" exists, and {change}. Nothing was changed. {advice}.')


class ItemMerger:
    def __init__(self, connection: Connection, run: Run) -> None:
        self._connection, self._run = connection, run
        stored = items.index(connection, run.id)
        self._by_key = {row.key: row.number for row in stored}
        self._by_id = {row.item_id: row.number for row in stored}
        self._unseen = {row.number: row.item_id for row in stored}
        self._asks = any(model.endpoint for model in run.models)
        self._stored = len(stored)
        self.numbers: dict[str, int] = {}
        """The number in the run of each submitted key."""
        self.added = self.corrected = 0
        self.reweighed: set[int] = set()
        self.overruled: list[Item] = []
        """The items that came with a key which a person has corrected."""

    def merge(self, submitted: Sequence[Item]) -> None:
        numbered = [(self._number(item), item) for item in submitted]
        known = [number for number, _ in numbered if number < self._stored]
        stored = items.load(self._connection, self._run.id, known) if known else {}
        changed = [(n, item) for n, item in numbered if n not in stored or self._is_corrected(stored[n], item)]
        reweighed = {n: item for n, item in changed if n in stored and _unweighed(stored[n]) == _unweighed(item)}
        self.reweighed.update(reweighed)
        self.corrected += len(changed) - len(reweighed) - sum(n not in stored for n, _ in changed)
        for number, item in reweighed.items():
            items.amend(self._connection, self._run.id, number, item)
        items.put(self._connection, self._run.id, [(n, item) for n, item in changed if n not in reweighed])

    def check_none_missing(self) -> None:
        if self._unseen:
            first = next(iter(self._unseen.values()))
            raise conflict(self._run, f'{len(self._unseen)} of its items are missing here, such as "{first}"')

    def _number(self, item: Item) -> int:
        # The id alone serves when the file was renamed, and for replies files.
        number = self._by_key.get(item.key, self._by_id.get(item.id))
        if number is None or self._unseen.pop(number, None) is None:
            number = self._stored + self.added
            self.added += 1
        self.numbers[item.key] = number
        return number

    def _is_corrected(self, old: Item, new: Item) -> bool:
        new.key = old.key
        self._keep_review(old, new)
        if self._run.asking.benchmark.average_by and old.HasField("points"):
            new.points = old.points  # They follow from the sizes of the groups, once all items are stored.
        if new == old:
            return False
        if as_shown(old) != as_shown(new):
            raise conflict(self._run, f'the question, options or type of item "{new.id}" changed')
        if self._asks and prompt_for(old, self._run.prompts) != prompt_for(new, self._run.prompts):
            change = f'the new key of item "{new.id}" changes how many answers its prompt asks for'
            raise conflict(self._run, change)
        prompts, asking = self._run.prompts, self._run.asking
        if self._asks and asking.shots and messages_for(old, prompts, asking) != messages_for(new, prompts, asking):
            raise conflict(self._run, f'the new theme of item "{new.id}" changes which --examples its prompt shows')
        return True

    def _keep_review(self, old: Item, new: Item) -> None:
        """Only a key that the reviewer has not seen takes the place of a review."""
        if old.HasField("key_review") and new.references in (old.references, old.key_review.original):
            if new.references != old.references:
                self.overruled.append(old)
            new.references[:] = old.references
            new.key_review.CopyFrom(old.key_review)
        elif new.references == old.references:
            new.ClearField("key_review")


def _unweighed(item: Item) -> Item:
    bare = Item()
    bare.CopyFrom(item)
    bare.ClearField("points")
    return bare


class ReplyMerger:
    def __init__(self, connection: Connection, run: Run, item_numbers: dict[str, int]) -> None:
        self._connection, self._run, self._item_numbers = connection, run, item_numbers
        self._models = {model.name: model for model in run.models}
        self._seen: set[int] = set()

    def merge(self, given: Sequence[GivenReply]) -> None:
        by_slot = {self._slot(one): one for one in given}
        stored = replies.load(self._connection, self._run.id, list(by_slot)) if self._run.models and given else {}
        changed = [
            (slot, one.reply) for slot, one in by_slot.items() if slot not in stored or self._differs(stored[slot], one)
        ]
        replies.put_given(self._connection, self._run.id, changed)

    def _slot(self, given: GivenReply) -> int:
        name = given.model
        if name not in self._models:
            self._models[name] = Model(len(self._models), name, name.startswith(SIMULATED_PREFIX), False, None)
            run_writes.put_model(self._connection, self._run.id, self._models[name])
        if self._models[name].endpoint:
            raise conflict(self._run, f'it asks the model "{name}" itself')
        slot = slot_of(self._models[name].number, self._item_numbers[given.item_key], given.repeat)
        if slot in self._seen:
            raise InputError(f'The reply of "{name}" to "{given.item_key}" is there twice. Number them in `repeat`.')
        self._seen.add(slot)
        return slot

    def _differs(self, old: Reply, new: GivenReply) -> bool:
        if (old.text, old.conversation) != (new.reply.text, new.reply.conversation) and not old.failed:
            raise conflict(self._run, f'it holds another reply of "{new.model}" to item "{new.item_key}"')
        return old != new.reply
