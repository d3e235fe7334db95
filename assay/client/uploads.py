"""What a client sends to be stored: a run's settings and rows, cut into messages, or an archive."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from assay.archives import read_archive
from assay.benchmarks.hub import address_in, fetched, name_of_address
from assay.benchmarks.replies import matched_replies
from assay.client.arguments import as_sources, filled
from assay.client.benchmarks import hints_of, loader_for
from assay.client.connection import Connection
from assay.client.options import ReadingOptions, RepliesOptions, RunOptions, SamplingOptions, Source
from assay.client.streams import accepted
from assay.client.system_prompts import system_prompts
from assay.domain.ids import digest
from assay.domain.names import MAX_NAME, suite_of
from assay.domain.pictures import digests_of
from assay.domain.vocabulary import ToolMode
from assay.errors import AssayError, InputError, NotFoundError
from assay.models.config import is_preset
from assay.prompts.custom import read_custom
from assay.readers import Hints, read_items, read_replies
from assay.readers import Source as ReaderSource
from assay.readers.column_use import Columns, described
from assay.readers.folders import stem_of
from assay.readers.items import readings_of
from assay.readers.replies import derived_id
from assay.rpc.parts import PART_BYTES, PART_ROWS, spooled
from assay.rpc.pictures import PictureSpool, chunks_of
from assay.v1.domain_pb2 import Benchmark, Item, PictureChunk, Sampling
from assay.v1.runs_pb2 import GetPictureRequest, GivenReply, JudgeChoice, Run, RunSettings, SubmitRunRequest
from assay.v1.upkeep_pb2 import RestoreRunRequest

Row = tuple[Item | None, GivenReply | None]


def submit_items(api: Connection, sources: list[Source], models: list[str], options: RunOptions, wait: bool) -> Run:
    pictures = PictureSpool()
    hints, judge = replace(hints_in(options, api), on_picture=pictures.add), options.get("judge", "")
    choice = filled(JudgeChoice, options, name=judge)
    # A hosted judge can grade a local model: `base_url` is not the judge's when its name has a provider.
    if options.get("judge_base_url") or not judge or (is_preset(judge) and judge not in models):
        choice.base_url, choice.api_key_env, choice.api = options.get("judge_base_url", ""), "", ""
    choice.api = options.get("judge_api") or choice.api
    if (tools := options.get("tools") or ToolMode.PROMPT) not in list(ToolMode):
        raise InputError(f"--tools cannot be {tools!r}. Give prompt or native.")
    loader, rest = loader_for(sources, options, hints, api.definitions)
    files, benchmark = fetched(rest, hints)
    shown = fetched(as_sources(options.get("examples", ())), hints)[0]
    examples = list(read_items(shown, hints, to_ask=True)) if shown and not loader else []
    prompts = {} if (own := options.get("prompts")) is None else read_custom(own)
    shots, shuffle = options.get("shots", 0), options.get("shuffle")
    columns: dict[str, Columns] = loader.columns if loader else {}
    rows: Iterable[Row] = _item_rows(files, hints, columns) if files or not options.get("like") else ()
    stem = ""
    if loader:
        definition, rows = loader.definition, [(item, None) for item in loader.items]
        benchmark = loader.record(len(loader.items), options.get("limit") or 0)
        shots = options.get("shots", definition.shots)
        examples = loader.examples(shots, shown) if shots or shown else []
        stem = suite_of(benchmark) + f"+shots={shots}" * (shots != definition.shots)
        stem += f"+shuffle={shuffle}" * (shuffle is not None)
        stem += f"+prompts={digest(repr(sorted(prompts.items())))[:6]}" * bool(prompts)
        # Assay's usual templates do not ask for the form that the published rule reads.
        prompts = (read_custom(definition.prompts) if definition.prompts else {}) | prompts
    elif not options.get("name"):
        stem, rows = _named(sources, rows)
    settings = _settings(
        options,
        stem,
        benchmark,
        shots=shots,
        models=models,
        judge=choice,
        examples=examples,
        prompts=prompts or None,
        system_prompts=system_prompts(options.get("system_prompt", ())),
        repeats=options.get("repeats", 1),
        native_tools=tools == ToolMode.NATIVE,
        shuffle_seed=shuffle,
        sampling=sampling_of(options),
    )
    run = _submit(api, settings, rows, pictures, wait)
    api.notify(described(columns) if settings.dry_run else ())
    return run


def submit_replies(api: Connection, sources: list[Source], options: RepliesOptions, wait: bool) -> Run:
    choice = filled(JudgeChoice, options, name=options.get("judge", ""))
    pictures = PictureSpool()
    hints = replace(hints_in(options, api), on_picture=pictures.add)
    loader, rest = loader_for(sources, options, hints, api.definitions, replies=True)
    files, benchmark = fetched(rest, hints)
    rows: Iterable[Row] = read_replies(files, hints)
    prefix = stem = ""
    if loader:
        replies = matched_replies(files, loader.items, hints, whole=len(loader.items) == loader.size)
        keys = {reply.item_key for reply in replies}
        rows = [*((item, None) for item in loader.items if item.key in keys), *((None, reply) for reply in replies)]
        benchmark = loader.record(len(keys))
        prefix = f"{suite_of(benchmark)}+"
    # No model is asked, so the endpoint is the judge's alone.
    unused = {"base_url": "", "api_key_env": "", "api": "", "concurrency": 0}
    if not options.get("name"):
        stem, rows = _named(rest, rows)
    settings = _settings(options, prefix + stem, benchmark, judge=choice, **unused)
    return _submit(api, settings, rows, pictures, wait)


def restore(api: Connection, archive: str | os.PathLike[str], name: str) -> str:
    faults: list[AssayError] = []

    def requests() -> Iterator[RestoreRunRequest]:
        # gRPC would hide the error. A stream that ends before its last part stores nothing.
        try:
            for part in read_archive(archive):
                yield RestoreRunRequest(name=name, part=part)
        except AssayError as fault:
            faults.append(fault)

    try:
        response = api.upkeep.RestoreRun(requests())
    except AssayError as error:
        raise (faults[0] if faults else error) from None
    api.notify(response.notices)
    return response.run


def only(names: Iterable[str], options: Mapping[str, object]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def hints_in(options: ReadingOptions, api: Connection) -> Hints:
    return hints_of(options, on_notice=api.on_notice)


def sampling_of(options: SamplingOptions) -> Sampling | None:
    """Refuses what the message cannot carry. It would take a 0 for no limit at all."""
    given = {name: value for name, value in only(SamplingOptions.__annotations__, options).items() if value != ""}
    for name, value in only(("adaptive", "precision", "margin"), options).items():
        if isinstance(value, bool) or not isinstance(value, int | float | None) or (value == 0 and name != "margin"):
            raise InputError(f"`{name}` cannot be {value!r}. Give a share of 1, such as 0.05, or leave it out.")
    fields = {"adaptive": "share", "decide": "decision"}
    return Sampling(**{fields.get(name, name): value for name, value in given.items()}) if given else None


def _settings(
    options: RunOptions | RepliesOptions, stem: str, benchmark: Benchmark | None, **fields: Any
) -> RunSettings:
    meta = {str(key): str(value) for key, value in options.get("meta", {}).items()}
    # Another label is another run, and not more of this one.
    name = options.get("name") or shortened("+".join([stem, *map("=".join, sorted(meta.items()))]), MAX_NAME)
    told = dict(hints_of(options).columns)
    return filled(RunSettings, options, name=name, meta=meta, column_fields=told, benchmark=benchmark, **fields)


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 9]}+{digest(name)[:8]}"


def _submit(api: Connection, settings: RunSettings, rows: Iterable[Row], pictures: PictureSpool, wait: bool) -> Run:
    # gRPC would turn a reader's error in mid-stream into a bare "cancelled".
    with closing(pictures), spooled(parts_of(settings, rows, pictures)) as parts:
        if api.server:
            # A server of 0.1.0 would drop pictures, turns and newer settings, and score what is left. It refuses this.
            with suppress(NotFoundError):
                api.runs.GetPicture(GetPictureRequest(run=settings.name))
        response = api.runs.SubmitRun(parts)
    return accepted(api, response.run, response.notices, wait)


def _item_rows(sources: Sequence[ReaderSource], hints: Hints, columns: dict[str, Columns]) -> Iterator[Row]:
    for reading in readings_of(sources, hints, columns.setdefault):
        if not isinstance(reading.result, InputError):
            yield reading.result, None
        elif reading.place == reading.file:
            raise reading.result
        else:
            raise InputError(f"{reading.result} `assay items check` lists every problem at once.")


def _named(sources: list[Source], rows: Iterable[Row]) -> tuple[str, Iterable[Row]]:
    """A name from the files, or else from the rows, which are therefore given back.

    Keys are no part of it, so that correcting one goes on with the run and does not pay for its replies again.
    """
    if paths := [source for source in sources if isinstance(source, str | os.PathLike)]:
        return name_after(paths), rows
    rows = list(rows)
    parts = [digest(item.key, derived_id(item)) for item, _ in rows if item]
    parts += [digest(one.item_key, one.model, str(one.repeat), one.reply.text) for _, one in rows if one]
    return f"rows-{digest(*sorted(parts))[:10]}", rows


def name_after(paths: Iterable[str | os.PathLike[str]]) -> str:
    stems = [name_of_address(address) if (address := address_in(one)) else stem_of(Path(one)) for one in paths]
    stems = sorted(set(stems))
    name = "+".join(stems)
    return name if len(name) <= 80 else f"{stems[0][:60]}+{digest(name)[:8]}"


def parts_of(
    settings: RunSettings, rows: Iterable[Row], pictures: PictureSpool | None = None
) -> Iterator[SubmitRunRequest]:
    # The examples alone can fill half a message.
    yield SubmitRunRequest(settings=settings)
    part, count, size = SubmitRunRequest(), 0, 0
    for item, reply, chunk in _after_their_pictures(rows, settings.examples, pictures or PictureSpool()):
        if chunk is not None:
            part.pictures.append(chunk)
            size += len(chunk.data)
        if item is not None:
            part.items.append(item)
            size += item.ByteSize()
        if reply is not None:
            part.replies.append(reply)
            size += reply.ByteSize()
        count += 1
        if count >= PART_ROWS or size >= PART_BYTES:
            yield part
            part, count, size = SubmitRunRequest(), 0, 0
    yield part


def _after_their_pictures(
    rows: Iterable[Row], examples: Iterable[Item], pictures: PictureSpool
) -> Iterator[tuple[Item | None, GivenReply | None, PictureChunk | None]]:
    sent: set[str] = set()

    def unsent(items: Iterable[Item]) -> Iterator[tuple[None, None, PictureChunk]]:
        for name in sorted((digests_of(items) - sent) & pictures.parts.keys()):
            sent.add(name)
            yield from ((None, None, chunk) for chunk in chunks_of(pictures.read(name)))

    yield from unsent(examples)
    for item, reply in rows:
        if item is not None and pictures.parts:
            yield from unsent([item])
        yield item, reply, None
