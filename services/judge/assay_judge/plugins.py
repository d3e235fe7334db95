"""Runs judges and kinds from other packages, each on a thread of its own so that it need not be thread-safe."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache

import structlog

from assay.domain.vocabulary import LABELS, DecidedBy, Outcome
from assay.errors import AssayError, InputError
from assay.judges import load_plugin
from assay.kinds import Kind, version_of
from assay.messages import msg
from assay.models.fair_queue import FairSemaphore
from assay.models.faults import Withdrawn
from assay.plugins import JudgeCase, JudgePlugin, Ruling
from assay.v1.domain_pb2 import Item, Plugin, Verdict
from assay_judge.case import Case

log = structlog.get_logger()

_DECIDERS = tuple(decider for decider in DecidedBy if decider not in (DecidedBy.LABEL, DecidedBy.PERSON))


class Plugins:
    def __init__(self) -> None:
        self._hosts: dict[bytes | str, _Host] = {}

    async def verdict(self, case: Case, plugin: Plugin, wanted: Callable[[], bool]) -> Verdict:
        host = self._host(plugin.SerializeToString(), plugin.name, lambda: _construct(plugin))
        verdict = await host.verdict(case, wanted)
        return verdict or case.verdict(
            Outcome.UNDECIDED, None, msg('The plugin "{plugin}" gave no ruling.', plugin=plugin.name)
        )

    async def by_kind(self, case: Case, kind: Kind, version: str | None, wanted: Callable[[], bool]) -> Verdict | None:
        """`version` is that of the kind's package when the grading began."""
        _check_version(kind.name, version, version_of(kind.name))
        verdict = await self._host(kind.name, kind.name, lambda: kind).verdict(case, wanted)
        if verdict and verdict.decided_by:
            verdict.decided_by = DecidedBy.RULE
        return verdict

    def close(self) -> None:
        for host in self._hosts.values():
            host.close()

    def _host(self, identity: bytes | str, name: str, construct: Callable[[], JudgePlugin]) -> "_Host":
        if identity not in self._hosts:
            self._hosts[identity] = _Host(name, construct)
        return self._hosts[identity]


class _Host:
    def __init__(self, name: str, construct: Callable[[], JudgePlugin]) -> None:
        self._name, self._plugin = name, cache(construct)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=f"plugin-{name}")
        self._turn = FairSemaphore()

    async def verdict(self, case: Case, wanted: Callable[[], bool]) -> Verdict | None:
        # Cases wait here and not in the thread's queue, so that a pause or a cancellation still reaches them.
        async with self._turn.one_of(1, wanted):
            if not wanted():
                raise Withdrawn
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._grade, case)

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _grade(self, case: Case) -> Verdict | None:
        plugin, name, item = self._plugin(), self._name, Item()
        item.CopyFrom(case.item)
        try:
            said = tuple(map(copy, case.conversation))
            ruling = plugin.grade(JudgeCase(item, case.answer_text, case.stated_answer, said))
        except AssayError:
            raise
        except (Exception, SystemExit) as error:
            log.exception("plugin failed", plugin=name, item=case.item.id)
            return case.verdict(
                Outcome.JUDGE_FAILED, None, msg('The plugin "{name}" raised {error}.', name=name, error=repr(error))
            )
        if ruling is None:
            return None
        if not _is_valid(ruling):
            cause = (
                f'The plugin "{name}" returned {ruling!r:.200}. It must return None, or a Ruling with one of the '
                f"outcomes {', '.join(LABELS)}, decided by one of {', '.join(_DECIDERS)}, with a score from 0 to 1."
            )
            return case.verdict(Outcome.JUDGE_FAILED, None, cause)
        reason = str(ruling.reason or msg("The plugin gave no reason."))
        verdict = case.verdict(Outcome(ruling.outcome), DecidedBy(ruling.decided_by), reason)
        if ruling.score is not None:
            verdict.score = ruling.score
        return verdict


def _is_valid(ruling: object) -> bool:
    if not (isinstance(ruling, Ruling) and ruling.outcome in LABELS and ruling.decided_by in _DECIDERS):
        return False
    return ruling.score is None or (isinstance(ruling.score, int | float) and 0 <= ruling.score <= 1)


def _check_version(name: str, frozen: str | None, installed: str) -> None:
    if installed != frozen:
        raise InputError(
            f'This grading began under version {frozen} of the plugin "{name}", and the judge has '
            f"{installed}. Install one version on every machine, then run again."
        )


def _construct(plugin: Plugin) -> JudgePlugin:
    factory, version = load_plugin(plugin.name)
    _check_version(plugin.name, plugin.version, version)
    try:
        return factory(**json.loads(plugin.options_json or "{}"))
    except AssayError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f'The plugin "{plugin.name}" could not start: {error!r:.500}. Check its options, then run again.'
        ) from error
