"""Read a choice from how a reply rates the options: "C is correct", "B. cerium ❌"."""

import re
from collections.abc import Iterator

from assay_judge.extraction.letters import Chosen, mention_of, named_at
from assay_judge.extraction.options import Options
from assay_judge.extraction.sentences import DOUBT, OTHERS_THINK, asks_for_the_wrong_one, clause_before
from assay_judge.text.tracing import Span

_CLAIM = "(?:(?:的|这[一个种])?(?:说法|表述|叙述|描述|内容))?"
_RIGHT = (
    rf"{_CLAIM},? ?[都均也才]?是?(?:正确(?![吗地与]|,但)|对的|对(?=[,。;.])|成立(?=[,。;.]))"
    r"|,? (?:is|are) (?:(?:both|all|also|indeed) )?(?:correct|right|true|accurate)\b"
    r"(?!,? (?:only|if|when|in part|but|during|as an?)\b)"
    r"| ?[:.\-] ?(?:正确|(?:[Cc]orrect|True)\b)| ?[✅✓✔√]"
)
_WRONG = (
    rf"{_CLAIM},? ?[都均也]?是?(?:错误|不正确|不对|有误|不准确|错(?=[,。;.的]))"
    r"|,? (?:is|are) (?:(?:both|all|also) )?(?:incorrect|wrong|false|not (?:correct|right|true))\b"
    r"| ?[:.\-] ?(?:错误|不正确|(?:[Ii]ncorrect|False)\b)| ?[❌✗✘]"
)
_IS = r"(?:is|are|(?:would|must) be|(?:seems|appears)(?: to be| like)?)"
_CHOSEN = (
    r",? ?[都均才]?(?:[是为](?:本题的?)?(?:正确|最佳|最终|最合适)?的?(?:答案|选项|选择)"
    r"|最?符合题[意目]|当选|最(?:为)?(?:合适|恰当|准确|合理|佳))"
    rf"|,? {_IS} (?:the|my|our) (?:only |most )?"
    r"(?:(?:correct|right|best|better|final|likely|accurate|appropriate|plausible|suitable|possible) ){0,2}"
    r"(?:answer|option|choice|one(?= ?[.,]))"
    rf"|,? (?:{_IS} (?:the )?(?:best|closest|most "
    r"(?:accurate|appropriate|likely|plausible|suitable|logical|reasonable|fitting|relevant))\b"
    r"|fits best|makes the most sense|best (?:describes|fits|explains|matches|captures|reflects|represents))"
)
RATING = re.compile(f'"?(?:(?P<chosen>{_CHOSEN})|(?P<right>{_RIGHT})|(?P<wrong>{_WRONG}))')
_NAMING = re.compile(r"(?<![A-Za-z0-9])(?:\(?[A-Z]{1,6}(?![A-Za-z0-9])|(?<=ption )\([a-z]\)|\"(?=\w))")
_LITERALLY_WRONG = re.compile(r"不正确|错误|有误|不准确|不能?成立|(?i:incorrect|false|wrong|not (?:true|correct))")
_ENDS_ENTRY = re.compile(
    r"[^\n]{0,300}[.,。] ?(?:(?P<chosen>符合题意)|(?P<right>Correct|正确)|(?P<wrong>Incorrect|错误))[.。]?(?=\n|\Z)"
)
_CONCEDING = re.compile(rf"\b(?:while|although|though)\b|虽然|尽管|{OTHERS_THINK}", re.IGNORECASE)


def rated(text: str, options: Options, question: str, *, multiple: bool) -> Chosen | None:
    """The options that the ratings single out, read by what the question asks for."""
    ratings: dict[str, list[str]] = {"chosen": [], "right": [], "wrong": []}
    mentions: dict[tuple[str, str], Span] = {}
    for rating, letters, span in _ratings(text, options, multiple=multiple):
        ratings[rating].append(letters)
        mentions[rating, letters] = span
    wanted, opposite = ("wrong", "right") if asks_for_the_wrong_one(question) else ("right", "wrong")
    if wanted == "wrong" and not ratings["chosen"] and not _LITERALLY_WRONG.search(question):
        return None
    deciding = "chosen" if ratings["chosen"] else wanted
    picks = ratings[deciding]
    picked, rejected = set("".join(picks)), set("".join(ratings[opposite]))
    if not picks or (picked & rejected and not (ratings["chosen"] and wanted == "wrong")):
        return None
    whole = multiple and (picked | rejected == set(options.letters) or set(picks[-1]) == picked)
    if len(set(picks)) > 1 and not whole:
        return None
    summary = picks[-1:] if set(picks[-1]) == picked else picks
    return Chosen("".join(sorted(picked)), tuple(sorted({mentions[deciding, letters] for letters in summary})))


def _ratings(text: str, options: Options, *, multiple: bool) -> Iterator[tuple[str, str, Span]]:
    done = 0
    for naming in _NAMING.finditer(text):
        if naming.start() < done or not (named := named_at(text, naming.start(), options, multiple=multiple)):
            continue
        done = named.end
        opens_line = naming.start() == 0 or text[naming.start() - 1] == "\n"
        rating = RATING.match(text, done) or (_ENDS_ENTRY.match(text, done) if opens_line else None)
        if rating is None or not rating.lastgroup or text.startswith("?", rating.end()):
            continue
        before = clause_before(text, naming.start())
        if named.letters and not (DOUBT.search(before) or _CONCEDING.search(before)):
            yield rating.lastgroup, named.letters, mention_of(named, text, naming.start())
