"""Whether models have their keys and answer."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from assay.domain.completions import ONLY_REASONING
from assay.domain.ids import location_of
from assay.errors import AssayError, InputError
from assay.models.applications import SETTINGS, header_variables, is_for_a_callable
from assay.models.client import ModelClient
from assay.models.config import Config, expand, is_preset, resolve
from assay.models.embeddings import EmbeddingClient
from assay.models.faults import EndpointDown, NoReply, RetryPolicy
from assay.models.providers import Provider, providers
from assay.reporting.tables.figures import counted
from assay.targets.functions import PYTHON_API
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, RequestContext
from assay_cli.doctor.findings import Finding, Status

CALL_SECONDS = 20.0

_QUESTION = "Answer with the word OK."
_ITEM = RequestContext(item_id="doctor")
_MAX_TOKENS = 16
_MAX_THINKING_TOKENS = 1024
_CAPS = {"max_tokens", "max_completion_tokens"}
_ONE_TRY = RetryPolicy(attempts=1, timeouts=1, unreachable=0.0, outage=0.0, throttled=0.0)


@dataclass(frozen=True)
class Choice:
    """Which models to check. Without names, all that the configuration mentions."""

    names: Sequence[str] = ()
    base_url: str = ""
    api_key_env: str = ""
    offline: bool = False
    api: str = ""


async def check_models(config: Config, choice: Choice, say: Callable[[str], None], *, shared: bool) -> list[Finding]:
    endpoints, findings = _resolve(config, choice, shared)
    variables = dict.fromkeys(variable for endpoint in endpoints for variable in _variables(endpoint))
    keys = {variable: _check_key(variable, endpoints) for variable in variables}
    ready = []
    for endpoint in endpoints:
        if any(keys[variable].status != Status.OK for variable in _variables(endpoint)):
            findings.append(Finding("model", endpoint.name, Status.SKIPPED, "Not called, for want of its key."))
        elif choice.offline:
            findings.append(Finding("model", endpoint.name, Status.SKIPPED, "Not called, because of --offline."))
        else:
            ready.append(endpoint)
    if ready:
        say(f"Making one tiny call per model, to {counted(len(ready), 'model')}. --offline makes none.")
    embedders = {judge.semantic.model for judge in config.judges.values() if judge.semantic}
    called = await asyncio.gather(*(_check_endpoint(one, embeds=one.name in embedders) for one in ready))
    return [*keys.values(), *called, *findings]


def _resolve(config: Config, choice: Choice, shared: bool) -> tuple[list[Endpoint], list[Finding]]:
    endpoints: dict[str, Endpoint] = {}
    findings = []
    if choice.base_url and not choice.names:
        findings.append(Finding("model", "", Status.PROBLEM, "--base-url names no model. Add --model."))
    for name in dict.fromkeys(choice.names or _mentioned(config)):
        known = name in config.models or is_preset(name)
        if not choice.names and name in config.tables and (note := config.tables[name].retired):
            findings.append(Finding("model", name, Status.SKIPPED, f"Retired: {note.rstrip('.')}."))
        elif known and is_for_a_callable(name, config.models.get(name)):
            findings.append(Finding("model", name, Status.SKIPPED, "Its function is given by a script."))
        elif not known and not choice.names:
            findings.append(Finding("model", name, Status.SKIPPED, "Name it with --model and --base-url to call it."))
        elif not known and shared and not choice.base_url and not name.startswith("@"):
            findings.append(Finding("model", name, Status.SKIPPED, "Only the server may know this name."))
        else:
            # The flags say where the named models are. They must not move the configured ones, or their keys.
            flags = choice if choice.names else Choice()
            try:
                for one in expand([name], config):
                    endpoints[one] = resolve(
                        one, config, base_url=flags.base_url, api_key_env=flags.api_key_env, api=flags.api
                    )
            except InputError as error:
                findings.append(Finding("model", name, Status.PROBLEM, str(error)))
    return list(endpoints.values()), findings


def _mentioned(config: Config) -> list[str]:
    names = list(config.tables)
    for name, judge in config.judges.items():
        members = [*judge.panel, judge.model] if judge.says_who_judges else [name]
        names += filter(is_preset, [*members, judge.semantic.model if judge.semantic else ""])
    return names


def _variables(endpoint: Endpoint) -> list[str]:
    return list(filter(None, [endpoint.api_key_env, *header_variables(endpoint)]))


def _check_key(variable: str, endpoints: Sequence[Endpoint]) -> Finding:
    if os.environ.get(variable, "").strip():
        return Finding("key", variable, Status.OK, "Set.")
    names = ", ".join(endpoint.name for endpoint in endpoints if variable in _variables(endpoint))
    return Finding("key", variable, Status.PROBLEM, f"Not set. Export the key for {names} in it.")


async def _check_endpoint(endpoint: Endpoint, *, embeds: bool) -> Finding:
    found, where = partial(Finding, "model", endpoint.name), location_of(endpoint)
    client = EmbeddingClient(_ONE_TRY) if embeds else ModelClient(_ONE_TRY)
    try:
        call = _embed(client, endpoint) if isinstance(client, EmbeddingClient) else _ask(client, endpoint)
        return found(Status.OK, await call)
    except AssayError as error:
        return found(Status.PROBLEM, str(error))
    except NoReply as error:
        suspect = "the function" if endpoint.api == PYTHON_API else "the server and the settings"
        return found(Status.PROBLEM, f"{where} gave no reply ({error}). Check {suspect}.")
    except TimeoutError:
        advice = "Check the server, or try again if it was loading the model."
        return found(Status.PROBLEM, f"{where} did not answer within {CALL_SECONDS:g} s. {advice}")
    finally:
        await client.close()


async def _ask(client: ModelClient, endpoint: Endpoint) -> str:
    reply, where = await _reply_of(client, endpoint), location_of(endpoint)
    if reply is None:
        return f"{where} took the call. The model was still thinking, so its answer was not seen."
    if reply.error == ONLY_REASONING:
        raise AssayError(reply.error)
    if reply.failed or reply.refused:
        raise NoReply(reply.error or "it refused a harmless question")
    took = f" in {reply.latency:.2f} s" if reply.HasField("latency") else ""
    served = f" as {reply.served_model}" if reply.served_model else ""
    if _is_still_thinking(reply):
        return f"{where} answered{took}{served}. It was still thinking, so its answer was not seen."
    usage = "" if reply.HasField("completion_tokens") else " It counts no tokens, so costs will be unknown."
    return f"{where} answered{took}{served}.{usage}"


async def _reply_of(client: ModelClient, endpoint: Endpoint) -> Reply | None:
    """None if the server works, but the model thinks for longer than the doctor waits."""

    async def ask(settings: Endpoint) -> Reply:
        async with asyncio.timeout(CALL_SECONDS):
            return await client.ask(settings, [ChatMessage(role="user", content=_QUESTION)], context=_ITEM)

    if endpoint.api in SETTINGS:
        return await ask(endpoint)
    if json.loads(endpoint.body_json).keys() & _CAPS:
        # A configured cap is tried as it is, since the provider may reject it.
        with suppress(TimeoutError):
            return await ask(endpoint)
        await _under_a_tiny_cap(ask, endpoint)
        return None
    reply = await _under_a_tiny_cap(ask, endpoint)
    if reply is not None and reply.error != ONLY_REASONING and not _is_still_thinking(reply):
        return reply
    # The cap may be to blame, and only a finished reply shows whether the answer ever leaves the reasoning field.
    with suppress(TimeoutError):
        return await ask(_capped(endpoint, _MAX_THINKING_TOKENS) if reply and reply.cut_off else endpoint)
    return None


async def _under_a_tiny_cap(ask: Callable[[Endpoint], Awaitable[Reply]], endpoint: Endpoint) -> Reply | None:
    """None if the cap may have been rejected, as it is below a thinking budget, or under another name."""
    try:
        reply = await ask(_capped(endpoint, _MAX_TOKENS))
    except EndpointDown as error:
        if error.settings_rejected:
            return None
        raise
    return None if reply.failed and reply.error.startswith(("HTTP 400", "HTTP 422")) else reply


def _is_still_thinking(reply: Reply) -> bool:
    """Some providers show nothing of the thinking."""
    return reply.cut_off and not reply.text.strip()


async def _embed(client: EmbeddingClient, endpoint: Endpoint) -> str:
    async with asyncio.timeout(CALL_SECONDS):
        [vector] = await client.embed(endpoint, [_QUESTION])
    return f"{endpoint.base_url} gave an embedding of {len(vector)} numbers."


def _capped(endpoint: Endpoint, tokens: int) -> Endpoint:
    body = json.loads(endpoint.body_json)
    usual = providers().get(endpoint.provider, Provider(endpoint.base_url)).max_tokens_field
    body |= dict.fromkeys(body.keys() & _CAPS or [usual], tokens)
    capped = Endpoint()
    capped.CopyFrom(endpoint)
    capped.body_json = json.dumps(body)
    return capped
