"""The presets behind names such as `deepseek/MODEL`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Provider:
    base_url: str
    api_key_env: str = ""
    max_tokens_field: str = "max_tokens"
    needs_stream: bool = False
    """Every preset streams. Here a plain call can give another reply, so streaming is one of the request's settings."""
    thinks_past_max_tokens: bool = False
    other_urls: list[str] = field(default_factory=list)
    """The provider's own addresses beside that one, such as for other regions."""

    api: str = ""
    """Its own API, which is preferred to its chat API."""
    api_needed_by: str = ""
    """A regular expression. If there is one, `api` is only for these models, which the chat API does not serve."""

    def api_for(self, model: str, *, has_chat_settings: bool) -> str:
        if self.api_needed_by:
            return self.api if re.search(self.api_needed_by, model) else ""
        return "" if has_chat_settings else self.api

    def is_at(self, url: str) -> bool:
        return url == self.base_url or url in self.other_urls


@cache
def providers() -> Mapping[str, Provider]:
    table = tomllib.loads(Path(__file__).with_name("providers.toml").read_text(encoding="utf-8"))
    return {name: Provider(**fields) for name, fields in table.items()}


def provider_at(base_url: str) -> str:
    """The hosted provider with this URL, or "". A local port says nothing about the server behind it."""
    hosted = ((name, preset) for name, preset in providers().items() if preset.api_key_env)
    return next((name for name, preset in hosted if preset.is_at(base_url)), "")
