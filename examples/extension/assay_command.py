"""An example of a target from another package. docs/extending.md describes it."""

import asyncio
import shutil
from collections.abc import Sequence
from subprocess import PIPE
from tempfile import TemporaryFile

from assay import InputError
from assay.plugins import Attempt, Fault, FaultKind, text_of
from assay.v1.domain_pb2 import ChatMessage, Endpoint

TRY_AGAIN = 75
"""The exit status that sysexits.h calls EX_TEMPFAIL."""


class CommandTarget:
    """Evaluates a program that reads a prompt from its standard input and prints its reply."""

    def __init__(self, endpoint: Endpoint, command: list[str]) -> None:
        if not (isinstance(command, list) and command and shutil.which(command[0])):
            raise InputError('`command` must be a list that starts with a program, as in ["python", "agent.py"]')
        self._command = command

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> str:
        # A pipe would break if the program ended without reading it all.
        with TemporaryFile() as prompt:
            prompt.write("\n\n".join(map(text_of, messages)).encode())
            prompt.seek(0)
            process = await asyncio.create_subprocess_exec(*self._command, stdin=prompt, stdout=PIPE, stderr=PIPE)
        try:
            reply, errors = await process.communicate()
        finally:
            # Assay cancels a call that runs out of time.
            if process.returncode is None:
                process.kill()
                await process.wait()
        if process.returncode:
            kind = FaultKind.TRANSIENT if process.returncode == TRY_AGAIN else FaultKind.REQUEST
            raise Fault(kind, f"exit status {process.returncode}: {errors.decode(errors='replace')[-200:]}")
        return reply.decode()
