"""A marking scheme as people type it into a cell: which lines are criteria, and what each is worth."""

import re
from typing import NamedTuple

from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.kinds.rubric import Criterion

_NUMERALS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "两": 2}
_NUMERALS |= {numeral: n for n, numeral in enumerate("一二三四五", 1)}
_DIGITS = r"\d{1,6}(?:[.,．]\d{1,2})?"
_COUNT = rf"(?:{_DIGITS}|\b(?:one|two|three|four|five)\b|[一二两三四五])"
_MINUS = r"[-−–－]|扣除?|减|(?:deduct|subtract|lose|minus|penalty:?) "
_N = rf"(?:(?P<minus>{_MINUS})|[+＋])?(?P<n>{_COUNT})"
_BARE = rf"(?:(?P<minus>[-−–－])|[+＋])?(?P<n>{_DIGITS})"
_UNIT = r" ?(?:(?:marks?|points?|pts?)\b|分)"
_OPEN, _CLOSE, _END = r"[(（\[【] ?", r"\.? ?[)）\]】]", r"[ .;,。；，]{0,4}$"
_DASH = r"(?: ?[:：|=]| [-–—] | ?—{1,2})"
_GIVE = r"(?:(?:award|give) )?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_COLON = _pattern(rf"^{_BARE}(?![:：]\d){_DASH}")
_LISTED = (
    _pattern(rf"{_OPEN}{_N}{_UNIT}{_CLOSE}"),
    _pattern(rf"^{_N}{_UNIT}\.?{_DASH}"),
    _pattern(rf"(?:{_DASH}|[,，]|\.{{3}}|…{{1,2}}) ?{_N}{_UNIT}{_END}"),
    _pattern(rf"{_OPEN}(?=[-−–－+＋]){_BARE}{_CLOSE}{_END}"),
    _COLON,
)
_IN_A_SENTENCE = (
    _pattern(rf"^{_GIVE}{_N}{_UNIT} (?:for|if|when)\b"),
    _pattern(
        rf"[,，]? ?(?:(?:[即均皆]?可|则)?(?:[得给计记加]|(?=[扣减]))"
        rf"|\b(?:earns|gets|scores|is worth) ){_N}{_UNIT}{_END}"
    ),
)
# "Cites equation (2)" and "names 3 points" have no points. These count only where every line has some.
_LIKELY = (
    _pattern(rf"{_OPEN}{_BARE}{_CLOSE}{_END}"),
    _pattern(rf"^{_OPEN}{_BARE}{_CLOSE}"),
    _pattern(rf"(?<![\d.]){_N}{_UNIT}{_END}"),
    _pattern(rf"^{_N}{_UNIT}[ ,，]"),
    _pattern(rf"^(?=[-−–－+＋]){_BARE} "),
    _pattern(rf" (?=[-−–－+＋]){_BARE}{_END}"),
)
_ANY_POINTS = _pattern(
    rf"{_COUNT} ?(?:(?:marks?|pts?)\b|points?\b(?= for| if| each)|(?<=\d)分(?![钟子别之类解析布贝米]))"
)
_LOOSE_NUMBER = _pattern(rf"^{_DIGITS}[ ,，]|[:：=|–—-] ?{_DIGITS}%?{_END}|{_OPEN}{_DIGITS} ?[%％]{_CLOSE}")
_EARNS_NOTHING = _pattern(rf"[:：]$|(?<![\d.])0{_UNIT}{_END}")
_TAB = _pattern(r"(?<=\d)\t")
_MARKER = _pattern(
    r"(?:[-–*] |-(?=[^\W\d])|[•·●▪◦○■□✓√]|[①-⑳]"
    r"|(?:\d{1,2}|(?-i:[a-h])|[一二三四五六七八九十])(?:[)）、]|[.．](?!\d|[a-z]\.))) ?"
)
_ORDINAL = _pattern(r"[(（\[]?(\d{1,2})(?:[)）\]]| ?[:：]| [-–—] )")
_NEXT_NUMBER = _pattern(r"(?=[①-⑳•])|(?<=[;；。.\s])(?=[(（]?\d{1,2}(?:[)）、]|[.．](?: |(?=[^\x00-\x7f]))))")
_NEXT_CLAUSE = _pattern(
    rf"[;；。]|(?<!e\.g)(?<!i\.e)\. (?=(?-i:[A-Z\d]))|(?:,? and|,) (?={_GIVE}{_COUNT}{_UNIT} (?:for|if)\b)"
    r"|(?:(?<=\d分)|(?<=\d[)）\]]))[,，、]"
)
_AFTER_POINTS = _pattern(r"(?<=分[)）])[,，、]?|(?:(?<=marks\))|(?<=mark\))|(?<=points\))|(?<=point\))),")
_TOTAL = _pattern(
    rf"^(?:{_OPEN})?(?:total(?: marks| points)?|max(?:imum)?|out of|本?题?(?:满分|总分|共计?|合计))[:： ]{{0,2}}"
    rf"(?P<n>{_DIGITS})(?:{_UNIT})?(?:{_CLOSE})?[:：]?{_END}"
)
_EACH = _pattern(
    rf"^(?:{_OPEN})?(?:{_GIVE}{_COUNT}{_UNIT} (?:each|(?:for each|per) point)|每[点条项个]得?{_COUNT}分)\W*$"
)
_GUIDANCE = _pattern(
    r"^(?:also |do not |don['’]t )?(?:accept|allow|ignore|reject|condone|penali[sz]e|award|otherwise)\b"
    r"|^(?:note|nb)\b ?:|^no (?:credit|marks?)\b|\b(?:is|are) (?:also |not )?(?:acceptable|accepted|fine|ok|enough)\b"
    r"|^(?:注意?|说明)[:：]|^否则|[也亦]可(?![以能逆])|也算|也对|不[给得扣]分|酌情|不接受|算[对错]"
)
_LENIENT = _pattern(rf"[均皆即]可{_END}")
_NOT_A_SUM = _pattern(
    rf"^(?:{_GIVE}{_COUNT}{_UNIT} (?:each )?for )?any (?:{_COUNT}) (?:of|from)\b"
    rf"|\bup to (?:a max\w* of )?{_COUNT}{_UNIT}"
    rf"|^(?:level |band )?\d+ ?[-–~～] ?\d+(?:{_UNIT}|[:：])|^(?:level|band) \d|任[答选意写]出?{_COUNT}[点条项个]"
    rf"|(?:最多|最高|至多)[得给扣]?{_COUNT}分|{_COUNT}{_UNIT} (?:for each|each for|per)\b|每.{{1,12}}{_COUNT}分"
)
_LEVEL = _pattern(r"^(?:only\b|若?[只仅]|partial|partly|mostly|excellent\b|poor\b|部分正确|基本正确|优秀|良好)")
_WAY_OUT = 'Write one criterion a line, as "+2: names the phase"'


class Scheme(NamedTuple):
    criteria: list[Criterion]
    guidance: str
    """The lines that tell how to mark, and earn nothing themselves."""
    has_points: bool
    is_list: bool
    """Its lines are numbered or bulleted, or have their points set apart."""


class _Line(NamedTuple):
    text: str
    points: float | None = None
    listed: bool = False


def read_scheme(text: str) -> Scheme:
    """Raises `RowError` where two readings would give different scores."""
    typed = _pieces(text)
    totals = [_number(found) for found in map(_TOTAL.match, typed) if found]
    typed = [line for line in typed if not (_TOTAL.match(line) or _EACH.match(line))]
    if capped := next(filter(_NOT_A_SUM.search, typed), None):
        raise RowError(f"{quoted(capped)} is a level, a cap or a rate, and Assay adds criteria up. {_WAY_OUT}")
    lines = _with_points(_unnumbered(typed))
    has_points = any(line.points is not None for line in lines)
    criteria, guidance = [], []
    for line, whole in zip(lines, typed, strict=True):
        if line.points:
            criteria.append(Criterion(line.text, line.points))
        elif line.points == 0 or _is_aside(line.text) or (not line.listed and _LENIENT.search(line.text)):
            guidance.append(whole)
        elif has_points:
            raise RowError(f"{quoted(whole)} has no points, and other lines have. {_WAY_OUT}")
        else:
            criteria.append(Criterion(line.text.rstrip(";；。"), 1))
    _check_sum(criteria, lines, totals if has_points else [])
    return Scheme(criteria, "\n".join(guidance), has_points, any(line.listed for line in lines))


def is_laid_out(text: str) -> bool:
    """Whether it was typed as a list, and not as prose."""
    lines = [trimmed(line) for line in text.splitlines()]
    return any(_MARKER.match(line) or any(form.search(line) for form in _LISTED) for line in lines)


def _pieces(text: str) -> list[str]:
    """Its lines, or the parts of a list that was typed on one line."""
    lines: list[str] = []
    for typed in filter(trimmed, text.splitlines()):
        line = " ".join(_TAB.sub(": ", trimmed(typed)).split())
        is_wrapped = typed[0].isspace() and not (_MARKER.match(line) or _ORDINAL.match(line) or _has_points(line))
        if lines and is_wrapped and (_MARKER.match(lines[-1]) or _COLON.match(lines[-1])):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return [piece for line in lines for piece in _parts(line)]


def _parts(line: str) -> list[str]:
    numbered = [part for part in map(trimmed, _NEXT_NUMBER.split(line)) if part]
    from_one = len(numbered) > 1 and any(re.match(r"[①•]|[(（]?1\D", part) for part in numbered[:2])
    if from_one and all(_MARKER.match(part) or _ORDINAL.match(part) or _is_aside(part) for part in numbered):
        return numbered
    # "（2分）" ends its criterion, unless the line begins with it.
    marked = line if _LISTED[0].match(_unnumbered([line])[0].text) else _AFTER_POINTS.sub("；", line)
    clauses = [part for part in map(trimmed, _NEXT_CLAUSE.split(marked)) if part]
    if sum(_has_points(clause) or any(form.search(clause) for form in _LIKELY) for clause in clauses) > 1:
        return clauses
    return clauses if len(clauses) > 1 and _has_points(clauses[0]) and all(map(_is_aside, clauses[1:])) else [line]


def _unnumbered(typed: list[str]) -> list[_Line]:
    """A leading "(1)" or "1:" numbers its line only in a run of 1, 2, 3."""
    found = {at: ordinal for at, line in enumerate(typed) if (ordinal := _ORDINAL.match(line))}
    counts = [int(ordinal[1]) for ordinal in found.values()] == list(range(1, len(found) + 1))
    colons = [at for at in found if _COLON.match(typed[at]) and not _has_points(typed[at][found[at].end() :])]
    if counts and len(colons) > 2:
        raise RowError(f'"1:", "2:" and "3:" may be points or may number the lines. {_WAY_OUT}, or number them as "1."')
    lines = []
    for at, line in enumerate(typed):
        marker = found[at] if counts and at in found and at not in colons else _MARKER.match(line)
        lines.append(_Line(trimmed(line[marker.end() :]), None, True) if marker else _Line(line))
    return lines


def _with_points(lines: list[_Line]) -> list[_Line]:
    surely = [_valued(line, (*_LISTED, *_IN_A_SENTENCE)) for line in lines]
    likely = [_valued(line, _LIKELY) if line.points is None else line for line in surely]
    counted = [line for line in likely if line.points is not None or not _is_aside(line.text)]
    if len(counted) > 1 and all(line.points is not None for line in counted):
        surely = likely
    elif len(counted) > 1 and all(line.points is None and _LOOSE_NUMBER.search(line.text) for line in counted):
        raise RowError(f"the number in {quoted(counted[0].text)} may be its points or part of it. {_WAY_OUT}")
    for line in surely:
        if _ANY_POINTS.search(line.text) and (line.points is not None or not _EARNS_NOTHING.search(line.text)):
            raise RowError(f"it is not plain what the points in {quoted(line.text)} are for. {_WAY_OUT}")
        if line.points and not line.text:
            raise RowError(f"a line has points and no criterion. {_WAY_OUT}")
    return surely


def _valued(line: _Line, forms: tuple[re.Pattern[str], ...]) -> _Line:
    for form in forms:
        if found := form.search(line.text):
            rest = f"{line.text[: found.start()].rstrip()} {line.text[found.end() :].lstrip()}".strip(" :：,，;；。.")
            points = -_number(found) if found["minus"] else _number(found)
            return _Line(rest, points, line.listed or form not in _IN_A_SENTENCE)
    return line


def _check_sum(criteria: list[Criterion], lines: list[_Line], totals: list[float]) -> None:
    earned = [points for _, points in criteria if points > 0]
    if totals and abs(sum(earned) - totals[0]) > 1e-9:
        raise RowError(f"the criteria add up to {sum(earned):g}, and not to the stated {totals[0]:g}. {_WAY_OUT}")
    marks = any(line.points == 0 or (line.points and _LEVEL.match(line.text)) for line in lines)
    if marks and 1 < len(earned) == len(set(earned)):
        raise RowError(f"the lines look like levels of which one applies, and Assay adds criteria up. {_WAY_OUT}")


def _has_points(text: str) -> bool:
    return any(form.search(text) for form in (*_LISTED, *_IN_A_SENTENCE))


def _is_aside(text: str) -> bool:
    return text.endswith((":", "：")) or bool(_GUIDANCE.search(text))


def _number(found: re.Match[str]) -> float:
    return _NUMERALS.get(found["n"].lower()) or float(re.sub("[,．]", ".", found["n"]))
