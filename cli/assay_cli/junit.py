"""A gate as JUnit XML, which CI services show as test results."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from assay.errors import AssayError, InputError
from assay.v1.comparisons_pb2 import Gate
from assay_cli.tables.gate import check_name, subject
from assay_cli.tables.text import safe

_NOT_XML = re.compile(r"[\ufffe\uffff]")


def write_checks(path: Path, gate: Gate) -> None:
    suite = _suite(gate.run, tests=len(gate.checks), failures=sum(not check.passed for check in gate.checks), errors=0)
    for check in gate.checks:
        case = SubElement(suite, "testcase", classname=_text(subject(gate, check)), name=_text(check_name(check)))
        message = _text(check.message)
        if check.passed:
            SubElement(case, "system-out").text = message
        else:
            SubElement(case, "failure", type=check.kind, message=message).text = message
    if gate.notes:
        SubElement(suite, "system-out").text = "\n".join(map(_text, gate.notes))
    _write(path, suite)


def write_refusal(path: Path, run: str, error: AssayError) -> None:
    suite, message = _suite(run, tests=1, failures=0, errors=1), _text(str(error))
    case = SubElement(suite, "testcase", classname=_text(run), name="gate")
    SubElement(case, "error", type=type(error).__name__, message=message).text = message
    _write(path, suite)


def _suite(run: str, **counts: int) -> Element:
    return Element("testsuite", {"name": _text(f"assay gate {run}")} | {key: str(n) for key, n in counts.items()})


def _text(text: str) -> str:
    """XML has no way to hold most control characters, even escaped."""
    return _NOT_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), safe(text).plain)


def _write(path: Path, suite: Element) -> None:
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Give --junit another file.") from None
