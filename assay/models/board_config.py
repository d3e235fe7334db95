"""The `[boards.NAME]` tables of the configuration file."""

from collections import Counter
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

_STRICT = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, hide_input_in_errors=True)


class GroupConfig(BaseModel):
    model_config = _STRICT

    weight: float | None = Field(default=None, gt=0, le=10**9)
    suites: list[str] = Field(min_length=1)


class BoardConfig(BaseModel):
    model_config = _STRICT

    suites: list[str] = Field(default_factory=list)
    groups: dict[str, GroupConfig] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_each_suite_once(self) -> Self:
        if bool(self.suites) == bool(self.groups):
            raise ValueError('give either suites = ["…"] or [boards.NAME.groups.GROUP] tables, and not both')
        named = Counter([*self.suites, *(suite for group in self.groups.values() for suite in group.suites)])
        for suite, times in named.items():
            if not suite.strip() or not suite.isprintable():
                raise ValueError("a suite's name is empty or not printable. Use the name that --suite gave")
            if times > 1:
                raise ValueError(f'the suite "{suite}" is there twice. Name it once, and weigh it by its group')
        unweighted = [name for name, group in self.groups.items() if group.weight is None]
        if 0 < len(unweighted) < len(self.groups):
            raise ValueError(f'the group "{unweighted[0]}" has no weight. Give every group one, or none')
        return self
