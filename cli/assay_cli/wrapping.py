"""Wraps a message for the terminal, so that a path or a command in it can still be copied."""

import os
import re
import sys
from pathlib import Path

_KEPT_WHOLE = (
    r"`[^`]*`",
    r'"[^"]*"',
    r"(?<!\w)'[^']*'",
    r"(?<=: )assay .*?(?=\. |$)",  # To stop it: assay cancel exam
    r"--[a-z-]+ [A-Z]{2,}",  # --column NAME=passage
)


def wrapped(message: str) -> str:
    """A log or a pipe gets one line, which `grep` can find."""
    width = os.get_terminal_size(sys.stderr.fileno()).columns if sys.stderr.isatty() else 0
    if not width:
        return message
    from rich.cells import cell_len

    # Only the command line and the environment can tell that a space is part of a path.
    typed = [word.partition("=")[2] if word.startswith("--") else word for word in sys.argv[1:]]
    typed += [os.environ.get(name, "") for name in ("PWD", "HOME", "ASSAY_HOME")]
    paths = {form for text in typed for form in (text, str(Path(text)), Path(text).name) if " " in form}
    whole = "|".join([*map(re.escape, sorted(paths, key=len, reverse=True)), *_KEPT_WHOLE])
    lines = [""]
    for gap, word in re.findall(rf"( *)((?:{whole}|[^ ])+)", message):
        if lines[-1] and cell_len(lines[-1] + gap + word) > width:
            lines.append(word)
        else:
            lines[-1] += gap + word
    return "\n".join(lines)
