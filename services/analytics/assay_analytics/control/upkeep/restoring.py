"""Stores a checked archive as a new run that has ended."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from sqlalchemy import Connection

from assay.domain.ids import slot_of
from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.errors import ConflictError
from assay.prompts import Templates
from assay.prompts.custom import with_custom
from assay.store import figures, items, outbox, replies, runs, scores, spending
from assay.store.runs import Grading, Model
from assay.store.spending import Account, Charge
from assay.v1 import archive_pb2 as pb
from assay.v1.domain_pb2 import Reply
from assay.v1.events_pb2 import Event
from assay.v1.work_pb2 import AnswerRef, Basis, VerdictReached
from assay_analytics.control.submission.pictures import ReceivedPictures
from assay_analytics.control.upkeep.archive_check import require
from assay_analytics.control.upkeep.samples import SampleRestorer
from assay_analytics.store import draws, labels, picture_writes, restored, run_writes

_SPARE_SEQUENCES = 100_000
"""Events of kinds that are not archived leave gaps. Readers walk through a gap, so only so much is kept."""


def refuse_if_taken(connection: Connection, team: str, name: str) -> None:
    if runs.id_of(connection, team, name) is not None:
        raise _taken(name)


def _taken(name: str) -> ConflictError:
    return ConflictError(f'The run "{name}" exists. Nothing was stored. Give the restored one another with --name.')


class Restorer:
    """Items and replies start again at version 1, and whatever rests on an earlier one has version 0."""

    def __init__(self, connection: Connection, team: str, settings: pb.ArchivedRun, *, embedded: bool) -> None:
        self._connection, self._settings, self._embedded = connection, settings, embedded
        templates = _templates(settings)
        run_writes.create(connection, team, settings.name, templates)
        run = run_writes.lock(connection, team, settings.name)
        if run.epoch:
            raise _taken(run.name)
        run_writes.put_asking(connection, run.id, templates, settings.asking)
        restored.date_run(connection, run.id, settings.created)
        for number, model in enumerate(settings.models):
            endpoint = model.endpoint if model.HasField("endpoint") else None
            run_writes.put_model(connection, run.id, Model(number, model.name, model.simulated, False, endpoint))
        for number, grading in enumerate(settings.gradings):
            run_writes.put_grading(connection, run.id, Grading(number, grading.name, False, grading.judge))
        outbox.lock(connection, run.id)
        self._run = runs.load(connection, run.id)
        self._items = self._events = self._sequence = 0
        self._drawn: list[int] = []

    def restore(self, parts: Iterable[pb.ArchivePart], pictures: ReceivedPictures) -> None:
        connection, run_id = self._connection, self._run.id
        picture_writes.hold(connection, run_id, pictures.named, pictures.read)
        sample = SampleRestorer(connection, replace(self._run, epoch=1), self._settings)
        for part in parts:
            items.put(connection, run_id, enumerate(part.items, self._items))
            self._items += len(part.items)
            sample.take(part, self._items)
            self._put_replies(part.replies)
            self._put_history(part.history)
            self._put_overrides(part.overrides)
            self._put_labels(part.labels)
            self._replies_at(part.draw)
            self._drawn += map(_slot, part.draw)
            for charge in part.charges:
                account, amounts = ([getattr(charge, name) for name in kind._fields] for kind in (Account, Charge))
                spending.add(connection, spending.Table.GENERATOR, run_id, [(Account(*account), Charge(*amounts))])
        require(len(set(self._drawn)) == len(self._drawn), "draws an answer twice")
        draws.extend(connection, run_id, draws.Draw([], self._settings.draw_seed), self._drawn)
        sample.end(self._items)
        self._end()

    def _put_replies(self, records: Sequence[pb.ArchivedReply]) -> None:
        """None gets a request's id, so no other run will take an archive's word for what a model said."""
        slots = [_slot(record.answer) for record in records]
        distinct = len(set(slots)) == len(slots) and not replies.load(self._connection, self._run.id, slots)
        require(distinct, "has a reply twice")
        pairs = list(zip(slots, records, strict=True))
        packed = [(slot, one.reply, figures.of_reply(slot, _as_paid(one), one.origin)) for slot, one in pairs]
        replies.collect_packed(self._connection, self._run.id, packed)
        reused = [(slot, one.reply) for slot, one in pairs if one.reply.reused_from]
        restored.note_reused(self._connection, self._run, reused)

    def _put_history(self, events: Sequence[pb.ArchivedEvent]) -> None:
        for event in events:
            self._events += 1
            plausible = self._sequence < event.sequence <= self._events + _SPARE_SEQUENCES
            self._sequence = event.sequence = event.sequence if plausible else self._sequence + 1
            if not event.HasField("verdict"):
                self._put_ending(event)
        verdicts = [event for event in events if event.HasField("verdict")]
        revisions = self._revisions([event.verdict for event in verdicts])
        for offset, stretch in groupby(range(len(verdicts)), lambda place: verdicts[place].sequence - place):
            places = list(stretch)
            scores.append(self._connection, offset + places[0], revisions[places[0] : places[-1] + 1])
        restored.date_verdicts(self._connection, self._run.id, [(one.sequence, one.verdict.time) for one in verdicts])

    def _put_ending(self, archived: pb.ArchivedEvent) -> None:
        """Its id, team and run are filled in when it is read."""
        totals = archived.HasField("model_totalled")
        event = Event(model_totalled=archived.model_totalled) if totals else Event(run_completed=archived.run_completed)
        outbox.add_notices(self._connection, self._run.id, archived.sequence, [event])

    def _revisions(self, records: Sequence[pb.ArchivedVerdict]) -> list[tuple[int, VerdictReached]]:
        reached = self._reached(records)
        slots: dict[int, list[int]] = defaultdict(list)
        for event in reached:
            slots[event.basis.grading].append(event.answer.slot)
        latest = {
            (grading, slot): score.revision
            for grading, some in slots.items()
            for slot, score in scores.load(self._connection, self._run.id, grading, some).items()
        }
        revisions = []
        for event in reached:
            key = event.basis.grading, event.answer.slot
            latest[key] = latest.get(key, 0) + 1
            revisions.append((latest[key], event))
        return revisions

    def _put_overrides(self, records: Sequence[pb.ArchivedOverride]) -> None:
        for record, event in zip(records, self._reached([record.verdict for record in records]), strict=True):
            restored.add_override(self._connection, event, record)

    def _put_labels(self, records: Sequence[pb.ArchivedLabel]) -> None:
        if self._replies_at([record.answer for record in records]):
            by_slot = {
                _slot(one.answer): labels.Given(
                    int(not one.lapsed),
                    one.label,
                    one.by_criterion if one.HasField("by_criterion") else None,
                    one.author,
                    one.grounds or None,
                )
                for one in records
            }
            labels.put(self._connection, self._run.id, by_slot)

    def _reached(self, records: Sequence[pb.ArchivedVerdict]) -> list[VerdictReached]:
        stored = self._replies_at([record.answer for record in records])
        return [
            VerdictReached(
                answer=AnswerRef(run_id=self._run.id, slot=(slot := _slot(record.answer)), epoch=1),
                basis=Basis(grading=record.grading, item_version=int(not record.outdated), reply_version=1),
                verdict=record.verdict,
                reply_length=len(stored[slot].text),
            )
            for record in records
        ]

    def _replies_at(self, places: Sequence[pb.AnswerPlace]) -> dict[int, Reply]:
        slots = {_slot(place) for place in places}
        stored = replies.load(self._connection, self._run.id, list(slots))
        require(len(stored) == len(slots), "refers to a reply that it lacks")
        return stored

    def _end(self) -> None:
        connection, settings, run_id = self._connection, self._settings, self._run.id
        latest, primary = settings.latest_grading, settings.primary_grading
        run_writes.submit(connection, run_id, grading=latest, primary=primary, embedded=self._embedded)
        run = runs.load(connection, run_id)
        outbox.advance(connection, run_id, outbox.Position(self._sequence, run.epoch))
        if settings.progress.state in ACTIVE_STATES:
            settings.progress.state = RunState.INTERRUPTED
        restored.end(connection, run, settings.progress)


def _slot(place: pb.AnswerPlace) -> int:
    return slot_of(place.model, place.item, place.repeat)


def _as_paid(record: pb.ArchivedReply) -> Reply:
    if not record.HasField("original_cost"):
        return record.reply
    reply = Reply()
    reply.CopyFrom(record.reply)
    reply.cost = record.original_cost
    return reply


def _templates(settings: pb.ArchivedRun) -> Templates:
    """A template that is newer than the archive is this release's."""
    templates = with_custom(settings.custom_prompts)
    for key, text in settings.prompts.items():
        language, _, name = key.partition(".")
        templates[language][name] = text
    return templates
