"""Runs judges from other packages, each on a thread of its own so that it need not be thread-safe."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import structlog

from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.errors import AssayError, InputError
from assay.judges import load_plugin
from assay.models.faults import Withdrawn
from assay.models.slots import Slots
from assay.plugins import JudgeCase, JudgePlugin, Ruling
from assay.v1.domain_pb2 import Item, Plugin, Verdict
from assay_judge.case import Case

log = structlog.get_logger()

_DECIDERS = tuple(decider for decider in DecidedBy if decider not in (DecidedBy.LABEL, DecidedBy.PERSON))


class Plugins:
    def __init__(self) -> None:
        self._hosts: dict[bytes, _Host] = {}

    async def verdict(self, case: Case, plugin: Plugin, wanted: Callable[[], bool]) -> Verdict:
        identity = plugin.SerializeToString()
        if identity not in self._hosts:
            self._hosts[identity] = _Host(plugin)
        return await self._hosts[identity].verdict(case, wanted)

    def close(self) -> None:
        for host in self._hosts.values():
            host.close()


class _Host:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=f"plugin-{plugin.name}")
        self._turn = Slots()
        self._instance: JudgePlugin | None = None

    async def verdict(self, case: Case, wanted: Callable[[], bool]) -> Verdict:
        # Cases wait here and not in the thread's queue, so that a pause or a cancellation still reaches them.
        async with self._turn.one_of(1, wanted):
            if not wanted():
                raise Withdrawn
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._grade, case)

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _grade(self, case: Case) -> Verdict:
        if self._instance is None:
            self._instance = _construct(self._plugin)
        name, item = self._plugin.name, Item()
        item.CopyFrom(case.item)
        try:
            ruling = self._instance.grade(JudgeCase(item, case.answer_text, case.stated_answer))
        except AssayError:
            raise
        except (Exception, SystemExit) as error:
            log.exception("plugin failed", plugin=name, item=case.item.id)
            return case.verdict(Outcome.JUDGE_FAILED, None, f'The plugin "{name}" raised {error!r}.')
        if ruling is None:
            return case.verdict(Outcome.UNDECIDED, None, f'The plugin "{name}" gave no ruling.')
        if not (isinstance(ruling, Ruling) and ruling.outcome in LABELS and ruling.decided_by in _DECIDERS):
            cause = (
                f'The plugin "{name}" returned {ruling!r:.200}. It must return None, or a Ruling with one of the '
                f"outcomes {', '.join(LABELS)}, decided by one of {', '.join(_DECIDERS)}."
            )
            return case.verdict(Outcome.JUDGE_FAILED, None, cause)
        reason = str(ruling.reason or "The plugin gave no reason.")
        return case.verdict(Outcome(ruling.outcome), DecidedBy(ruling.decided_by), reason)


def _construct(plugin: Plugin) -> JudgePlugin:
    factory, version = load_plugin(plugin.name)
    if version != plugin.version:
        raise InputError(
            f'This grading began under version {plugin.version} of the plugin "{plugin.name}", and the judge has '
            f"{version}. Install one version on every machine, then run again."
        )
    try:
        return factory(**json.loads(plugin.options_json or "{}"))
    except AssayError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f'The plugin "{plugin.name}" could not start: {error!r:.500}. Check its options, then run again.'
        ) from error
