"""How a run's episodes are played: checked before any call, and kept from changing under the replies that it has."""

import math
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from assay.environments import load_environment
from assay.errors import InputError
from assay.kinds import traits_of
from assay.kinds.episode import episode_changes
from assay.store.runs import Run
from assay.v1.domain_pb2 import Endpoint, EpisodeLimits, EpisodeSettings, Item
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.control.submission.merging import conflict
from assay_analytics.store import run_writes

DEFAULT_STEPS, MAX_STEPS = 30, 1000
DEFAULT_TOKENS = 1_000_000


class EpisodeCheck:
    def __init__(self, settings: RunSettings, user: Endpoint | None) -> None:
        if settings.episode_steps > MAX_STEPS:
            raise InputError(f"--episode-steps cannot be {settings.episode_steps}. Give at most {MAX_STEPS}.")
        if not settings.episode_budget >= 0:
            raise InputError(f"--episode-budget cannot be {settings.episode_budget}. Give an amount above 0.")
        limits = EpisodeLimits(
            steps=settings.episode_steps or DEFAULT_STEPS,
            tokens=settings.episode_tokens or DEFAULT_TOKENS,
            budget=0 if math.isinf(settings.episode_budget) else settings.episode_budget,
        )
        self._new, self._user = EpisodeSettings(limits=limits), user

    def see(self, items: Iterable[Item]) -> None:
        for item in items:
            if not traits_of(item.type).has_task:
                continue
            if (name := item.data["environment"]) not in self._new.versions:
                try:
                    self._new.versions[name] = load_environment(name)[1]
                except InputError as error:
                    raise InputError(
                        f"{error} If the column means something else, give --column environment=tag."
                    ) from None
            if item.data.get("user_instructions") and not self._new.HasField("user"):
                if self._user is None:
                    raise InputError(
                        f'The episode "{item.id[:200]}" has user_instructions. Name a model to play the user, '
                        "with --user-model."
                    )
                self._new.user.CopyFrom(self._user)

    def settle(self, connection: Connection, run: Run, endpoints: Sequence[Endpoint], *, asked: bool) -> None:
        """`asked` is as for `settle_asking`."""
        new = self._new
        if not new.versions:
            if self._user is not None:
                raise InputError("--user-model plays the user in episodes, and this run has none. Leave it out.")
            if endpoints and run.asking.HasField("episodes"):
                run_writes.change_asking(connection, run, episodes=None)
            return
        if new.limits.budget and (unpriced := [one.name for one in endpoints if not one.HasField("prices")]):
            raise InputError(
                f'--episode-budget cannot be kept without the prices of "{unpriced[0]}". '
                "Set input_price and output_price under [models.NAME] in assay.toml, or give --episode-tokens."
            )
        if run.asking.episodes.versions and (change := next(episode_changes(run.asking.episodes, new), None)):
            if asked:
                raise conflict(run, change)
            for model in run.models:
                run_writes.disown_queries(connection, run, model.number)
        run_writes.change_asking(connection, run, episodes=new)
