"""What the names in a submission stand for."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import structlog

from assay.domain.names import check_name
from assay.domain.vocabulary import Policy
from assay.entry_points import argument_problem
from assay.errors import ConflictError, InputError
from assay.judges import BUILT_IN_JUDGES, RULES_VERSION, JudgeKind, installed_plugins, load_plugin
from assay.models.config import Config, expand, is_function_name, is_preset, load_config, resolve
from assay.models.judge_config import JudgeConfig, read_prompts
from assay.targets.functions.objects import submitted
from assay.v1.domain_pb2 import Endpoint, Judge, Plugin, SemanticFilter
from assay.v1.runs_pb2 import JudgeChoice, RunSettings, SystemPrompt

log = structlog.get_logger()

_MODEL_FLAGS = ("max_tokens", "temperature")


@contextmanager
def _operators_own(*, embedded: bool) -> Iterator[None]:
    """A fault in a server's files is for its log: the message would show clients its paths and settings."""
    try:
        yield
    except InputError as error:
        if embedded:
            raise
        log.error("configuration is broken", problem=str(error))
        raise ConflictError(
            "The server's configuration has a fault, so nothing was stored. Runs under way go on. "
            "Ask its operator to mend assay.toml: the server's log has the cause."
        ) from None


@dataclass(frozen=True)
class Catalogue:
    config: Config
    embedded: bool

    @classmethod
    def read(cls, path: Path | None, *, embedded: bool) -> Self:
        """For each request, so that an operator's edit needs no restart."""
        with _operators_own(embedded=embedded):
            return cls(load_config(path), embedded)

    def models(self, settings: RunSettings) -> list[Endpoint]:
        flags = {field.name: value for field, value in settings.ListFields() if field.name in _MODEL_FLAGS}
        endpoints = [
            self._endpoint(name, settings, is_function=submitted(name) is not None, **flags)
            for name in expand(settings.models, self.config)
        ]
        return [_under(prompt, one) for one in endpoints for prompt in settings.system_prompts] or endpoints

    def user(self, settings: RunSettings) -> Endpoint | None:
        """The model that plays the user. --temperature and --max-tokens are only for those under test."""
        name = settings.user_model
        # As for a judge: a hosted model can play the user to a local one, whose server may answer to any name.
        hosted = is_preset(name) and name not in settings.models
        given = RunSettings(concurrency=settings.concurrency) if hosted else settings
        return self._endpoint(name, given) if name else None

    def judge(self, choice: JudgeChoice, primary: Judge | None = None) -> Judge:
        """The chosen judge, or else the run's `primary` one, or else the configuration's default."""
        if choice.policy not in ("", *Policy):
            raise InputError(f'There is no policy "{choice.policy}". Use {" or ".join(Policy)}.')
        kept = None if choice.name else primary
        name = kept.name if kept else choice.name or self.config.default_judge
        if kept and not (name in self.config.judges or name in self.config.models or name in BUILT_IN_JUDGES):
            judge = copy(kept)
            if judge.kind == JudgeKind.PLUGIN:
                judge.plugin.CopyFrom(_plugin(kept.plugin.name, json.loads(kept.plugin.options_json)))
        else:
            judge = self._named(name, choice) if kept or choice.name else self._default(choice)
        judge.name, judge.rules_version = name, RULES_VERSION
        judge.policy = choice.policy or (kept.policy if kept else Policy.DEFAULT)
        judge.skip_rules = choice.skip_rules or bool(kept and kept.skip_rules)
        if judge.skip_rules and judge.kind == JudgeKind.RULES:
            raise InputError("With --skip-rules, the judge `rules` would decide nothing. Name another with --judge.")
        return judge

    def _default(self, choice: JudgeChoice) -> Judge:
        name = self.config.default_judge
        with _operators_own(embedded=self.embedded):
            if not (
                name in (*BUILT_IN_JUDGES, *self.config.judges) or self._knows(name) or name in installed_plugins()
            ):
                raise InputError(
                    "default_judge in assay.toml names no judge. "
                    "Use a built-in one, a [judges.NAME] table, an alias, provider/name or an installed plugin."
                )
        # No flag moves it: an address that came without a judge's name is not this judge's.
        return self._named(name, JudgeChoice(concurrency=choice.concurrency))

    def _named(self, name: str, choice: JudgeChoice) -> Judge:
        check_name("a judge", name)
        entry = self.config.judges.get(name, JudgeConfig())
        judge = self._who_judges(name, entry, choice)
        if entry.options and judge.kind != JudgeKind.PLUGIN:
            raise InputError(f"judges.{name}.options: only a plugin takes options. Remove them.")
        if entry.prompts and judge.kind != JudgeKind.LLM:
            raise InputError(f"judges.{name}.prompts: only a model or a panel takes prompts. Remove them.")
        if entry.pictures and judge.kind != JudgeKind.LLM:
            raise InputError(f"judges.{name}.pictures: only a model or a panel can see pictures. Remove it.")
        judge.sees_pictures = entry.pictures
        with _operators_own(embedded=self.embedded):
            judge.prompts.update(read_prompts(name, entry))
        if entry.tolerance is not None:
            judge.tolerance = entry.tolerance
        if semantic := entry.semantic:
            endpoint = self._member(f"judges.{name}.semantic", semantic.model, choice) if semantic.model else None
            judge.semantic.CopyFrom(
                SemanticFilter(endpoint=endpoint, local_model=semantic.local, threshold=semantic.threshold)
            )
        return judge

    def _who_judges(self, name: str, entry: JudgeConfig, choice: JudgeChoice) -> Judge:
        if entry.built_in or name in BUILT_IN_JUDGES:
            return Judge(kind=entry.built_in or name)
        if entry.model or entry.panel:
            members = [self._member(f"judges.{name}", member, choice) for member in entry.panel or [entry.model]]
            return Judge(kind=JudgeKind.LLM, endpoints=members)
        if entry.plugin or (not self._knows(name) and name in installed_plugins()):
            return Judge(kind=JudgeKind.PLUGIN, plugin=_plugin(entry.plugin or name, entry.options))
        if not self._knows(name) and not choice.base_url:
            if name in self.config.judges:
                raise InputError(f"judges.{name} does not say who judges. Add model, panel, plugin or built_in.")
            named = ", ".join(dict.fromkeys([*BUILT_IN_JUDGES, *self.config.judges, *installed_plugins()]))
            by_url = ", or a model's name with --base-url" if self.embedded else ""
            raise InputError(
                f'There is no judge "{name}". Use {named}, an alias from assay.toml, provider/name{by_url}.'
            )
        return Judge(kind=JudgeKind.LLM, endpoints=[self._endpoint(name, choice)])

    def _member(self, place: str, name: str, choice: JudgeChoice) -> Endpoint:
        """A model that a table names. --base-url never moves it: that address may be the examinee's."""
        if not self._knows(name):
            raise InputError(f"{place} names a model that is neither an alias nor provider/name. Add it to [models].")
        return resolve(name, self.config, concurrency=choice.concurrency)

    def _knows(self, model: str) -> bool:
        return model in self.config.models or is_preset(model)

    def _endpoint(self, name: str, given: RunSettings | JudgeChoice, **flags: Any) -> Endpoint:
        check_name("a model", name)
        if not self.embedded and is_function_name(name) and name not in self.config.models:
            raise InputError(
                f'The server will not load "{name}": it calls only functions that its operator has configured. '
                'Have [models.ALIAS] with api = "python" added to its assay.toml, or run without ASSAY_SERVER.'
            )
        if not self.embedded and (
            given.api_key_env or (given.base_url and name not in self.config.models) or not self._knows(name)
        ):
            aliases = ", ".join(self.config.models) or "none yet"
            raise InputError(
                f'The server will not ask "{name}": it takes models from its operator\'s configuration, never by '
                f"--base-url or --api-key-env. Name one of its aliases ({aliases}), or have [models.ALIAS] added "
                "to its assay.toml."
            )
        flags |= {"base_url": given.base_url, "api_key_env": given.api_key_env, "concurrency": given.concurrency}
        return resolve(name, self.config, api=given.api, **flags)


def _under(prompt: SystemPrompt, endpoint: Endpoint) -> Endpoint:
    variant = copy(endpoint)
    variant.system_prompt = prompt.text
    if prompt.name:
        variant.name = f"{endpoint.name}+{prompt.name}"
        check_name("a model", variant.name)
    return variant


def _plugin(name: str, options: dict[str, Any]) -> Plugin:
    plugin, version = load_plugin(name)
    if problem := argument_problem(plugin, **options):
        raise InputError(
            f'The options do not fit the judge plugin "{name}": {problem}. Correct them in [judges.NAME.options].'
        )
    return Plugin(name=name, version=version, options_json=json.dumps(options, sort_keys=True))
