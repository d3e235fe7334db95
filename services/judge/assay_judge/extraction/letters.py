"""Read the options named at one place in a reply: "B", "(a) and (c)", "B. cerium", "cerium"."""

import re
from typing import NamedTuple

from assay_judge.extraction.options import Options
from assay_judge.extraction.reader import mention
from assay_judge.text.tracing import Span

_OPENING = re.compile(
    r"""(?:[\s:"'\[【「{<>_~=#✅✓✔]|-(?!\d)|\.\.\.|…|\\boxed ?\{"""
    r"""|(?i:(?:both|only|(?:the )?(?:option|choice|letter)s?)\b)|选项){0,14}+"""
)
_LETTER = re.compile(
    r"""(?:\( ?)?(?P<run>[A-Z]{1,12}|[a-z]{1,6})(?![A-Za-z0-9])"""
    r"""(?P<closer>(?: ?[)\]】」}>"]|'(?![a-z])|_(?![\w{])){0,4})"""
    r"(?: ?选?项(?!目))?"
)
_BEFORE_TEXT = re.compile(r"""[ .:、,\-–—("]{0,4}""")
_APART = re.compile(r"[\n。]|[说称](?!\Z)")
_AFTER_TEXT = re.compile(r"""[)"}]{0,2}(?:[.。](?=[;\n]))?""")
_AND = r"(?:(?:and(?: also)?|also|as well as|(?:along|together) with|plus)\b|以?及|还有|[和与跟])"
_SEPARATOR = re.compile(
    rf" ?(?:(?P<soft>[,;] ?{_AND}?)|[、/&+|]|{_AND}|\.? ?\n)"
    r"|(?P<space>(?<=[\w)\]】]) |(?<=[)\]】])(?=[(\[【]))"
)
ENDED = re.compile(r""" ?(?:[\n.。;,!)\]】}"<(]|\Z)""")
_LINE_END = re.compile(r"""[ .。;!)\]】}"]{0,6}(?:\n|\Z)|["}]""")
_HEDGE = re.compile(
    r"(?: ?\([^()\n]{1,40}\))?[ ,(]{0,3}(?:(?:or|and/or|(?:or )?(?:maybe|possibly|perhaps))\b|或者?是?|还是|也可能是)"
    r" ?(?:option |选项)?(?:\\boxed\{)?\(?[A-Z](?![a-z])"
    r"| ?吗| ?\?|\.\.\. ?[A-Z]\b"
)
_NOTATION = re.compile(r" ?[=<>^_∩∪≈]|[-'][A-Za-z0-9]|\.[A-Z]\.|\([A-Za-z0-9]{1,3}\)| ?[+/] ?\d|[点区类型组国市省县公]")
_WORD_FOLLOWS = re.compile(r" (?!(?:because|since|as|and|or|is|are|with|which|for|but|given|based|due)\b)[a-z]")
_ABOUT_ALL = re.compile(
    r" ?(?:because|since|as\b|are (?:all |both )?(?:the )?(?:correct|right|true)"
    r"|[两二三四五]个?选?项|[都均]?是?正确|[:\-])"
)
_OWN_CLAUSE = re.compile(r" (?:is|was|would|does|has|can|cannot)\b")
_NEXT_LOWER = re.compile(r",? ?(?:and |、)?\(?[a-z]\)?(?:[,.、\n]|\Z)")
_GLOSS = re.compile(r" ?\([^()\n]{2,80}\)")
_MOST = 26


class Named(NamedTuple):
    """Options named side by side. `letters` is empty when they are hedged, contradictory or not on offer."""

    letters: str
    end: int
    by_letter: bool = True
    with_text: bool = False


class Chosen(NamedTuple):
    letters: str
    mentions: tuple[Span, ...]


def named_at(text: str, at: int, options: Options, *, multiple: bool) -> Named | None:
    """The options named from `at` onwards, or None if the words there name none."""
    first = _one_at(text, at, options)
    if first is None:
        return None
    group = _group(text, first, options, multiple=multiple)
    if group is None:
        return Named("", first.end)
    end = group[-1].end
    letters = "".join(one.letters for one in group)
    # Several options written out, or one to a line, are more often the item's list than a selection.
    listing = (
        not multiple
        and len(group) > 1
        and ("\n" in text[first.end : end] or (len(group) > 2 and first.with_text and first.by_letter))
    )
    unreadable = not all(one.letters for one in group) or not set(letters) <= set(options.letters)
    if listing or unreadable or _HEDGE.match(text, end):
        return Named("", end)
    if not first.by_letter and not (ENDED.match(text, end) or text.startswith((" because", " since"), end)):
        return None
    return Named("".join(sorted(set(letters))), end, first.by_letter)


def mention_of(named: Named, text: str, at: int) -> Span:
    """The words of what `named_at` found from `at` onwards."""
    return mention(text, _past(_OPENING, text, at), named.end)


def _group(text: str, first: Named, options: Options, *, multiple: bool) -> list[Named] | None:
    group, joints = [first], []
    while len(group) < _MOST:
        at = group[-1].end
        joint = (multiple and _SEPARATOR.match(text, _past(_GLOSS, text, at))) or _SEPARATOR.match(text, at)
        if not joint:
            break
        following = _one_at(text, joint.end(), options)
        if following is None or not following.letters or not set(following.letters) <= set(options.letters):
            break
        if following.by_letter != first.by_letter or any(following.letters in one.letters for one in group):
            break
        new_line = "\n" in text[group[-1].end : joint.end() + 2]
        same_form = following.with_text == first.with_text and following.letters > group[-1].letters
        if new_line and not (same_form and _LINE_END.match(text, following.end)):
            break
        group.append(following)
        joints.append(joint)
    end = group[-1].end
    if not joints or ENDED.match(text, end) or _ABOUT_ALL.match(text, end):
        return group
    # Prose goes on, so the later letters may open a clause of their own: "B, A is too heavy".
    soft = [n for n, joint in enumerate(joints, 1) if joint["soft"] or joint["space"]]
    if soft:
        return group[: soft[0]] if len(soft) == 1 else None
    return group[:-1] if _OWN_CLAUSE.match(text, end) and len(group) == 2 and "and" in joints[0][0] else group


def _one_at(text: str, at: int, options: Options) -> Named | None:
    at = _past(_OPENING, text, at)
    match = _LETTER.match(text, at)
    if match and len(match["run"]) == 1:
        letter = match["run"].upper()
        for start in (_past(_BEFORE_TEXT, text, match.end()), match.end() + 1):
            end = options.end_of(letter, text, start)
            if end and _may_be_its_text(match, start, options.texts[letter]):
                return Named(letter, _past(_AFTER_TEXT, text, end), with_text=True)
    written = options.written_at(text, at)
    if written is None and text.startswith(("the ", "an "), at):
        written = options.written_at(text, text.index(" ", at) + 1)
    if not (written and ENDED.match(text, written[1])):
        written = options.valued_at(text, at) or written
    if written and not (match and len(match["run"]) == 1 and written[1] <= match.end()):
        if match and match.end() >= written[1] and set(match["run"]) <= set(options.letters):
            return Named("", written[1])  # "AB" could be two letters or one option's text.
        return Named(written[0], written[1], with_text=True, by_letter=False)
    if match is None or not _is_letters(match, options):
        return None
    if len(match["run"]) == 1 and _has_another_text(match, options):
        return Named("", match.end())
    return Named(match["run"].upper(), match.end())


def _has_another_text(letter: re.Match[str], options: Options) -> bool:
    text = letter.string
    start = _past(_BEFORE_TEXT, text, letter.end())
    other = options.written_at(text, start)
    if other is None or other[0] == letter["run"].upper():
        return False
    return _may_be_its_text(letter, start, options.texts[other[0]]) and bool(_LINE_END.match(text, other[1]))


def _may_be_its_text(letter: re.Match[str], start: int, option: str) -> bool:
    """An option's text may itself be a capital. Then "(A) C" is one option, and "A, C" two."""
    between = letter.string[letter.end() : start + 1]
    return not _APART.search(between) and not (option.isupper() and re.search("[,、]", between))


def _is_letters(match: re.Match[str], options: Options) -> bool:
    run, text, end = match["run"], match.string, match.end()
    letters = run.upper()
    if len(run) > 1:
        in_order = list(letters) == sorted(letters)
        if len(set(letters)) < len(run) or not set(letters) <= set(options.letters):
            return False
        if not (in_order or (run.isupper() and _LINE_END.match(text, end))):
            return False
    if run.islower():
        listed = len(run) == 1 and _NEXT_LOWER.match(text, end)
        as_option = text.endswith("ption (", 0, match.start("run"))
        return letters[0] in options.letters and bool(_LINE_END.match(text, end) or listed or as_option)
    if match["closer"] or match.end("closer") < end:
        return True
    if _NOTATION.match(text, end):
        return False
    return not (run in ("A", "I") and _WORD_FOLLOWS.match(text, end))


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
