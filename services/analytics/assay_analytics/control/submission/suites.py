"""The suite that a run belongs to, its labels and its benchmark."""

from sqlalchemy import Connection

from assay.domain.names import check_name, suite_of
from assay.errors import InputError
from assay.published import check_rule
from assay.store.runs import Run
from assay.v1.domain_pb2 import Asking
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.control.submission.merging import conflict
from assay_analytics.store import run_writes

MAX_LABELS = 50


def check_suite(given: RunSettings | Asking) -> None:
    if given.suite:
        check_name("a suite", given.suite)
    if given.HasField("benchmark"):
        check_name("a benchmark", given.benchmark.name)
        check_name("a benchmark", suite_of(given.benchmark))
        check_rule(given.benchmark.rule)
    if len(given.meta) > MAX_LABELS:
        raise InputError(f"A run takes at most {MAX_LABELS} labels. Give --meta less often.")
    for text in (*given.meta, *given.meta.values()):
        check_name("a label", text)


def settle_suite(connection: Connection, run: Run, settings: RunSettings) -> Run:
    old = run.asking
    if run.item_count:
        # The stored replies would pass for those of the new checkpoint.
        for key, value in settings.meta.items():
            if old.meta.get(key, value) != value:
                raise conflict(run, f'its label "{key}" changed from {old.meta[key]} to {value}')
        if old.benchmark.name != settings.benchmark.name:
            before, after = (one.benchmark.name or "none" for one in (old, settings))
            raise conflict(run, f"its benchmark changed from {before} to {after}")
        if old.benchmark.keyless != settings.benchmark.keyless:
            raise conflict(run, f"its split has {'no ' * old.benchmark.keyless}keys, unlike this one")
        if settings.benchmark.part == "partial" and not old.benchmark.part:
            # No item leaves a run, so some more replies leave it whole.
            settings.benchmark.part = ""
    # A suite that nobody chose follows the run, as when a partial copy is made whole.
    chosen = settings.suite or ("" if old.suite == suite_of(old.benchmark) else old.suite)
    run = run_writes.change_asking(
        connection,
        run,
        suite=chosen or suite_of(settings.benchmark),
        meta={**old.meta, **settings.meta},
        column_fields={**old.column_fields, **settings.column_fields},
        benchmark=settings.benchmark if settings.HasField("benchmark") else None,
    )
    check_suite(run.asking)
    return run
