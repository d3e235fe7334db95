"""Keeps an archive from choosing where calls go, which key they carry, or what code a judge loads.

A model or judge becomes what its name stands for here, if that is the same but for its address. Any other stays
as a record that cannot be called, so that naming it again carries on, and naming something else is noticed.
"""

from contextlib import suppress
from copy import copy

from assay.errors import InputError
from assay.judges import JudgeKind, fingerprint
from assay.v1.domain_pb2 import Endpoint, Judge
from assay.v1.runs_pb2 import JudgeChoice, RunSettings
from assay_analytics.control.submission.name_resolution import Catalogue

WITHHELD = "<key=withheld from a restored run; give --judge>"
"""No variable can have `=` in its name, and a model client makes no call while its key is missing."""


def endpoints_of(judge: Judge) -> list[Endpoint]:
    return [*judge.endpoints, *([judge.semantic.endpoint] if judge.semantic.HasField("endpoint") else [])]


def settle_model(endpoint: Endpoint, catalogue: Catalogue) -> list[str]:
    """Change it in place, and give what the user should know. The next submission brings the real one."""
    _sanitise(endpoint)
    # Under a named system prompt, a model is called MODEL+NAME.
    for name in (endpoint.name, endpoint.name.rpartition("+")[0]):
        with suppress(InputError):
            for known in catalogue.models(RunSettings(models=[name])):
                if (known.name, known.model) == (name, endpoint.model):
                    moved, endpoint.base_url = known.base_url != endpoint.base_url, known.base_url
                    notice = f'The model "{endpoint.name}" has another address here, which any further questions go to.'
                    return [notice] * moved
    return []


def settle_judge(judge: Judge, catalogue: Catalogue) -> list[str]:
    """Change it in place, and give what the user should know."""
    if judge.rule:  # No configuration names it. Its model, if any, comes with the judge beside it.
        judge.DiscardUnknownFields()
        for unused in ("semantic", "plugin"):
            judge.ClearField(unused)
        for endpoint in judge.endpoints:
            _sanitise(endpoint)
        return []
    with suppress(InputError):
        known = catalogue.judge(JudgeChoice(name=judge.name, policy=judge.policy, skip_rules=judge.skip_rules))
        known.rules_version = judge.rules_version
        if _placeless(known) == _placeless(judge):
            moved = fingerprint(known) != fingerprint(judge)
            judge.CopyFrom(known)
            return [f'The judge "{judge.name}" has another address here, which any further replies go to.'] * moved
    judge.DiscardUnknownFields()
    if local := judge.semantic.local_model:
        judge.semantic.ClearField("local_model")
        judge.semantic.endpoint.CopyFrom(Endpoint(name=local, model=local))
    if judge.kind == JudgeKind.PLUGIN:
        judge.plugin.name = judge.plugin.name.removesuffix(" (restored)") + " (restored)"
    for endpoint in endpoints_of(judge):
        _sanitise(endpoint)
    return [
        f'The judge "{judge.name}" is not set up here as it was. Its verdicts are kept. '
        "To judge more replies, name a judge with --judge."
    ]


def _sanitise(endpoint: Endpoint) -> None:
    endpoint.DiscardUnknownFields()
    endpoint.api_key_env = WITHHELD
    for limit in ("concurrency", "timeout", "ramp", "requests_per_minute", "tokens_per_minute"):
        endpoint.ClearField(limit)


def _placeless(judge: Judge) -> str:
    judge = copy(judge)
    for endpoint in endpoints_of(judge):
        endpoint.ClearField("base_url")
    return fingerprint(judge)
