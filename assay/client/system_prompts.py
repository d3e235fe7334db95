"""What `--system-prompt` stands for: a text or a file, with or without a name."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from assay.domain.limits import SYSTEM_PROMPT_BYTES
from assay.domain.text import printable, quoted
from assay.encoding import text_of
from assay.errors import InputError
from assay.v1.runs_pb2 import SystemPrompt

Prompt = str | os.PathLike[str]

_NAMED = re.compile(r"([\w.-]{1,40})=(.*)", re.DOTALL)
_FILE_NAME = re.compile(r"[!-~]*[/\\][!-~]*|[^\n]{1,200}\.(?:txt|md|prompt)", re.IGNORECASE)


def system_prompts(given: Prompt | Iterable[Prompt] | Mapping[str, Prompt]) -> list[SystemPrompt]:
    """Of several, one without a name takes its file's, or else its number."""
    if isinstance(given, Mapping):
        return [SystemPrompt(name=str(name), text=_text(prompt)) for name, prompt in given.items()]
    listed = [given] if isinstance(given, str | os.PathLike) else list(given)
    prompts = []
    for number, prompt in enumerate(listed, 1):
        if isinstance(prompt, str) and not _is_file(prompt) and (found := _NAMED.fullmatch(prompt)):
            prompts.append(SystemPrompt(name=found[1], text=_text(found[2])))
        else:
            name = Path(prompt).stem if _is_file(prompt) else str(number) if prompt else "none"
            prompts.append(SystemPrompt(name=name if len(listed) > 1 else "", text=_text(prompt)))
    return prompts


def _is_file(prompt: Prompt) -> bool:
    return not isinstance(prompt, str) or os.path.isfile(os.path.expanduser(prompt))  # noqa: PTH111, PTH113


def _text(prompt: Prompt) -> str:
    shown = printable(os.fspath(prompt))
    if isinstance(prompt, str) and not _is_file(prompt):
        # A mistyped path would be sent as the prompt. A sentence may end in a file's name, but has more words.
        if _FILE_NAME.fullmatch(prompt) and prompt.count(" ") < 2:
            raise InputError(f"--system-prompt: there is no file {quoted(shown)}. Correct the path, or give the text.")
        return prompt.encode(errors="replace").decode()
    try:
        text = text_of(Path(prompt).expanduser(), shown, SYSTEM_PROMPT_BYTES, "Shorten the system prompt.").strip()
    except OSError as error:
        raise InputError(f"{shown}: {error.strerror}. Correct the path of the system prompt.") from None
    if not text:
        raise InputError(f'{shown}: the file is empty. Write the prompt in it, or give --system-prompt "" for none.')
    return text.replace("\r\n", "\n")
