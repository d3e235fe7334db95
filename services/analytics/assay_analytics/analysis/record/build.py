"""Builds a run's record. Fields are copied one by one, so that a new field is not disclosed by accident."""

from collections import defaultdict

import numpy as np
from sqlalchemy import Connection

from assay.redaction import redacted_json, redacted_name
from assay.store import reuse, spending
from assay.store.runs import Grading, Run
from assay.v1 import records_pb2 as pb
from assay.v1.domain_pb2 import Endpoint, Judge, Plugin
from assay.version import installed_version
from assay_analytics.analysis.frame import DECIDERS, PENDING, Frame
from assay_analytics.analysis.record.items import counts
from assay_analytics.store import revisions


def build_record(connection: Connection, run: Run, grading: Grading, frame: Frame) -> pb.RunRecord:
    """All but the items and their prompts."""
    record = pb.RunRecord(
        run=run.name,
        grading=grading.name,
        versions=run.asking.versions,
        reporting_version=installed_version(),
        judge=_judge(grading.judge),
        deciders=_deciders(frame),
    )
    record.created.FromSeconds(int(run.created))
    record.submitted.FromSeconds(int(run.submitted))
    if judged := revisions.latest_time(connection, run.id, grading.number):
        record.judged.FromSeconds(int(judged))
    served = _served(connection, run)
    for model in run.models:
        own = _model(model.endpoint) if model.endpoint else pb.ModelRecord(imported=True)
        own.name, own.simulated = model.name, model.simulated
        own.served.extend(sorted(served[model.number] - {""}))
        record.models.append(own)
    if any(model.endpoint for model in run.models):
        record.asking.CopyFrom(run.asking)
        record.asking.ClearField("examples")
        record.asking.ClearField("versions")
        if (episodes := record.asking.episodes).HasField("user"):
            # A record is passed on, so it holds no address or key.
            episodes.user.CopyFrom(Endpoint(name=episodes.user.name, model=redacted_name(episodes.user.model)))
        record.examples = len(run.asking.examples)
    if run.shared:
        _withhold(record)
    return record


def _model(endpoint: Endpoint) -> pb.ModelRecord:
    target = Plugin(name=endpoint.api, version=endpoint.api_version, options_json=redacted_json(endpoint.options_json))
    return pb.ModelRecord(
        name=endpoint.name,
        simulated=endpoint.simulated,
        provider=endpoint.provider,
        model=redacted_name(endpoint.model),
        settings_json=redacted_json(endpoint.body_json),
        system_prompt=endpoint.system_prompt,
        target=target if endpoint.api else None,
    )


def _served(connection: Connection, run: Run) -> defaultdict[int, set[str]]:
    served = defaultdict[int, set[str]](set)
    for account in spending.load(connection, run.id):
        if account.payee == spending.Payee.MODEL:
            served[account.number].add(redacted_name(account.served))
    for reused in reuse.summary(connection, run.id):
        served[reused.model].add(redacted_name(reused.served))
    return served


def _judge(judge: Judge) -> pb.JudgeRecord:
    semantic = judge.semantic
    record = pb.JudgeRecord(
        name=judge.name,
        kind=judge.kind,
        policy=judge.policy,
        rules_version=judge.rules_version,
        skip_rules=judge.skip_rules,
        tolerance=judge.tolerance if judge.HasField("tolerance") else None,
        models=map(_model, judge.endpoints),
        prompts=[pb.PromptRecord(name=name, text=text, custom=True) for name, text in sorted(judge.prompts.items())],
        semantic_model=redacted_name(semantic.local_model or semantic.endpoint.model),
        semantic_threshold=semantic.threshold if semantic.HasField("threshold") else None,
    )
    if judge.HasField("plugin"):
        record.plugin.name, record.plugin.version = judge.plugin.name, judge.plugin.version
        record.plugin.options_json = redacted_json(judge.plugin.options_json)
    return record


def _deciders(frame: Frame) -> list[pb.NamedCount]:
    given = np.bincount(frame.decided_by[frame.outcome != PENDING], minlength=len(DECIDERS))
    return counts({DECIDERS[code] or "none": int(given[code]) for code in np.argsort(-given) if given[code]})


def _withhold(record: pb.RunRecord) -> None:
    """Clear what comes from the server's configuration, which a team that the run is shared with may not see."""
    record.withheld = True
    for model in (*record.models, *record.judge.models):
        model.ClearField("system_prompt")
        if model.HasField("target"):
            model.target.ClearField("options_json")
    for prompt in record.judge.prompts:
        prompt.ClearField("text")
    if record.judge.HasField("plugin"):
        record.judge.plugin.ClearField("options_json")
