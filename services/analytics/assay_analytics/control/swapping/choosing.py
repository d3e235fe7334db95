"""Which runs a swap is about, and which of their gradings."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from assay.errors import DeniedError, InputError, NotFoundError
from assay.judges import fingerprint
from assay.store import runs, scores, shares
from assay.store.database import execute
from assay.store.runs import Grading, Run
from assay.v1.domain_pb2 import Judge
from assay.v1.gradings_pb2 import RunChoice
from assay_analytics.caller import Caller

NO_GRADING = "It has no grading under this judge as it is now configured. `assay swap shadow` adds one."
ONLY_PUBLISHED = "Its benchmark's published rule leaves nothing to a judge."
DELETED = "It has been deleted."


class Chosen(NamedTuple):
    id: int
    team: str
    name: str
    label: str
    """What the caller calls it."""

    def load(self, connection: Connection) -> Run | None:
        return runs.load(connection, self.id) if runs.exists(connection, self.id) else None

    def lock(self, connection: Connection) -> Run | None:
        execute(connection, "UPDATE runs SET epoch = epoch WHERE id = :run", run=self.id)
        return self.load(connection)


def choose(connection: Connection, choice: RunChoice, caller: Caller) -> list[Chosen]:
    """Newest first. Runs that another team shares are never among them."""
    if bool(choice.names) + choice.HasField("since") + choice.all != 1:
        raise InputError("Choose the runs in one way: by their names, with --since DATE, or with --all.")
    if choice.all_teams and not caller.operator:
        raise DeniedError("--all-teams takes an operator's token. Without it, the command acts on your team's runs.")
    statement = """SELECT id, team, name FROM runs WHERE (team = :team OR :all_teams) AND created >= :since
                   ORDER BY id DESC"""
    since = choice.since.seconds + choice.since.nanos / 1e9
    rows = execute(connection, statement, team=caller.team, all_teams=choice.all_teams, since=since)
    found = [Chosen(run_id, team, name, f"{team}/{name}" if choice.all_teams else name) for run_id, team, name in rows]
    names = set(choice.names)
    if unknown := names - {one.label for one in found}:
        if not choice.all_teams and shares.run_id(connection, caller.team, min(unknown)) is not None:
            raise DeniedError(
                f'The run "{min(unknown)}" is another team\'s, and a swap takes only your own. `assay audit` reads it.'
            )
        way_out = "With --all-teams, write TEAM/RUN." if choice.all_teams else "`assay runs` lists them."
        raise NotFoundError(f'There is no run named "{min(unknown)[:200]}". {way_out}')
    return [one for one in found if not names or one.label in names]


@dataclass(frozen=True)
class Candidate:
    """Read from the configuration once, so that an edit cannot give one job two judges."""

    judge: Judge

    def for_run(self, run: Run) -> Judge:
        """Only the judge is swapped: the run keeps its policy."""
        judge = copy(self.judge)
        judge.policy = run.own_grading.judge.policy
        return judge

    def grading_of(self, run: Run) -> Grading | None:
        wanted = fingerprint(self.for_run(run))
        # The latest, since a new version of a plugin's kind starts another grading under the same judge.
        return next((grading for grading in reversed(run.gradings) if fingerprint(grading.judge) == wanted), None)


def already_in_place(run: Run) -> str:
    beside = run.own_grading.number != run.primary_grading
    return "It already stands beside the published rule." if beside else "It is already the primary grading."


def is_finished(connection: Connection, run: Run, grading: Grading, *, failures_count: bool = False) -> bool:
    """Whether every stored reply has a current verdict. The judge's failures are none, unless `failures_count`."""
    since_epoch = 0 if failures_count else run.epoch + 1
    return not scores.ungraded_after(connection, run.id, grading.number, since_epoch, -1, 1)
