"""Whether each configured judge could start. No plugin is constructed and no local model loaded."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

from assay.errors import InputError
from assay.models.config import Config
from assay.sandbox.bubblewrap import sandbox_problem
from assay.v1.domain_pb2 import Judge
from assay.v1.runs_pb2 import JudgeChoice
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_cli.doctor.findings import Finding, Status

LOCAL_EXTRA = ("torch", "transformers")


def check_judges(config: Config, base_url: str) -> list[Finding]:
    catalogue = Catalogue(config, embedded=True)
    return [_check_judge(catalogue, name, base_url) for name in config.judges]


def check_sandbox() -> Finding:
    """Only a warning, as nothing but `code` items needs one."""
    if problem := sandbox_problem():
        return Finding("sandbox", "", Status.WARNING, problem)
    return Finding("sandbox", "", Status.OK, "Code items can be graded here, under bubblewrap.")


def _check_judge(catalogue: Catalogue, name: str, base_url: str) -> Finding:
    found = partial(Finding, "judge", name)
    try:
        judge = catalogue.judge(JudgeChoice(name=name, base_url=base_url))
    except InputError as error:
        return found(Status.PROBLEM, str(error))
    if problem := _lack_of_local_model(judge):
        return found(Status.PROBLEM, problem)
    who = ", ".join(one.name for one in judge.endpoints) or f"{judge.plugin.name} {judge.plugin.version}".strip()
    return found(Status.OK, f"Judges by {who or judge.kind}.")


def _lack_of_local_model(judge: Judge) -> str:
    local = judge.semantic.local_model
    if Path(local).is_absolute() and not Path(local).is_dir():
        return f"There is no folder {local}. Correct `local` in its semantic table."
    if (local or judge.plugin.name == "nli") and (missing := [one for one in LOCAL_EXTRA if not find_spec(one)]):
        return f"Its local model needs {' and '.join(missing)}. Run: pip install 'assay-eval[local]'"
    return ""
