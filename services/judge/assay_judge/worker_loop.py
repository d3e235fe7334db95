"""A child process: one answer for each line of input, under limits of processor time and memory."""

import json
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

_MOST_BYTES = 1 << 30


def _watch(parent: int) -> None:
    """macOS enforces no limit on address space, and tells no process of its parent's death."""
    unit = 1 if sys.platform == "darwin" else 1024
    start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    while os.getppid() == parent:
        if (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - start) * unit > _MOST_BYTES:
            os.kill(os.getpid(), signal.SIGPROF)
        time.sleep(0.1)
    os._exit(0)


def serve(answer: Callable[..., str]) -> None:
    parent, seconds = int(sys.argv[1]), float(sys.argv[2])
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (2 * _MOST_BYTES, 2 * _MOST_BYTES))
    # Left to its default action, the signal ends the process even in the middle of one long multiplication.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        result = answer(*json.loads(line))
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(result, flush=True)
