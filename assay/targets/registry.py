"""Which target an `api` stands for."""

import json
from collections.abc import Callable
from inspect import iscoroutinefunction
from pkgutil import resolve_name

from assay.domain.request_templates import HTTP_API
from assay.entry_points import load_entry_point
from assay.errors import InputError
from assay.targets.base import Target
from assay.targets.functions import PYTHON_API
from assay.v1.domain_pb2 import Endpoint

DEFAULT_API = "chat"
# Written as entry points are, but listed here: reading every package's metadata would slow the start of each run.
BUILT_IN = {
    HTTP_API: "assay.targets.application:ApplicationTarget",
    PYTHON_API: "assay.targets.functions.target:FunctionTarget",
    DEFAULT_API: "assay.targets.chat:ChatTarget",
    "responses": "assay.targets.responses:ResponsesTarget",
    "anthropic": "assay.targets.anthropic:AnthropicTarget",
}


def load_target(api: str) -> tuple[Callable[..., Target], str]:
    """A target's class, and the version of its package if it is not built in."""
    if api in BUILT_IN:
        return resolve_name(BUILT_IN[api]), ""
    target, version = load_entry_point("assay.targets", api, "target")
    if not iscoroutinefunction(getattr(target, "ask", None)):
        raise InputError(f'The target "{api}" must be a class with an asynchronous ask method.')
    return target, version


def build_target(endpoint: Endpoint) -> Target:
    target, version = load_target(endpoint.api or DEFAULT_API)
    # A function's version is that of its code, which its target checks.
    if version != endpoint.api_version and endpoint.api != PYTHON_API:
        raise InputError(f"the run asks for version {endpoint.api_version}, and this worker has {version}")
    return target(endpoint, **json.loads(endpoint.options_json or "{}"))
