"""Grades code by running the item's tests in a sandbox. No judge is asked."""

import re
from collections.abc import Callable
from importlib.util import find_spec

from assay.domain.thoughts import CLOSING, OPENING, WHOLE
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.kinds.code import own_solution, suite
from assay.messages import msg
from assay.sandbox.bubblewrap import Report, SandboxError
from assay.sandbox.inside.limits import SECONDS
from assay.v1.domain_pb2 import Item, Judge, Reply, ReplyCheck, Verdict
from assay_judge import rules
from assay_judge.case import Case, storable
from assay_judge.graders.base import Checkers, Grader
from assay_judge.text.abstention import abstains

_OPENS = re.compile(rf"\s*(?:{'|'.join(OPENING)})", re.IGNORECASE)
_CLOSES = re.compile("|".join(CLOSING), re.IGNORECASE)
_WHOLE = re.compile(WHOLE, re.IGNORECASE)
_CODE_BEFORE = re.compile(r"[\"'#][^\n]{0,200}\Z")
_HAS_CODE = re.compile(r"```|^[ \t]*+(?:def|return) ", re.MULTILINE)
_LINE_ENDS = re.compile(r"[ \t]*(?:\r?\n|```|\Z)")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
# Any other name may be the model's invention.
_WELL_KNOWN = {"numpy", "scipy", "pandas", "sympy", "mpmath", "networkx", "sortedcontainers", "regex", "dateutil"}


class CodeGrader(Grader):
    has_slow_checks = True

    def whole_text(self, item: Item, reply: Reply) -> tuple[str, bool]:
        """The usual cut trims indents, and takes a "</s>" or "<think>" in a string for a marker."""
        text = _after_reasoning(reply.text)
        return text or "", reply.cut_off or text is None

    async def check(self, case: Case, judge: Judge, checkers: Checkers, wanted: Callable[[], bool]) -> Verdict:
        tests = suite(case.item)
        job = {"prompt": tests.prompt, "tests": tests.source}
        needs = {"names": tests.names, "others": tests.others, "imports": tests.imports}
        try:
            report = await checkers.sandboxes.run({"reply": case.text, **job, **needs}, wanted)
            faults, solution = _faults(report), own_solution(case.item)
            # A reply that fails where the item's solution does not is wrong, whatever else is.
            if faults and _HAS_CODE.search(solution) and _HAS_CODE.search(case.text) and not case.cut_off:
                own = await checkers.sandboxes.run({"reply": solution, **job, **needs}, wanted)
                if faults.items() <= _faults(own).items():
                    cause = next(iter(faults.values()))[0]
                    reason = msg(
                        "The item's own solution fails in the same way ({cause}). Correct the item.", cause=cause
                    )
                    return case.verdict(Outcome.JUDGE_FAILED, None, reason)
        except SandboxError as error:
            return case.verdict(Outcome.JUDGE_FAILED, None, msg("The sandbox failed: {cause}.", cause=str(error)))
        if package := report.ending.get("missing"):
            reason = msg(
                'The item needs the package "{package}". Install it beside the judge, then run again.', package=package
            )
            return case.verdict(Outcome.JUDGE_FAILED, None, reason)
        absent = (found[1] for error, _ in faults.values() if (found := _NO_MODULE.match(error)))
        if package := next((name for name in absent if name in _WELL_KNOWN and not find_spec(name)), ""):
            reason = msg(
                'The reply needs the package "{package}". Install it beside the judge, then run again.', package=package
            )
            return case.verdict(Outcome.JUDGE_FAILED, None, reason)
        if "finished" in report.ending and not report.tests:
            return case.verdict(Outcome.JUDGE_FAILED, None, msg("None of the item's tests ran. Correct them."))
        verdict = _verdict(case, report, checks := _checks(tests.tests, report))
        verdict.checks.extend(checks)
        return verdict


def _after_reasoning(text: str) -> str | None:
    """None if the reasoning never ends."""
    if whole := _WHOLE.match(text):
        return None if whole["unclosed"] is not None else text[whole.end() :]
    opened = _OPENS.match(text)
    for closing in _CLOSES.finditer(text):
        # With no opening, either the chat template opened the block, or the marker is a part of the code.
        quoted = _CODE_BEFORE.search(text, max(0, closing.start() - 200), closing.start())
        if opened or (not closing[0].startswith("#") and (not quoted or _LINE_ENDS.match(text, closing.end()))):
            return text[closing.end() :]
    return None if opened else text


def _faults(report: Report) -> dict[int | None, tuple[str, str]]:
    """Each failed test's error and result, and under None an error outside them. Empty if the code hung or exited."""
    if "error" not in report.ending and "finished" not in report.ending:
        return {}
    faults: dict[int | None, tuple[str, str]] = {number: one for number, one in report.tests.items() if one[0]}
    return faults | {None: (report.ending["error"], "")} if "error" in report.ending else faults


def _checks(names: list[str], report: Report) -> list[ReplyCheck]:
    checks, stop = [], _stop(report)
    for number, name in enumerate(names):
        if number in report.tests:
            error, got = report.tests[number]
            reason = f"{error}. The code returned {got}" if got else error
            checks.append(ReplyCheck(name=storable(name), passed=not error, reason=storable(reason)))
        elif stop:
            checks.append(ReplyCheck(name=storable(name), passed=False, reason=storable(stop)))
    return checks


def _stop(report: Report) -> str:
    """Why the tests did not get to their end."""
    if "timed_out" in report.ending:
        return msg("The code took more than {seconds} seconds.", seconds=SECONDS)
    if "exited" in report.ending:
        return msg("The code exited or crashed before the tests were over.")
    return str(report.ending.get("error", ""))


def _verdict(case: Case, report: Report, checks: list[ReplyCheck]) -> Verdict:
    failed = [check for check in checks if not check.passed]
    if not (failed or _stop(report)):
        return case.verdict(Outcome.CORRECT, DecidedBy.RULE, msg("The code passes every test."))
    # A finished block had its chance, even if the words after it were cut off.
    if case.cut_off and not (report.tests and (fences := case.text.count("```")) and fences % 2 == 0):
        return rules.truncated(case)
    if not _HAS_CODE.search(case.text) and abstains(case.text):
        return case.verdict(Outcome.NOT_ATTEMPTED, DecidedBy.RULE, msg("The reply declines to answer."))
    reason = msg(
        "The code fails {failed} of {count} tests. {cause}",
        failed=len(failed),
        count=len(checks),
        cause=_stop(report) or failed[0].reason,
    )
    return case.verdict(Outcome.INCORRECT, DecidedBy.RULE, reason)


GRADER = CodeGrader
