"""The child process that checks replies. Only a process can be stopped in the middle of a user's pattern."""

from collections.abc import Sequence
from typing import Any

from assay.messages import msg
from assay.messages.wire import encoded
from assay.v1.domain_pb2 import Verdict
from assay_judge.instructions.checks import Finding, check_named
from assay_judge.instructions.text import detectors
from assay_judge.worker_loop import serve


def checked(text: str, cut_off: bool, instructions: Sequence[tuple[str, dict[str, Any]]]) -> Verdict:
    """A verdict that has only its checks."""

    def counts(found: Finding) -> bool:
        return found.passed and (found.lasting or not cut_off)

    verdict, text = Verdict(), text.replace("\r\n", "\n")
    for name, arguments in instructions:
        check = check_named(name)
        strict = check(text, **arguments)
        loose = counts(strict) or any(counts(check(one, **arguments)) for one in _loose_variants(text))
        reason = strict.reason
        if strict.passed and not counts(strict):
            reason = msg("The reply was cut off, and its rest could have broken this")
        verdict.checks.add(name=name, passed=counts(strict), passed_loosely=loose, reason=reason)
        verdict.translatable.extend(encoded(reason))
    return verdict


def _loose_variants(text: str) -> set[str]:
    """Without the first line, the last line or the asterisks, in every combination."""
    lines = text.split("\n")
    shorter = {text, *("\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1]))}
    return {one for one in shorter | {one.replace("*", "") for one in shorter} if one.strip()} - {text}


if __name__ == "__main__":
    detectors()
    serve(lambda *request: checked(*request).SerializeToString().hex())
