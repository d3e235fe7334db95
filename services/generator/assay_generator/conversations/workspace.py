"""One episode's environment, on a thread of its own."""

import asyncio
import json
import traceback
from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from assay.environments import ToolError, load_environment
from assay.errors import InputError
from assay.models.faults import EndpointDown
from assay.redaction import without_secrets
from assay.targets.body import utf8
from assay.targets.functions.threads import Threads
from assay.v1.domain_pb2 import Episode, Reply, ToolCallPart, ToolSpec
from assay_generator.conversations.dialogue import CutShort

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator

T = TypeVar("T")

TIMEOUT_SECONDS = 600
_LONGEST_ERROR = 500


class Workspace:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._thread = Threads()
        self._checks: dict[str, Draft202012Validator] = {}
        self.done = False

    async def open(self) -> list[ToolSpec]:
        name, frozen = self._episode.environment, self._episode.version
        try:
            loaded, version = await asyncio.to_thread(load_environment, name)
        except InputError as error:
            raise EndpointDown(str(error)) from None
        if version != frozen:
            raise EndpointDown(
                f'The run has version {frozen} of the environment "{name}", and a worker has {version}. '
                "Install the same version on every machine, and restart Assay there."
            )

        def construct() -> list[ToolSpec]:
            self._environment = loaded(json.loads(self._episode.task_json))
            return list(map(self._offer, self._environment.tools))

        return await self._run(construct)

    async def call(self, call: ToolCallPart) -> str:
        return await self._run(lambda: utf8(self._call(call)).decode())

    async def score(self, said: list[str]) -> float:
        def checked() -> float:
            score = self._environment.score(said)
            if not (isinstance(score, Real) and 0 <= score <= 1):
                raise ValueError(f"score() gave {score!r}, and not a number from 0 to 1")
            # Ten tenths are a full score, although their sum is a little less.
            return round(float(score), 9)

        return await self._run(checked)

    def _offer(self, tool: Any) -> ToolSpec:
        from jsonschema import Draft202012Validator
        from referencing import Registry

        schema = tool.get("parameters") or {"type": "object", "properties": {}}
        Draft202012Validator.check_schema(schema)
        # With a registry, a `$ref` is never fetched.
        self._checks[tool["name"]] = Draft202012Validator(schema, registry=Registry())
        return ToolSpec(name=tool["name"], description=tool.get("description"), parameters_json=json.dumps(schema))

    def _call(self, call: ToolCallPart) -> str:
        try:
            result = self._environment.call(call.name, self._arguments(call))
        except ToolError as error:
            result = f"Error: {error}"
        self.done = bool(self._environment.done)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)

    def _arguments(self, call: ToolCallPart) -> dict[str, Any]:
        if call.name not in self._checks:
            raise ToolError(f"there is no tool {call.name[:100]!r}. Use one of {', '.join(self._checks)}.")
        try:
            arguments = orjson.loads(call.arguments)
        except orjson.JSONDecodeError:
            arguments = None
        if not isinstance(arguments, dict):
            raise ToolError(f"the arguments are not a JSON object: {call.arguments}"[:_LONGEST_ERROR])
        if problem := next(self._checks[call.name].iter_errors(arguments), None):
            raise ToolError(f"{problem.json_path}: {problem.message}"[:_LONGEST_ERROR])
        return arguments

    async def _run(self, work: Callable[[], T]) -> T:
        """A fault of the environment says nothing of the model, so the answer fails and is not scored."""

        def failure(cause: str, trace: str = "") -> CutShort:
            error = f'The environment "{self._episode.environment}" {without_secrets(cause)[:_LONGEST_ERROR]}.'
            return CutShort(Reply(failed=True, error=error, traceback=without_secrets(trace)))

        def guarded() -> T:
            try:
                return work()
            except BaseException as error:
                raise failure(f"raised {error!r}", traceback.format_exc()) from None

        try:
            return await asyncio.wait_for(self._thread.run(guarded), TIMEOUT_SECONDS)
        except TimeoutError:
            raise failure(f"did not answer in {TIMEOUT_SECONDS} seconds") from None
