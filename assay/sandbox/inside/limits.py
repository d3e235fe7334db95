"""The limits that each process in the sandbox puts on itself, and cannot lift again."""

import ctypes
import errno
import os
import struct

MB = 2**20
SECONDS = 10
"""Of CPU time, and as many again of sleep. Waiting for a core counts as neither."""
MEMORY = 1024 * MB
FILES = 64 * MB
THREADS = 64

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# System calls by their numbers on those two.
_CLONE, _CLONE3 = (56, 220), 435
_PRLIMIT, _RLIMIT_CPU = (302, 261), 0
_FORBIDDEN = {
    # With no more processes, the limits on memory and time are totals.
    "fork": (57, None),
    "vfork": (58, None),
    "unshare": (272, 97),
    # These reach into the tests' process.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_open": (434, 434),
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    # With these, code could have itself killed, which would pass for the sandbox's failure.
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "timer_create": (222, 107),
    "setrlimit": (160, 164),
    # These hold memory that RLIMIT_AS does not count.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "memfd_create": (319, 279),
    "io_uring_setup": (425, 425),
    # The kernel's keyrings are in no namespace.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _FAIL = 0x7FFF0000, 0x50000
_X32, _CLONE_THREAD = 0x40000000, 0x10000
_PR_SET_SECCOMP, _FILTER = 22, 2


def leave_root(user: int) -> None:
    """RLIMIT_NPROC does not bind root."""
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)


def confine() -> None:
    import resource  # Windows has none, and the judge reads the limits above.

    for limit, most in (
        (resource.RLIMIT_AS, MEMORY),
        (resource.RLIMIT_FSIZE, FILES),
        (resource.RLIMIT_NPROC, THREADS),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
        # The judge keeps the time. This is for when it is itself held up.
        (resource.RLIMIT_CPU, 3 * SECONDS),
    ):
        resource.setrlimit(limit, (most, most))
    steps = _seccomp_filter()
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_FILTER), program):
        raise OSError(ctypes.get_errno(), "the kernel refused a seccomp filter")


def _seccomp_filter() -> list[tuple[int, int, int, int]]:
    """Classic BPF. Each step is an operation, the steps to skip if it holds and if not, and an operand."""
    column, architecture = _ARCHITECTURES[os.uname().machine]
    refuse, allow = (_RETURN, 0, 0, _FAIL | errno.EPERM), (_RETURN, 0, 0, _ALLOW)
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), refuse]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_ANY_BIT, 0, 1, _X32), refuse]
    for numbers in _FORBIDDEN.values():
        if number := numbers[column]:
            steps += [(_IF_EQUAL, 0, 1, number), refuse]
    # libc sets limits with prlimit. Those of the tests' process, and that on time, would end in a kill.
    steps += [(_IF_EQUAL, 0, 6, _PRLIMIT[column]), (_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 2, 0)]
    steps += [(_LOAD, 0, 0, _SECOND_ARGUMENT), (_IF_EQUAL, 0, 1, _RLIMIT_CPU), refuse, allow]
    # A filter cannot read clone3's flags. Told that there is no such call, libc starts threads with clone.
    steps += [(_IF_EQUAL, 0, 1, _CLONE3), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    steps += [(_IF_EQUAL, 0, 3, _CLONE[column]), (_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_ANY_BIT, 1, 0, _CLONE_THREAD)]
    return [*steps, refuse, allow]
