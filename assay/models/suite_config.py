"""A `[suites.NAME]` table: where a suite's items come from while it has no runs."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator


class SuiteConfig(BaseModel):
    """Each field but `items` is the option of a run that has its name."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    items: list[str] = []
    data: str | None = None
    split: str | None = None
    subjects: list[str] | None = None
    limit: int | None = Field(default=None, ge=1, le=2**31)
    judge: str | None = None
    prompts: str | None = None
    examples: list[str] | None = None
    shots: int | None = Field(default=None, ge=0, le=2**31)

    @field_validator("items", "examples", "data", "prompts", mode="before")
    @classmethod
    def _beside_the_configuration(cls, value: Any, info: ValidationInfo) -> Any:
        def placed(name: Any) -> Any:
            if not isinstance(name, str) or name.startswith(("bench:", "hf://")):
                return name
            return str((info.context or Path()) / Path(name).expanduser())

        if info.field_name in ("data", "prompts"):
            return placed(value)
        return list(map(placed, value if isinstance(value, list) else [value]))
