"""Finds the models that a submission will not ask, lest their old replies pass for new ones."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from assay.domain.vocabulary import RunState
from assay.errors import ConflictError
from assay.store import plans, replies
from assay.store.runs import Run
from assay.v1.runs_pb2 import RunSettings

_MOST_NAMED = 3
_WAY_OUT = "To ask again, start a new run with another --name."


class Repetition:
    """Made from the run as it stood before the submission."""

    def __init__(self, connection: Connection, before: Run, settings: RunSettings, models: list[str]) -> None:
        self._before, self._fresh, self._named = before, settings.fresh, models
        self._was_complete = plans.progress_of(connection, before).state == RunState.COMPLETE
        self.nothing_asked = False

    def check(self, connection: Connection, run: Run) -> list[str]:
        """What the user should know, given the run with the submission stored."""
        answered = self._answered(connection, run)
        self.nothing_asked = bool(answered) and len(answered) == len(self._named)
        begun = f"begun on {datetime.fromtimestamp(run.created, UTC):%Y-%m-%d %H:%M} UTC"
        # The command that began a run with --fresh must still be able to finish its judging.
        if self.nothing_asked and self._fresh and self._was_complete:
            raise ConflictError(
                f'The run "{run.name}", {begun}, is complete, so --fresh would ask nothing. Nothing was changed. '
                f"{_WAY_OUT} To see its scores, leave out --fresh."
            )
        if self.nothing_asked:
            return [f'Nothing was asked: the run "{run.name}", {begun}, already has every reply. {_WAY_OUT}']
        if not answered:
            return []
        who = ", ".join(f'"{name}"' for name in answered) if len(answered) <= _MOST_NAMED else f"{len(answered)} models"
        return [f'Nothing is asked of {who}, whose replies the run "{run.name}", {begun}, already has. {_WAY_OUT}']

    def _answered(self, connection: Connection, run: Run) -> list[str]:
        before, needed = self._before, run.item_count * run.repeats
        # How many replies a sample needs is known only once it has stopped.
        same_sample = (
            self._was_complete
            and run.asking.HasField("sampling")
            and (run.asking.sampling, run.repeats) == (before.asking.sampling, before.repeats)
            and set(self._named) == {model.name for model in before.models if model.wanted}
        )
        return [
            model.name
            for model in run.models
            if model.name in self._named
            if same_sample or replies.count(connection, run.id, model.number)[0] >= needed
        ]
