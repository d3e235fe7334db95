"""Which judge a name stands for."""

from collections.abc import Callable
from enum import StrEnum
from importlib.metadata import entry_points
from inspect import iscoroutinefunction

from assay.domain.ids import behaviour_of, digest
from assay.entry_points import load_entry_point
from assay.errors import InputError
from assay.plugins import JudgePlugin
from assay.v1.domain_pb2 import Judge

PLUGIN_GROUP = "assay.judges"

RULES_VERSION = "3"
"""Raise it with any change to the rules or the judge's prompts that can change a verdict."""


class JudgeKind(StrEnum):
    RULES = "rules"
    LEXICAL = "lexical"
    LABELS = "labels"
    LLM = "llm"
    PLUGIN = "plugin"


BUILT_IN_JUDGES = (JudgeKind.RULES, JudgeKind.LEXICAL, JudgeKind.LABELS)


def fingerprint(judge: Judge) -> str:
    """Equal for two judges whose verdicts belong in one grading."""
    semantic, plugin = judge.semantic, judge.plugin
    return digest(
        judge.name,
        judge.kind,
        judge.policy,
        judge.rules_version,
        judge.skip_rules,
        judge.tolerance if judge.HasField("tolerance") else None,
        sorted(judge.prompts.items()),
        (plugin.name, plugin.version, plugin.options_json),
        (behaviour_of(semantic.endpoint), semantic.local_model),
        semantic.threshold if semantic.HasField("threshold") else None,
        *map(behaviour_of, judge.endpoints),
        *(["sees pictures"] if judge.sees_pictures else []),
        *([judge.rule] if judge.rule else []),
    )


def installed_plugins() -> list[str]:
    return sorted(entry_points(group=PLUGIN_GROUP).names)


def load_plugin(name: str) -> tuple[Callable[..., JudgePlugin], str]:
    """A plugin's class, and the version of its package."""
    plugin, version = load_entry_point(PLUGIN_GROUP, name, "judge plugin")
    if not callable(getattr(plugin, "grade", None)) or iscoroutinefunction(plugin.grade):
        raise InputError(f'The judge plugin "{name}" must be a class with a synchronous grade method.')
    return plugin, version
