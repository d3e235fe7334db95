"""Runs, with their models and gradings."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection

from assay.errors import NotFoundError
from assay.messages import msg
from assay.prompts import Templates, completed
from assay.store import shares, tables
from assay.store.database import execute, frequent, scalar
from assay.v1.domain_pb2 import Asking, Endpoint, Judge

SUBMISSION = "(runs.epoch + coalesce((SELECT p.epochs FROM plans p WHERE p.run_id = runs.id AND NOT p.shadow), 0))"
EPOCH = "(runs.epoch + coalesce((SELECT sum(p.epochs) FROM plans p WHERE p.run_id = runs.id), 0))"
"""SQL for those fields of `Run`. Analytics counts submissions in `runs`, and planners their own epochs in `plans`."""


@dataclass(frozen=True)
class Model:
    number: int
    name: str
    simulated: bool
    wanted: bool
    endpoint: Endpoint | None
    """None when the replies came with the items."""


@dataclass(frozen=True)
class Grading:
    number: int
    name: str
    wanted: bool
    judge: Judge


@dataclass(frozen=True)
class Run:
    id: int
    team: str
    name: str
    created: float
    templates: str
    asking: Asking
    item_count: int
    primary_grading: int
    epoch: int
    """Rises with each submission, each retry of messages set aside and each shadow. Work on the bus carries it."""
    submitted: float
    grading: int
    embedded: bool
    cancelled: bool
    models: list[Model]
    gradings: list[Grading]
    submission: int = 0
    """As `epoch`, without the shadows. A plan names the one that it is of."""
    label_changes: int = 0
    key_changes: int = 0
    shadow: bool = False
    """This is the run as a swap wants it graded, with a plan and spending of its own. See `shadows`."""
    shared: bool = False
    """Found as TEAM/RUN by a team that may only read it."""

    @cached_property
    def prompts(self) -> Templates:
        return completed(json.loads(self.templates))

    @property
    def repeats(self) -> int:
        return self.asking.repeats or 1

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        """By name, for the models that the run asks."""
        return {model.name: model.endpoint for model in self.models if model.endpoint}

    @property
    def careful(self) -> Grading | None:
        """Assay's own grading, where one stands beside that of a benchmark's published rule."""
        return next((one for one in self.gradings if one.name == self.asking.careful_grading), None)

    @property
    def own_grading(self) -> Grading:
        """The one whose judge the user chose, and a swap replaces: the primary one, or that beside a published rule."""
        primary = self.gradings[self.primary_grading]
        return (self.careful or primary) if primary.judge.rule else primary

    def grading_named(self, name: str) -> Grading:
        """The grading of that name, or the primary one for an empty name."""
        for grading in self.gradings:
            if grading.name == name or (not name and grading.number == self.primary_grading):
                return grading
        known = ", ".join(grading.name for grading in self.gradings)
        raise NotFoundError(
            msg('The run "{self}" has no grading "{name}". It has: {known}.', self=self.name, name=name, known=known)
        )


def load(connection: Connection, run_id: int) -> Run:
    row = tables.select(connection, "runs", f"*, {SUBMISSION} AS submission, {EPOCH} AS latest_epoch", id=run_id).one()
    models, gradings = (tables.select(connection, one, order="number", run_id=run_id) for one in ("models", "gradings"))
    decoded = {"asking": Asking.FromString(row.asking), "epoch": row.latest_epoch}
    decoded |= {"embedded": bool(row.embedded), "cancelled": bool(row.cancelled)}
    return Run(
        **{name: value for name, value in (row._asdict() | decoded).items() if name in Run.__dataclass_fields__},
        models=[
            Model(
                m.number,
                m.name,
                bool(m.simulated),
                bool(m.wanted),
                m.endpoint and Endpoint.FromString(m.endpoint),
            )
            for m in models
        ],
        gradings=[Grading(g.number, g.name, bool(g.wanted), Judge.FromString(g.judge)) for g in gradings],
    )


def exists(connection: Connection, run_id: int) -> bool:
    return scalar(connection, "SELECT 1 FROM runs WHERE id = :run", run=run_id) is not None


def epoch_of(connection: Connection, run_id: int) -> int:
    return int(scalar(connection, f"SELECT {EPOCH} FROM runs WHERE id = :run", run=run_id) or 0)


def id_of(connection: Connection, team: str, name: str) -> int | None:
    return None if "\0" in team + name else tables.select(connection, "runs", "id", team=team, name=name).scalar()


def find(connection: Connection, team: str, name: str) -> Run:
    """For reading: the team's own run, or TEAM/RUN if that is shared with it."""
    if (run_id := id_of(connection, team, name)) is not None:
        return load(connection, run_id)
    if (run_id := shares.run_id(connection, team, name)) is not None:
        return replace(load(connection, run_id), shared=True)
    # A part of a benchmark gets a longer name than the user typed, such as gsm8k-limit-50.
    names = tables.select(connection, "runs", "name", team=team).scalars() if "\0" not in team else ()
    if longer := min((own for own in names if own.startswith((f"{name}-", f"{name}+"))), default=""):
        raise NotFoundError(msg('There is no run named "{name}". Did you mean "{other}"?', name=name, other=longer))
    raise NotFoundError(msg('There is no run named "{name}". `assay runs` lists them.', name=name))


def newest(connection: Connection, team: str, before: int | None, limit: int) -> list[Run]:
    statement = "SELECT id FROM runs WHERE team = :team AND id < :before ORDER BY id DESC LIMIT :limit"
    ids = execute(connection, statement, team=team, before=before or 1 << 62, limit=limit).scalars().all()
    return [load(connection, run_id) for run_id in ids]


def asked_elsewhere(connection: Connection, run: Run) -> list[tuple[int, str, int, Endpoint]]:
    """The models that the team's other runs ask: the run's id and name, the model's number, its endpoint."""
    statement = """SELECT id, runs.name, number, endpoint FROM runs JOIN models ON run_id = id
                   WHERE team = :team AND id <> :run AND endpoint IS NOT NULL ORDER BY id DESC, number"""
    rows = execute(connection, statement, team=run.team, run=run.id).all()
    return [(run_id, name, number, Endpoint.FromString(endpoint)) for run_id, name, number, endpoint in rows]


def hold_still(connection: Connection, run_id: int) -> None:
    """Wait for a submission of the run that is being stored, and keep the next one waiting."""
    # SQLite has one writer at a time anyway.
    if connection.dialect.name != "sqlite":
        execute(connection, "SELECT 1 FROM runs WHERE id = :run FOR SHARE", run=run_id)


def first_epochs(connection: Connection, run_id: int) -> dict[int, int]:
    """For each model, the first epoch whose queries are still the run's."""
    statement = "SELECT number, since FROM models WHERE run_id = :run"
    return {row[0]: row[1] for row in frequent(connection, statement, run=run_id)}
