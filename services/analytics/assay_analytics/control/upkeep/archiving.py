"""Cuts a run into the parts of an archive."""

from collections.abc import Iterable, Iterator

from google.protobuf.message import Message
from sqlalchemy import Connection

from assay.archives import FORMAT
from assay.errors import DeniedError
from assay.prompts.custom import custom_in
from assay.prompts.templates import LANGUAGES
from assay.rpc.parts import PART_BYTES, PART_ROWS
from assay.rpc.pictures import chunks_of
from assay.store import items, pictures, plans, shares
from assay.store.runs import Run
from assay.store.samples import load as load_plan
from assay.v1 import archive_pb2 as pb
from assay_analytics.control.upkeep import samples
from assay_analytics.control.upkeep.sanitising import endpoints_of
from assay_analytics.store import archived, draws


def parts_of(connection: Connection, run: Run) -> Iterator[pb.ArchivePart]:
    if run.shared:
        name = shares.shared_name(run.team, run.name)
        raise DeniedError(f'The run "{name}" is another team\'s. Ask them to archive it, or `assay export` it.')
    draw, plan = draws.load(connection, run.id), load_plan(connection, run)
    yield pb.ArchivePart(run=_settings(connection, run, draw.seed, plan.whole if plan else ()))
    stored = (pictures.load(connection, run.id, digest) for digest in sorted(pictures.held_by(connection, run.id)))
    yield from _cut("pictures", (chunk for data in stored for chunk in chunks_of(data or b"")))
    yield from _cut("items", items.every(connection, run.id))
    yield from _cut("positions", samples.positions(plan.design) if plan else ())
    yield from _cut("rounds", samples.rounds(connection, run))
    yield from _cut("replies", archived.replies(connection, run.id))
    yield from _cut("history", archived.history(connection, run.id))
    yield from _cut("overrides", archived.overridden(connection, run.id))
    yield from _cut("labels", archived.labels(connection, run.id))
    yield from _cut("draw", map(archived.place_of, draw.slots))
    yield from _cut("charges", archived.charges(connection, run))
    yield pb.ArchivePart(last=True)


def _settings(connection: Connection, run: Run, draw_seed: int, whole_models: Iterable[int]) -> pb.ArchivedRun:
    settings = pb.ArchivedRun(
        format=FORMAT,
        name=run.name,
        created=run.created,
        prompts={f"{language}.{name}": text for language in LANGUAGES for name, text in run.prompts[language].items()},
        custom_prompts=custom_in(run.prompts),
        asking=run.asking,
        models=[pb.ArchivedModel(name=m.name, simulated=m.simulated, endpoint=m.endpoint) for m in run.models],
        gradings=[pb.ArchivedGrading(name=grading.name, judge=grading.judge) for grading in run.gradings],
        primary_grading=run.primary_grading,
        latest_grading=run.grading,
        progress=plans.progress_of(connection, run),
        draw_seed=draw_seed,
        whole_models=whole_models,
    )
    asked = [model.endpoint for model in settings.models if model.HasField("endpoint")]
    asked += [settings.asking.episodes.user] * settings.asking.episodes.HasField("user")
    for endpoint in asked + [one for grading in settings.gradings for one in endpoints_of(grading.judge)]:
        endpoint.ClearField("api_key_env")
    return settings


def _cut(field: str, records: Iterable[Message]) -> Iterator[pb.ArchivePart]:
    part, size = pb.ArchivePart(), 0
    for record in records:
        held = getattr(part, field)
        held.append(record)
        size += record.ByteSize()
        if len(held) >= PART_ROWS or size >= PART_BYTES:
            yield part
            part, size = pb.ArchivePart(), 0
    if getattr(part, field):
        yield part
