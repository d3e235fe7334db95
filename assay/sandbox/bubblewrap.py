"""Starts a sandbox, keeps its time, and reads its report."""

import itertools
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from assay.messages import msg
from assay.sandbox.inside.limits import FILES, SECONDS

_WALL_SECONDS, _TICK = 300, 0.2
# Ids that Linux distributions give to nobody. Each sandbox has its own, as threads are counted by user.
_USERS = range(60578, 61184)
_started = itertools.count(os.getpid())
_SYSTEM = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo")


class SandboxError(Exception):
    """The sandbox failed, which says nothing about the code in it."""


class Report(NamedTuple):
    tests: dict[int, tuple[str, str]]
    """Of each test that ran: its error, which is empty if it passed, and what the code last returned."""
    ending: dict[str, Any]
    """One of `finished`, `error`, `exited`, `timed_out` and `missing`."""


def run_tests(job: Mapping[str, object], wanted: Callable[[], bool] = lambda: True) -> Report:
    """`job` has the arguments of `run` in `inside/runner.py`. The sandbox dies with the calling thread."""
    try:
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(json.dumps(job).encode())
            given.seek(0)
            with subprocess.Popen(
                _command(), stdin=given, stdout=output, stderr=subprocess.PIPE, env={}, start_new_session=True
            ) as process:
                try:
                    in_time = _wait(process, wanted)
                finally:
                    process.kill()
                complaint = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            output.seek(0)
            steps = [json.loads(line) for line in output if line.endswith(b"\n")]
    except (OSError, ValueError) as error:
        raise SandboxError(str(error)) from error
    tests: dict[int, tuple[str, str]] = {}
    for step in steps:
        # A test in a function that is called twice must pass both times.
        if "test" in step and not tests.get(step["test"], ("",))[0]:
            tests[step["test"]] = step["reason"], step["got"]
    ending = steps[-1] if steps else {}
    if ending.keys() & {"finished", "error", "exited", "missing"}:
        return Report(tests, ending)
    if steps and not in_time:
        return Report(tests, {"timed_out": True})
    raise SandboxError(ending.get("fault") or complaint[:300] or f"it ended with status {process.returncode}")


def sandbox_problem() -> str:
    """Why no code can be run on this machine, with the way out. Empty if a trial passes."""
    if sys.platform != "linux":
        return msg("Code runs only in a sandbox, which needs Linux. Use a Linux machine, a virtual one or WSL 2.")
    if not shutil.which("bwrap"):
        return msg(
            "Code runs only in a sandbox, and the judge's machine has none. Install bubblewrap 0.7 or later there: "
            "apt install bubblewrap, dnf install bubblewrap, or conda install -c conda-forge bubblewrap."
        )
    trial = {"reply": "import bisect\nf = abs", "tests": "assert f(-1) == 1", "names": ["f"]}
    try:
        ending = run_tests(trial | {"prompt": "", "others": [], "imports": []}).ending
        cause = "" if "finished" in ending else str(ending)
    except SandboxError as error:
        cause = str(error).rstrip(".")
    if any(word in cause for word in ("namespace", "uid map", "not permitted", "make / slave")):
        return msg(
            "Code runs only in a sandbox, and the judge's machine refuses bubblewrap its namespaces ({cause}). "
            "Set the sysctl user.max_user_namespaces above 0, and kernel.unprivileged_userns_clone to 1. "
            "Ubuntu 24.04 needs an AppArmor profile for bwrap, and a container needs the settings in docs/code.md.",
            cause=cause,
        )
    return cause and msg(
        "Code runs only in a sandbox, and the judge's does not work ({cause}). "
        "It needs bubblewrap 0.7 or later, on x86-64 or ARM64.",
        cause=cause,
    )


def _command() -> list[str]:
    """Only libraries are mounted, and under other names: Python may be in a home folder, or beside a project's keys."""
    packages = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    mounts = {
        **{path: path for path in _SYSTEM},
        **{f"/python/{name}": f"{sys.base_prefix}/{name}" for name in ("lib", "lib64")},
        **{f"/packages/{number}": path for number, path in enumerate(packages)},
        "/python/bin/python": str(python),
        "/assay/inside": str(Path(__file__).with_name("inside")),
    }
    mounts = {inner: outer for inner, outer in mounts.items() if os.access(outer, os.R_OK)}
    environment = {
        "PYTHONHOME": "/python",
        "PYTHONPATH": "/assay",
        "LD_LIBRARY_PATH": "/python/lib",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "HOME": "/tmp",
        # Each thread's arena and buffers would count against the limit on memory.
        "MALLOC_ARENA_MAX": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    # Root needs no user namespace, and in one it could not become another user.
    user = "--cap-drop ALL --cap-add CAP_SETUID --cap-add CAP_SETGID" if os.getuid() == 0 else "--unshare-user"
    return [
        shutil.which("bwrap") or "bwrap",
        *f"{user} --unshare-ipc --unshare-pid --unshare-net --unshare-uts --hostname sandbox".split(),
        *("--die-with-parent", "--new-session"),
        *(word for folder in sorted({str(Path(path).parent) for path in mounts}) for word in ("--dir", folder)),
        *(word for inner, outer in mounts.items() for word in ("--ro-bind", outer, inner)),
        *(word for pair in environment.items() for word in ("--setenv", *pair)),
        *f"--dev /dev --remount-ro /dev --perms 1777 --size {FILES} --tmpfs /tmp --remount-ro / --chdir /tmp".split(),
        *("/python/bin/python", "-S", "-P", "-W", "ignore", "-m", "inside.runner"),
        str(_USERS[next(_started) % len(_USERS)]),
        *(path for path in mounts if path.startswith("/packages")),
    ]


def _wait(process: subprocess.Popen[bytes], wanted: Callable[[], bool]) -> bool:
    """False if the code used up its time."""
    began, asleep = time.monotonic(), 0.0
    while wanted() and time.monotonic() - began < _WALL_SECONDS:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_TICK)
            return True
        with suppress(psutil.NoSuchProcess):
            inside = psutil.Process(process.pid).children(recursive=True)
            states = {psutil.Process(thread.id).status() for one in inside for thread in one.threads()}
            asleep += _TICK * states.isdisjoint((psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP))
            if max(asleep, sum(sum(one.cpu_times()[:2]) for one in inside)) > SECONDS:
                return False
    raise SandboxError("the machine is too busy to run it")
