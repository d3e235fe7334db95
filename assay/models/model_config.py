"""The `[models.ALIAS]` tables of the configuration file."""

import json
import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_core import InitErrorDetails

from assay.domain.vocabulary import ModelApi
from assay.models.providers import providers
from assay.targets.registry import DEFAULT_API

MAX_CONCURRENCY = 10_000

SECRET_FIELD = re.compile(r"(api[-_]?)?(key|token|secret)|authorization|password", re.IGNORECASE)
KEYS_STAY_OUT = "Put the key in an environment variable, and that variable's name in api_key_env"

_PRICES = {"input_price", "output_price", "cached_input_price"}
_DESCRIPTIVE = {*_PRICES, "groups", "requests_per_minute", "tokens_per_minute", "retired"}


class ModelConfig(BaseModel):
    """One `[models.ALIAS]` table. Its extra fields are the target's own settings."""

    model_config = ConfigDict(extra="allow", frozen=True, strict=True, allow_inf_nan=False, hide_input_in_errors=True)

    api: str = Field(default=DEFAULT_API, min_length=1)
    base_url: str = ""
    model: str = ""
    provider: str = ""
    api_key_env: str = ""
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    seed: int | None = None
    stop: list[Annotated[str, Field(min_length=1)]] | None = Field(default=None, min_length=1)
    max_tokens: int | None = Field(default=None, ge=1)
    stream: bool | None = None
    system_prompt: str = ""
    extra_body: dict[str, Any] = Field(default_factory=dict)
    concurrency: int | None = Field(default=None, ge=1, le=MAX_CONCURRENCY)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    timeout: float | None = Field(default=None, gt=0)
    simulated: bool = False
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    cached_input_price: float | None = Field(default=None, ge=0)
    groups: list[str] = Field(default_factory=list)
    retired: str = ""

    @property
    def only_describes(self) -> bool:
        """Whether the table says nothing of where or how to ask, and so leaves its name's meaning as it was."""
        return bool(self.model_fields_set) and self.model_fields_set <= _DESCRIPTIVE

    @model_validator(mode="after")
    def _has_settings_that_its_target_takes(self) -> Self:
        if self.model_extra and self.api in list(ModelApi):
            unknown = [InitErrorDetails(type="extra_forbidden", loc=(name,), input=None) for name in self.model_extra]
            raise ValidationError.from_exception_data(type(self).__name__, unknown, hide_input=True)
        check_storable(self.model_extra or {})
        return self

    @model_validator(mode="after")
    def _has_both_prices_or_neither(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, per million tokens. Write 0 for what is free")
        if self.cached_input_price is not None and (
            self.input_price is None or self.cached_input_price > self.input_price
        ):
            raise ValueError("cached_input_price is a discount. Give an input_price that is at least as high")
        return self

    @field_validator("stop", mode="before")
    @classmethod
    def _takes_one_or_several(cls, stop: object) -> object:
        return [stop] if isinstance(stop, str) else stop

    @field_validator("retired", mode="before")
    @classmethod
    def _is_a_note(cls, note: object) -> object:
        if not isinstance(note, str) or not note.strip():
            raise ValueError('write a note that says since when or what replaces it, such as "in June 2026"')
        return note.strip()

    @field_validator("groups")
    @classmethod
    def _are_names(cls, groups: list[str]) -> list[str]:
        if not all(group.strip() for group in groups):
            raise ValueError("a group's name is empty. Name it or remove it")
        return list(dict.fromkeys(groups))

    @field_validator("base_url")
    @classmethod
    def _is_a_base_url(cls, url: str) -> str:
        url = url.strip().rstrip("/")
        if not is_http_url(url):
            raise ValueError("this is not an http or https URL. Write one like http://localhost:8000/v1")
        if "@" in urlsplit(url).netloc or "?" in url or "#" in url:
            raise ValueError(f"the URL may not hold credentials, a query or a fragment. {KEYS_STAY_OUT}")
        if url.endswith("/chat/completions"):
            raise ValueError("Assay adds /chat/completions itself. Leave that off the URL")
        for path, api in (("/responses", ModelApi.RESPONSES), ("/v1/messages", ModelApi.ANTHROPIC)):
            if url.endswith(path):
                raise ValueError(f'Assay adds {path} itself, given --api {api} or api = "{api}". Leave it off the URL')
        return url

    @field_validator("provider")
    @classmethod
    def _is_a_provider(cls, provider: str) -> str:
        if provider not in providers():
            raise ValueError(f"there is no such provider. Use one of {', '.join(providers())}")
        return provider

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str) -> str:
        # Some keys (hf_..., gsk_...) are valid names too, and an unset variable's name gets printed.
        random_looking = re.search(r"[A-Za-z0-9]{20}", name) and not name.replace("_", "").isupper()
        if name and (random_looking or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)):
            raise ValueError(f"this looks like a key, not a variable's name. {KEYS_STAY_OUT}")
        return name

    @field_validator("extra_body")
    @classmethod
    def _is_a_request_body(cls, body: dict[str, Any]) -> dict[str, Any]:
        if field := next((field for field in ("model", "messages") if field in body), None):
            raise ValueError(f"Assay sets `{field}` itself. Remove it")
        check_storable(body)
        return body


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0 and bool((parts.hostname or "").encode("idna"))
    except ValueError:
        return False
    return valid and url.isprintable() and " " not in url and "\\" not in url


def check_storable(settings: dict[str, Any], way_out: str = KEYS_STAY_OUT) -> None:
    if secret := next(filter(SECRET_FIELD.fullmatch, settings), None):
        raise ValueError(f"`{secret}` would be stored with the run. {way_out}")
    try:
        json.dumps(settings, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("JSON has no dates, inf or nan. Write them as strings") from None
