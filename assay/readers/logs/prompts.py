"""Choice items, out of the prompts and targets that logs hold."""

import re
from string import ascii_uppercase

from assay.domain.json_values import RowError
from assay.readers.logs.entries import Entry

_OPTION = re.compile(r"^[ \t]*[(（]?([A-Z])[.．、)）:：][ \t]*", re.MULTILINE)
_KEY = re.compile(r"\s*\(?([A-Z](?:[,+ ]*[A-Z])*)\)?\.?\s*")
_OPTIONS_HEADING = re.compile(r"\n(?:选项|Options|Choices|Answer Choices)[:：]\s*\Z")


def lettered(texts: list[str]) -> dict[str, str]:
    if len(texts) > len(ascii_uppercase):
        raise RowError(f"there are {len(texts)} options, and Assay takes {len(ascii_uppercase)}. Leave the log out.")
    return dict(zip(ascii_uppercase, texts, strict=False))


def split_options(prompt: str) -> tuple[str, dict[str, str]]:
    """The text before the last run of lines lettered from A, and those lines. Earlier runs belong to examples."""
    best: list[re.Match[str]] = []
    run: list[re.Match[str]] = []
    for found in _OPTION.finditer(prompt):
        if found[1] == "A":
            run = [found]
        elif run and ord(found[1]) == ord(run[-1][1]) + 1:
            run.append(found)
            best = run
    if not best:
        return prompt, {}
    ends = [found.start() for found in best[1:]] + [(prompt + "\n").index("\n", best[-1].end())]
    options = {found[1]: prompt[found.end() : end].strip() for found, end in zip(best, ends, strict=True)}
    return _OPTIONS_HEADING.sub("", prompt[: best[0].start()]).strip(), options


def letters_of(target: str, options: dict[str, str]) -> str:
    """The target as letters joined with "+", or nothing if it does not name options."""
    found = _KEY.fullmatch(target)
    letters = re.findall("[A-Z]", found[1]) if found else []
    return "+".join(sorted(letters)) if len(options.keys() & letters) == len(letters) else ""


def as_choice(entry: Entry, prompt: str) -> bool:
    """Makes it a choice item if the prompt lists options and every reference names some."""
    question, options = split_options(prompt)
    keys = [letters_of(reference, options) for reference in entry.references]
    if not (question and keys and all(keys)):
        return False
    entry.question, entry.options, entry.references = question, options, keys
    return True
