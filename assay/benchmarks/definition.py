"""A benchmark's definition: one TOML file, named after the benchmark."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from assay.domain.vocabulary import SubmissionForm
from assay.encoding import text_of
from assay.errors import InputError
from assay.prompts.custom import MAX_FILE_BYTES, read_custom
from assay.prompts.templates import LANGUAGES
from assay.readers.hints import Hints

BUILT_IN = Path(__file__).with_name("definitions")
SUBJECT = "{subject}"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Split(_Table):
    """In a pattern, `*` stands for any part of one name, and `{subject}` for the part that is the items' theme."""

    files: list[str] = []
    """Patterns from the root of the data set on the hub. Inside a .zip among them, `local` finds the files."""
    local: list[str] = []
    """Patterns for the publisher's own layout. They match the end of a path."""
    exclude: list[str] = []
    """Patterns of files to leave out, in either layout."""
    subjects: list[str] = []
    """The only ones that `{subject}` stands for, if any are listed."""
    size: int = Field(default=0, ge=0)
    """How many items the whole split has, or 0 if that is not known."""
    keyless: bool = False
    submission: SubmissionForm = Field(default=SubmissionForm.BY_ID, strict=False)
    """How the publisher wants the answers to a keyless split."""

    @field_validator("files", "local", "exclude")
    @classmethod
    def _check_patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if {"", ".."} & set(pattern.split("/")) or "{" in pattern.replace(SUBJECT, ""):
                raise ValueError(f'"{pattern}" is no pattern. Write a relative path, with * or {SUBJECT} in it')
        return patterns

    @model_validator(mode="after")
    def _has_files(self) -> Self:
        if not (self.files or self.local):
            raise ValueError('no file is named. Add files = ["…"] for the hub, or local = ["…"]')
        return self


class Definition(_Table):
    path: Path = Field(exclude=True)
    title: str
    source: str = Field(default="", pattern=r"^([\w.-]+/[\w.-]+)?$")
    """A Hugging Face data set. Without one, the files are beside the definition or at --data."""
    revision: str = ""
    homepage: str = ""
    licence: str = ""
    citation: str = ""
    rule: str = ""
    average_by: str = ""
    split: str = "test"
    shots: int = Field(default=0, ge=0)
    examples: str = ""
    """The split that examples come from. An item gets those of its own theme first."""
    tried: str = ""
    """The real files that it has been run on."""
    differences: list[str] = []
    """Where the asking differs from the publisher's, so that a score can move."""
    splits: dict[str, Split]
    reading: dict[str, Any] = {}
    hub_reading: dict[str, Any] = {}
    """Laid over `reading` for files in the hub's layout, as `local_reading` is for the publisher's."""
    local_reading: dict[str, Any] = {}
    prompts: dict[str, dict[str, str]] = {}

    @property
    def name(self) -> str:
        return self.path.stem

    @field_validator("reading", "hub_reading", "local_reading")
    @classmethod
    def _check_hints(cls, hints: dict[str, Any]) -> dict[str, Any]:
        types: dict[str, Any] = {one.name: one.type for one in fields(Hints) if one.compare}
        for name, value in hints.items():
            if name not in types:
                raise ValueError(f"{name} is not known. Use one of {', '.join(types)}")
            try:
                TypeAdapter(types[name]).validate_python(value, strict=True)
            except ValidationError as error:
                raise ValueError(f"{name}: {error.errors()[0]['msg']}") from None
        try:
            Hints(**hints)
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return hints

    @field_validator("prompts")
    @classmethod
    def _in_every_language(cls, prompts: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        """A Chinese question that is all formulas passes for English, and must still be asked in the rule's form."""
        return prompts | dict.fromkeys(LANGUAGES, *prompts.values()) if len(prompts) == 1 else prompts

    @model_validator(mode="after")
    def _check_splits(self) -> Self:
        for field, name in (("split", self.split), ("examples", self.examples or self.split)):
            if name not in self.splits:
                raise ValueError(f'{field} is "{name}", but there is no [splits.{name}]. Add it, or name another')
        if self.shots and not self.examples:
            raise ValueError('there are shots but no examples. Name their split, as in examples = "dev"')
        if self.examples and self.splits[self.examples].keyless:
            raise ValueError(f'the examples come from "{self.examples}", which has no keys. Name another split')
        return self


def definition_paths(folder: Path | None = None) -> dict[str, Path]:
    """By name. One in the user's `folder` takes the place of a built-in one."""
    paths = [path for one in (BUILT_IN, folder) if one for path in one.glob("[!.]*.toml")]
    return dict(sorted({path.stem: path for path in paths}.items()))


def name_like(word: str, names: Mapping[str, Path]) -> str | None:
    """MMLU-Pro and mmlu_pro are one name."""
    spelt = ["".join(filter(str.isalnum, name.casefold())) for name in (word, *names)]
    return word if word in names else dict(zip(spelt[1:], names, strict=True)).get(spelt[0])


def find_definition(name: str, folder: Path | None = None) -> Definition:
    """`name` is a benchmark's, or the path of a TOML file."""
    if name.lower().endswith(".toml"):
        return read_definition(Path(name).expanduser())
    paths = definition_paths(folder)
    if known := name_like(name, paths):
        return read_definition(paths[known])
    guess = "".join(f" Did you mean bench:{near}?" for near in get_close_matches(name.lower(), paths, 1))
    raise InputError(f"bench:{name}: there is no such benchmark.{guess} `assay benchmarks` lists them.")


def read_definition(path: Path) -> Definition:
    try:
        tables = tomllib.loads(text_of(path, str(path), MAX_FILE_BYTES, "Give a benchmark's definition in TOML."))
        definition = Definition.model_validate({"title": path.stem, **tables, "path": path})
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Correct the path of the definition.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: this is not TOML: {error}. Put text with backslashes between '''.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {_problem(error.errors()[0])}.") from None
    try:
        if definition.prompts:
            read_custom(definition.prompts)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return definition


def _problem(error: Mapping[str, Any]) -> str:
    place = error["loc"]
    key = ".".join(map(str, place))
    if error["type"] == "extra_forbidden":
        known = [name for name in (Split if place[1:] else Definition).model_fields if name != "path"]
        return f"{key} is not known. Use one of {', '.join(known)}"
    if error["type"] == "missing":
        return 'there is no split. Add [splits.test], with files = ["…"] or local = ["…"]'
    if error["type"] == "string_pattern_mismatch":
        return f"{key} is not a data set's name. Write it as ORG/NAME"
    return ": ".join(filter(None, [key, error["msg"].removeprefix("Value error, ")]))
