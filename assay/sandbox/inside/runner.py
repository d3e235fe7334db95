"""Runs the tests of the job on standard input, and writes a line of JSON for each step to standard output."""

import ast
import json
import os
import random
import signal
import site
import sys
import types
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TextIO

from .limits import confine, leave_root
from .program import DEFINITIONS, IMPORTS, is_stub, parsed, program_of
from .remote import Ended, Solution, serve

_LONGEST_REASON = 300


def main() -> None:
    leave_root(int(sys.argv[1]))
    module = sys.modules["solution"] = types.ModuleType("solution")
    site.setquit()
    sys.path += sys.argv[2:]
    requests, answers = os.pipe(), os.pipe()
    # Before the job is read, so that the reply's process never holds the tests.
    if not (child := os.fork()):
        try:
            confine()
            _silence()
            os.close(requests[1])
            os.close(answers[0])
            serve(os.fdopen(requests[0], "rb"), os.fdopen(answers[1], "wb"), vars(module))
        finally:
            os._exit(1)
    os.close(requests[0])
    os.close(answers[1])
    confine()
    sys.setrecursionlimit(10_000)  # Pickling a linked list takes several levels for each node.
    job, report = json.load(sys.stdin), os.fdopen(os.dup(1), "w", buffering=1)
    solution = Solution(os.fdopen(requests[1], "wb"), os.fdopen(answers[0], "rb"))
    solution.receive()
    _silence()
    _Tests(solution, child, report, vars(module)).run(**job)
    os._exit(0)


def _silence() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    random.seed(0)


class _Tests:
    def __init__(self, solution: Solution, child: int, report: TextIO, namespace: dict[str, Any]) -> None:
        self._solution, self._child, self._report, self._namespace = solution, child, report, namespace

    def run(self, reply: str, prompt: str, tests: str, names: list[str], others: list[str], imports: list[str]) -> None:
        """`names` must come from the reply, `others` may, and `imports` are the packages that the item needs."""
        if missing := [name for name in imports if not find_spec(name)]:
            self._say(missing=missing[0])
            return
        tree = ast.parse(tests)
        given = parsed(prompt) or parsed(prompt.rstrip() + " pass") or ast.Module([], [])
        try:
            exec(compile(given, "prompt", "exec"), self._namespace)
            shared = [one for one in tree.body if isinstance(one, IMPORTS)]
            exec(compile(ast.Module([*shared], []), "tests", "exec"), self._namespace)
        except Exception as error:
            self._say(fault=_described(error))
            return
        # The tests keep the prompt's own helpers, whatever the reply makes of them.
        stubs = [one.name for one in given.body if isinstance(one, DEFINITIONS) and is_stub(one)]
        self._say(started=True)
        try:
            self._solution.ask("load", ast.unparse(given))
            for one in tree.body:
                if isinstance(one, (*IMPORTS, ast.ClassDef)):
                    with suppress(NameError):
                        self._solution.ask("load", ast.unparse(one))
            self._solution.ask("load", program_of(reply, prompt, names))
            self._take([*names, *stubs], others)
            self._namespace["__test__"] = self._test
            exec(compile(tree, "tests", "exec"), self._namespace)
            if self._solution.ended:
                raise Ended
            self._say(finished=True)
        except Ended:
            self._say(**self._how_it_ended())
        except (Exception, SystemExit) as error:
            self._say(error=_described(error))

    def _take(self, names: list[str], others: list[str]) -> None:
        for name in others:
            if name in sys.stdlib_module_names and name not in self._namespace:
                self._namespace[name] = import_module(name)
        for name in [*names, *(name for name in others if name not in self._namespace)]:
            self._namespace[name] = self._solution.ask("name", name)

    @contextmanager
    def _test(self, number: int) -> Iterator[None]:
        self._solution.last_result = ""
        try:
            yield
        except Exception as error:
            got = self._solution.last_result if isinstance(error, AssertionError) else ""
            self._say(test=number, reason=_described(error), got=got[:_LONGEST_REASON])
        else:
            if self._solution.ended:  # A test's bare `except` caught it.
                raise Ended
            self._say(test=number, reason="", got="")

    def _how_it_ended(self) -> dict[str, Any]:
        # Nothing in the sandbox may call `kill`, so SIGKILL came from outside, as when the machine is out of memory.
        status = os.waitpid(self._child, 0)[1]
        return {"fault": "it was killed"} if os.waitstatus_to_exitcode(status) == -signal.SIGKILL else {"exited": True}

    def _say(self, **step: Any) -> None:
        print(json.dumps(step), file=self._report)


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:_LONGEST_REASON]


if __name__ == "__main__":
    main()
