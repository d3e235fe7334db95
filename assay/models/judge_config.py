"""The `[judges.NAME]` tables of the configuration file."""

import os
from pathlib import Path
from string import Template
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from assay.domain.limits import MB
from assay.encoding import text_of
from assay.errors import InputError
from assay.kinds import BUILT_IN
from assay.models.model_config import check_storable

PROMPT_NAMES = {"no_reference", *(kind.judge_prompt for kind in BUILT_IN.values())}

MAX_PANEL = 15
MAX_PROMPT_CHARACTERS = 16_000
"""A judge's prompts travel with every reply."""

_STRICT = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, hide_input_in_errors=True)


class SemanticConfig(BaseModel):
    model_config = _STRICT

    model: str = ""
    local: str = ""
    threshold: float | None = Field(default=None, gt=0, le=1)

    @field_validator("local")
    @classmethod
    def _find_a_folder(cls, name: str, info: ValidationInfo) -> str:
        is_folder = name.startswith((".", "~")) or (name and _beside_config(name, info).is_dir())
        return str(_beside_config(name, info)) if is_folder else name

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if bool(self.model) == bool(self.local):
            raise ValueError("give either model (an embeddings endpoint) or local (a Hugging Face name or a folder)")
        return self


class JudgeConfig(BaseModel):
    """One table. Without `model`, `panel`, `plugin` or `built_in`, it adjusts the judge that it is named after."""

    model_config = _STRICT

    model: str = ""
    panel: list[str] = Field(default_factory=list, min_length=2, max_length=MAX_PANEL)
    plugin: str = ""
    built_in: Literal["rules", "lexical"] | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    prompts: dict[str, str] = Field(default_factory=dict)
    pictures: bool = False
    tolerance: float | None = Field(default=None, ge=0, lt=1)
    semantic: SemanticConfig | None = None

    @property
    def says_who_judges(self) -> bool:
        return bool(self.model or self.panel or self.plugin or self.built_in)

    @field_validator("panel")
    @classmethod
    def _has_distinct_members(cls, panel: list[str]) -> list[str]:
        if len(set(panel)) < len(panel):
            raise ValueError("a member is there twice. To give a model two votes, give it two aliases")
        return panel

    @field_validator("options")
    @classmethod
    def _can_be_stored(cls, options: dict[str, Any]) -> dict[str, Any]:
        check_storable(options, "Have the plugin read it from an environment variable")
        return options

    @field_validator("prompts")
    @classmethod
    def _find_the_files(cls, prompts: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if unknown := sorted(prompts.keys() - PROMPT_NAMES):
            raise ValueError(f'"{unknown[0][:40]}" is no prompt. Use one of {", ".join(sorted(PROMPT_NAMES))}')
        return {name: str(_beside_config(file, info)) for name, file in prompts.items()}

    @model_validator(mode="after")
    def _names_one_judge(self) -> Self:
        if sum(map(bool, (self.model, self.panel, self.plugin, self.built_in))) > 1:
            raise ValueError("give only one of model, panel, plugin and built_in")
        return self


def read_prompts(judge: str, entry: JudgeConfig) -> dict[str, str]:
    """The text of each template that the table names."""
    prompts: dict[str, str] = {}
    for name, file in entry.prompts.items():
        shown = f"judges.{judge}.prompts.{name}: {file}"
        try:
            prompts[name] = text_of(Path(file), shown, MB, "Shorten it.")
            problem = _problem_with(name, prompts[name])
        except OSError as error:
            problem = f"cannot be read ({error.strerror}). Correct the path"
        except ValueError:
            problem = "is no path. Correct it"
        if problem:
            raise InputError(f"{shown} {problem}.")
    return prompts


def _problem_with(name: str, text: str) -> str:
    template = Template(text)
    placeholders = template.get_identifiers()
    if len(text) > MAX_PROMPT_CHARACTERS:
        return f"is longer than {MAX_PROMPT_CHARACTERS} characters. Shorten it"
    if "\0" in text:
        return "is not UTF-8 text. Save it as UTF-8"
    if not template.is_valid() or set(placeholders) - {"case"}:
        return "has a $ that is not $case, the only placeholder. Write $$ for a dollar sign"
    if not placeholders:
        return "has no $case. Put it where the question, the references and the reply belong"
    for key in ("verdict", "process") if name == "reasoning" else ("verdict",):
        if key not in text:
            return f'never mentions "{key}". Ask for a JSON object with that key'
    return ""


def _beside_config(name: str, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return (folder / os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path.expanduser raises on an unknown user)
