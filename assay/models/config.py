"""The configuration file, and what a model's name stands for.

No message here quotes a setting from the file or a URL: either may be a key put in the wrong place.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from assay.domain.limits import MB
from assay.domain.vocabulary import ModelApi
from assay.encoding import text_of
from assay.entry_points import argument_problem
from assay.errors import InputError
from assay.judges import BUILT_IN_JUDGES, JudgeKind
from assay.models import applications
from assay.models.board_config import BoardConfig, GroupConfig
from assay.models.judge_config import JudgeConfig, SemanticConfig
from assay.models.model_config import KEYS_STAY_OUT, SECRET_FIELD, ModelConfig
from assay.models.providers import Provider, provider_at, providers
from assay.models.suite_config import SuiteConfig
from assay.targets.functions import PREFIX
from assay.targets.registry import DEFAULT_API, load_target
from assay.v1.domain_pb2 import Endpoint, TokenPrices

DEFAULT_CONCURRENCY = 256
"""How far the calls in flight may grow where nobody has set a limit."""
DEFAULT_TIMEOUT = 600.0

_GROUP_MARK = "@"


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    default_judge: str = Field(default=JudgeKind.RULES.value, min_length=1)
    tables: dict[str, ModelConfig] = Field(default_factory=dict, alias="models")
    judges: dict[str, JudgeConfig] = Field(default_factory=dict)
    boards: dict[str, BoardConfig] = Field(default_factory=dict)
    suites: dict[str, SuiteConfig] = Field(default_factory=dict)

    @cached_property
    def models(self) -> dict[str, ModelConfig]:
        """The aliases. A table that only describes is none, or a shared server would take a client's URL for it."""
        return {name: entry for name, entry in self.tables.items() if not entry.only_describes}

    @model_validator(mode="after")
    def _every_model_is_somewhere(self) -> Self:
        for alias, entry in self.models.items():
            if entry.api in applications.SETTINGS:
                applications.check_table(alias, entry)
            placed = entry.base_url or entry.provider or is_preset(entry.model or alias)
            if entry.api in (ModelApi.CHAT, ModelApi.RESPONSES) and not placed:
                raise ValueError(f"models.{alias} does not say where it is served. Add base_url or provider")
        return self

    @model_validator(mode="after")
    def _judges_can_be_told_apart(self) -> Self:
        for name, entry in self.judges.items():
            if name == JudgeKind.LABELS:
                raise ValueError(f"judges.{name}: this built-in judge has no settings. Give the table another name")
            if name in BUILT_IN_JUDGES and entry.says_who_judges and entry.built_in != name:
                raise ValueError(f"judges.{name} would hide the built-in judge. Give the table another name")
        return self


def load_config(path: Path | None) -> Config:
    """Read the named file, or else `assay.toml` in the working directory if there is one."""
    if path is None:
        path = Path("assay.toml")
        if not path.exists():
            return Config()
    try:
        file = path.expanduser()
        text = text_of(file, str(path), 16 * MB, "Name a TOML file of settings.")
        return Config.model_validate(tomllib.loads(text), context=file.parent)
    except OSError as error:
        problem = f"cannot read the configuration ({error.strerror}). Correct the path"
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at ([^()]*)\)$", str(error))
        problem = (
            f"not valid TOML{f' at {place[1]}' if place else ''}. "
            "Look for text without quotes, an unclosed bracket or a name given twice"
        )
    except ValidationError as error:
        place_in_file, cause = _first_problem(error)
        problem = f"{place_in_file}: {cause}" if place_in_file else cause
    raise InputError(f"{path}: {problem}.")


def is_preset(name: str) -> bool:
    """Whether the name has the form `provider/name`, with a provider that Assay knows."""
    provider, _, model = name.partition("/")
    return bool(model) and provider in providers()


def is_function_name(name: str) -> bool:
    """Whether it has the form `python:MODULE:FUNCTION`. With one colon, it may be an Ollama model and its tag."""
    return name.startswith(PREFIX) and name.count(":") > 1


def expand(names: Iterable[str], config: Config) -> list[str]:
    """The names, each once, with `@GROUP` replaced by that group's models that are not retired."""
    expanded: list[str] = []
    for name in names:
        # Some providers' own names start with the mark, as in `@cf/meta/llama`.
        if name.startswith(_GROUP_MARK) and name not in config.tables and ("/" not in name or _members(name, config)):
            expanded += _serving_members(name, config)
        else:
            _refuse_if_retired(name, config)
            expanded.append(name)
    return list(dict.fromkeys(expanded))


def _members(group: str, config: Config) -> list[str]:
    return [name for name, entry in config.tables.items() if group.removeprefix(_GROUP_MARK) in entry.groups]


def _serving_members(group: str, config: Config) -> list[str]:
    members = _members(group, config)
    if not members:
        known = dict.fromkeys(_GROUP_MARK + one for entry in config.tables.values() for one in entry.groups)
        use = f"Use {', '.join(known)}, or add" if known else "Add"
        raise InputError(f'There is no group "{group}". {use} its name to `groups` in the [models.ALIAS] tables.')
    if serving := [name for name in members if not config.tables[name].retired]:
        return serving
    raise InputError(f'Every model in the group "{group}" is retired ({", ".join(members)}). Name other models.')


def _refuse_if_retired(name: str, config: Config) -> None:
    if name in config.tables and (note := config.tables[name].retired):
        raise InputError(
            f'The model "{name}" is marked as retired: {note.rstrip(".")}. '
            "Name another, or remove `retired` from its table to ask it anyway."
        )


def resolve(
    name: str,
    config: Config,
    *,
    base_url: str = "",
    api_key_env: str = "",
    api: str = "",
    concurrency: int = 0,
    max_tokens: int | None = None,
    temperature: float | None = None,
    is_function: bool = False,
) -> Endpoint:
    """The endpoint for an alias, a bare name with `base_url`, or `provider/name`, in that order."""
    if not name.strip():
        raise InputError("A model's name is empty. Give an alias, provider/name, or a name with --base-url.")
    _refuse_if_retired(name, config)
    flags: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
    flags["concurrency"] = concurrency or None
    entry = config.models.get(name)
    # Only the configuration may name a target that runs code.
    if api not in ("", *ModelApi):
        raise InputError(f'--api: there is no API "{api}". Use one of {", ".join(ModelApi)}.')
    if is_function or (entry is None and is_function_name(name)):
        entry = applications.function_table(config.tables.get(name))
    elif entry is None:
        flags["api"] = api or None
        if base_url:
            flags["base_url"] = base_url
            api_key_env = api_key_env or ("ASSAY_API_KEY" if os.environ.get("ASSAY_API_KEY") else "")
        elif not is_preset(name):
            aliases = f" ({', '.join(config.models)})" if config.models else ""
            raise InputError(
                f'Assay does not know where the model "{name}" is served. Give its address with --base-url, '
                f"use an alias from [models] in assay.toml{aliases}, "
                f"write provider/name with one of {', '.join(providers())}, or name python:MODULE:FUNCTION."
            )
        entry, flags["api_key_env"] = config.tables.get(name, ModelConfig()), api_key_env
    try:
        given = ModelConfig(**{flag: value for flag, value in flags.items() if value is not None})
    except ValidationError as error:
        flag, cause = _first_problem(error)
        raise InputError(f"--{flag.replace('_', '-')}: {cause}.") from None
    return _endpoint(name, entry.model_copy(update=given.model_dump(exclude_unset=True)))


def _endpoint(name: str, entry: ModelConfig) -> Endpoint:
    provider, model = entry.provider, entry.model or name
    if not entry.base_url and not provider and is_preset(model):
        provider, _, model = model.partition("/")
    elif not entry.base_url and not provider and entry.api == ModelApi.ANTHROPIC:
        provider = "anthropic"
    preset = providers().get(provider)
    api_key_env, base_url = entry.api_key_env, entry.base_url
    # A provider's key goes to that provider's own URL and nowhere else.
    if preset and (not base_url or preset.is_at(base_url)):
        api_key_env, base_url = api_key_env or preset.api_key_env, base_url or preset.base_url
    provider = provider or provider_at(base_url)

    body = _body(entry, providers().get(provider, Provider(base_url)))
    prices = None
    if entry.input_price is not None and entry.output_price is not None:
        prices = TokenPrices(input=entry.input_price, output=entry.output_price, cached_input=entry.cached_input_price)
    endpoint = Endpoint(
        name=name,
        provider=provider,
        base_url=base_url,
        model=model,
        api_key_env=api_key_env,
        body_json=_canonical(body),
        system_prompt=entry.system_prompt,
        concurrency=entry.concurrency or DEFAULT_CONCURRENCY,
        ramp=entry.concurrency is None,
        requests_per_minute=entry.requests_per_minute or 0,
        tokens_per_minute=entry.tokens_per_minute or 0,
        timeout=entry.timeout or DEFAULT_TIMEOUT,
        stream=provider in providers() and entry.stream is None and "stream" not in entry.extra_body,
        simulated=entry.simulated or name.startswith("sim/") or model.startswith("sim/"),
        prices=prices,
        groups=entry.groups,
    )
    preferred = _preferred_api(entry, endpoint)
    api = entry.api if "api" in entry.model_fields_set else preferred or DEFAULT_API
    if api in applications.SETTINGS:
        own = applications.describe(endpoint, entry)
        endpoint.api, endpoint.options_json = entry.api, _canonical(own) if own else ""
    elif api != DEFAULT_API:
        options = entry.model_extra or {}
        target, endpoint.api_version = load_target(api)
        if problem := argument_problem(target, endpoint, **options):
            raise InputError(f'models.{name}: the settings do not fit the target "{api}": {problem}. Correct them.')
        endpoint.api, endpoint.options_json = api, _canonical(options) if options else ""
        endpoint.api_from_preset = api == preferred
    return endpoint


def _preferred_api(entry: ModelConfig, endpoint: Endpoint) -> str:
    """Only at the provider's own URL, since a gateway in front of it may speak nothing but chat."""
    preset = providers().get(endpoint.provider)
    if preset is None or not preset.is_at(endpoint.base_url):
        return ""
    return preset.api_for(endpoint.model, has_chat_settings=bool(entry.extra_body) or entry.seed is not None)


def _canonical(settings: dict[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True, ensure_ascii=False, separators=(",", ":"))


def _body(entry: ModelConfig, provider: Provider) -> dict[str, Any]:
    settings = {
        "temperature": None if entry.temperature is None else float(entry.temperature),
        "top_p": None if entry.top_p is None else float(entry.top_p),
        "seed": entry.seed,
        "stop": entry.stop,
        "stream": entry.stream,
        provider.max_tokens_field: entry.max_tokens,
    }
    body = entry.extra_body | {field: value for field, value in settings.items() if value is not None}
    # Not streaming is every server's default, so saying so does not make it another request.
    if body.pop("stream", provider.needs_stream):
        body["stream"] = True
    return body


def _first_problem(error: ValidationError) -> tuple[str, str]:
    first = error.errors(include_input=False)[0]
    place = [str(part) for part in first["loc"] if part != "[key]"]
    if first["type"] != "extra_forbidden":
        cause = first["msg"].removeprefix("Value error, ")
    elif SECRET_FIELD.fullmatch(place[-1]):
        cause = f"keys do not belong in this file. {KEYS_STAY_OUT}"
    elif len(place) == 1:
        cause = "unknown setting. Use [models.ALIAS], [judges.NAME] and [boards.NAME], and default_judge above them"
    elif place[-1] == "default_judge":
        cause = "it belongs to no table. Move it to the top of the file"
    else:
        outer, inner = (BoardConfig, GroupConfig) if place[0] == "boards" else (JudgeConfig, SemanticConfig)
        table = ModelConfig if place[0] == "models" else outer if len(place) == 3 else inner
        cause = f"unknown setting. Use {', '.join(table.model_fields)}"
        cause += f'; a name with a dot needs quotes, as in [{place[0]}."qwen2.5"]'
    return ".".join(place), cause
