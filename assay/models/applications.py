"""The settings of the two targets that are the user's own: an HTTP application and a Python function.

No message quotes a header's setting or the URL: either may hold a key.
"""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from assay.domain.request_templates import HTTP_API, PLACEHOLDER, placeholders_in, strings_in
from assay.errors import InputError
from assay.models.model_config import ModelConfig, is_http_url
from assay.targets.functions import PREFIX, PYTHON_API
from assay.v1.domain_pb2 import Endpoint

ASYNC_CONCURRENCY = 8
FUNCTION_TIMEOUT = 300.0
SETTINGS = {HTTP_API: ("url", "request", "reply", "headers"), PYTHON_API: ("function",)}

_OF_MODELS = {"base_url", "model", "provider", "temperature", "top_p", "seed", "stop", "max_tokens", "stream"}
_SECRET = re.compile(r"(?:.*[-_]|api|access)?(?:key|token|secret|password|authorization|sig|signature)", re.IGNORECASE)
_USE_A_HEADER = 'Send it in a header: headers = { X-API-Key = "VARIABLE" }'


def check_table(name: str, entry: ModelConfig) -> None:
    """Raises `ValueError`, as the file is read."""
    options, known = entry.model_extra or {}, SETTINGS[entry.api]
    try:
        if unsent := sorted(entry.model_fields_set & {*_OF_MODELS, "extra_body"}) or sorted(options.keys() - known):
            raise ValueError(f'{unsent[0]}: api "{entry.api}" does not send this. Its settings are {", ".join(known)}')
        if missing := [one for one in known if one not in ("headers", "function") and not options.get(one)]:
            raise ValueError(f'{missing[0]}: api "{entry.api}" needs this setting. Add it')
        for setting in options.keys() & {"url", "reply", "function"}:
            if not isinstance(options[setting], str):
                raise ValueError(f"{setting}: write it as a string")
        if entry.api == HTTP_API:
            _check_url(options["url"])
            _check_request(options["request"])
            _check_path(options["reply"])
            _check_headers(options.get("headers", {}))
    except ValueError as error:
        raise ValueError(f"models.{name}.{error}") from None


def _check_url(url: str) -> None:
    if not is_http_url(url):
        raise ValueError("url: this is not an http or https URL. Write one like http://localhost:9000/ask")
    parts = urlsplit(url)
    if "@" in parts.netloc or any(name == "code" or _SECRET.fullmatch(name) for name, _ in parse_qsl(parts.query)):
        raise ValueError(f"url: its credentials would be stored with the run. {_USE_A_HEADER}")
    if PLACEHOLDER.search(url):
        raise ValueError("url: placeholders are not filled in here. Put them in `request`")


def _check_request(request: Any) -> None:
    if isinstance(request, str) and re.match(r"""\s*[{\[]+\s*["']""", request):
        raise ValueError('request: write a table, not JSON in a string: request = { query = "{prompt}" }')
    for name, text in strings_in(request):
        if re.fullmatch(r"\{+\s*\w+\s*\}+", text) and not PLACEHOLDER.fullmatch(text):
            raise ValueError(f"request: {text} is no placeholder. Use {{prompt}}, {{question}}, {{messages}} or {{id}}")
        if _SECRET.fullmatch(name) and len(text) >= 8 and not PLACEHOLDER.search(text):
            raise ValueError(f"request: `{name}` would be stored with the run. {_USE_A_HEADER}")
    if not placeholders_in(request) - {"id"}:
        raise ValueError("request: it would not send the item. Put {prompt}, {question} or {messages} in it")


def _check_path(path: str) -> None:
    import jmespath

    try:
        jmespath.compile(path)
    except jmespath.exceptions.JMESPathError:
        raise ValueError(
            "reply: this is not a JMESPath. Write one like data.answer or choices[0].text, "
            "with double quotes around a name that has other characters than A to Z, digits and _"
        ) from None


def _check_headers(headers: object) -> None:
    if not isinstance(headers, dict) or not all(re.fullmatch(r"[A-Za-z0-9_-]+", name) for name in headers):
        raise ValueError('headers: write a table of header names and variables, like { X-API-Key = "RAG_KEY" }')
    for name, variable in headers.items():
        named = isinstance(variable, str) and re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable)
        if not named or re.search(r"(?=[A-Z]*[0-9])[A-Z0-9]{16}", variable):
            raise ValueError(
                f"headers.{name}: put the header's whole value in an environment variable, "
                "and that variable's name here, in capitals"
            )


def function_table(table: ModelConfig | None) -> ModelConfig:
    """For a function that is named or handed over directly. A table of its name may give prices or limits."""
    if table and (table.only_describes or (table.api == PYTHON_API and not table.model_extra)):
        return table.model_copy(update={"api": PYTHON_API})
    return ModelConfig(api=PYTHON_API)


def is_for_a_callable(name: str, table: ModelConfig | None) -> bool:
    return table is not None and table.api == PYTHON_API and not (table.model_extra or name.startswith(PREFIX))


def header_variables(endpoint: Endpoint) -> list[str]:
    return list(json.loads(endpoint.options_json).get("headers", {}).values()) if endpoint.api == HTTP_API else []


def describe(endpoint: Endpoint, entry: ModelConfig) -> dict[str, Any]:
    """Completes the endpoint in place, and gives the settings for its target. No code of the user's runs."""
    options = dict(entry.model_extra or {})
    # A run's --temperature and --max-tokens are for its models. The record must not say that they were sent here.
    endpoint.body_json, endpoint.provider, endpoint.stream = "{}", "", False
    if entry.api == HTTP_API:
        endpoint.base_url, endpoint.model = options.pop("url"), endpoint.name
        return options

    from assay.targets.functions.objects import Given, submitted
    from assay.targets.functions.sources import Source, find_source

    if not options and endpoint.name.startswith(PREFIX):
        options["function"] = endpoint.name.removeprefix(PREFIX)
    try:
        code: Given | Source | None = find_source(options["function"]) if options else submitted(endpoint.name)
    except InputError as error:
        raise InputError(f"{endpoint.name}: {error}") from None
    if code is None:
        raise InputError(f'models.{endpoint.name} names no function. Add function = "MODULE:FUNCTION".')
    endpoint.timeout = entry.timeout or FUNCTION_TIMEOUT
    endpoint.base_url, endpoint.model, endpoint.api_version = "", options.get("function", endpoint.name), code.version
    # A plain function may not be safe on several threads.
    endpoint.concurrency, endpoint.ramp = entry.concurrency or (ASYNC_CONCURRENCY if code.is_async else 1), False
    return options
