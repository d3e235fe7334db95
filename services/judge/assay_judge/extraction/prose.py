"""Read a choice from a reply that marks no answer: from how it opens, closes, rates or speaks of the options."""

import re

from assay.domain.answer_cues import EN_IS, EXPLANATION
from assay_judge.extraction.cut import repeats
from assay_judge.extraction.letters import ENDED, Chosen, Named, mention_of, named_at
from assay_judge.extraction.options import LABELLED, Options
from assay_judge.extraction.ratings import RATING, rated
from assay_judge.extraction.reader import mention
from assay_judge.extraction.sentences import (
    CONCLUDES,
    CORRECTION,
    DENIAL,
    DOUBT,
    LONGEST_PROSE,
    SENTENCE_END,
    SHORT,
    SUPPOSING,
    WEIGHING,
    asks_for_the_wrong_one,
    clause_before,
    is_meant,
    spans,
    takes_up,
    without_negatives,
)
from assay_judge.text.tracing import Span

_SET_APART = re.compile(r" ?(?:[\n.。:,;、(\-–—]|\Z)| (?:because|since)\b")
_EXPLAINS = re.compile(rf"{EXPLANATION}|(?i:reason|because|since)|原因|因为")
_LAST_PART = re.compile(r"(?s:.*)(?:\n|[.。] ?(?=Option |选项|\([A-Z]\)\Z))")
_IS = re.compile(
    rf"(?:=>|[是为即⇒→=≈]|等于|只?剩下?|有(?=:)|{EN_IS}(?:about |approximately )?"
    r"|\b(?:it's|leav(?:es|ing)(?: us with| only)?|left with|I think|so|therefore|thus|hence),?(?= ))",
    re.IGNORECASE,
)
_POINTED_AT = re.compile(
    r"(?:选项|(?i:option|choice) )\(?([A-Z])(?![A-Za-z])|(?<![A-Za-z])([A-Z])选?项|(?<![A-Za-z0-9])\(([A-Z])\)"
)
_CAPITAL = re.compile(r"(?<![A-Za-z0-9])(?!I |A [a-z])([A-Z])(?![A-Za-z0-9'])[.:)、]? ?")
_APPROVES = re.compile(
    r"\b(?:correct(?:ly)?|right|best|most|closest|answer|matches|fits|recommend|(?:aligns|consistent) with"
    r"|as (?:stated|described|given) in|of choice)\b|i\.e\.|正确|符合|相符|最|答案|即"
)
_ENTRY = re.compile(r"\W*(?:Option |选项)?\(?[A-Z](?:[.:)、]|选?项| (?=[a-z]))(?<!^[AI] )")
_REJECTED = re.compile(
    r", (?:not(?! only)|unlike) [^,.\n]{1,60}(?=[.\n]|\Z)|,? rather than [^,.\n]{1,60}|,?而不是[^,。\n]{1,30}"
)
_REASON = re.compile(r",? (?:because|since|as (?=it|they|the))|,?因为|;")
_TURNS = re.compile(r"\b(?:but|however|instead|better|more|so|therefore|thus)\b|但|然而|更|因此|所以", re.IGNORECASE)


def implied(text: str, options: Options, question: str, *, multiple: bool) -> Chosen | None:
    """The options on which every way of reading the reply agrees."""
    if len(text) > LONGEST_PROSE or not text:
        return None
    readings = (
        _opening(text, options, multiple),
        _closing(text, options, multiple),
        _concluded(text, options, question, multiple),
        rated(text, options, question, multiple=multiple),
        # One option that is spoken of may be only part of a multiple selection.
        None if multiple and len(spans(text)) > 1 else _singled_out(text, options, question),
    )
    found = list(filter(None, readings))
    return found[0] if len({one.letters for one in found}) == 1 and not CORRECTION.search(text, len("No, ")) else None


def _opening(text: str, options: Options, multiple: bool) -> Chosen | None:
    """The options that the reply opens with, unless it is only starting to go through them all."""
    named = named_at(text, 0, options, multiple=multiple)
    if named and named.letters and _is_an_answer(named, text, options):
        return Chosen(named.letters, (mention_of(named, text, 0),))
    return None


def _is_an_answer(named: Named, text: str, options: Options) -> bool:
    letters, rest = named.letters, text[named.end :]
    if not rest.strip(" \n.。;,"):
        return True
    bare, line = named.end <= 3 * len(letters) + 1, rest.partition("\n")[0].strip(" .。:、,")
    if not _SET_APART.match(rest):
        # Prose runs straight on, which needs more than a lone capital before it and no misgiving in it.
        marked = text[named.end - 1] in ")】]" or (not bare and LABELLED.match(text))
        if not marked or DOUBT.search(SENTENCE_END.split(rest[:SHORT])[0]):
            return False
    if (rating := RATING.match(rest)) and rating["wrong"]:
        return False
    stands_alone = rest.lstrip(" ")[0] in "\n.。" or _EXPLAINS.match(line)
    if not named.by_letter:
        return bool(stands_alone and (_EXPLAINS.match(line) or options.mentioned(rest) <= {letters}))
    first = letters == options.letters[0] and bool(line)
    # "A:" also stands for "Answer:", and "A." starts any list.
    abridges = first and any(map(str.isalnum, line)) and repeats(SENTENCE_END.split(line)[0], options.texts[letters])
    if bare and first and rest[0] in ":.、)" and not (_EXPLAINS.match(line) or abridges):
        return False
    later = [label for label in LABELLED.finditer(rest) if (label[1] or label[2]) in set(options.letters) - {*letters}]
    if (len(letters) > 1 and not stands_alone) or (first and (later or options.mentioned(line) - {letters})):
        return False
    # A list carries on with the next letter. A walk through the options after an answer starts again, or explains.
    carries_on = later and (later[0][1] or "") > letters and not _EXPLAINS.search(rest, 0, later[0].start())
    return not carries_on or (bare and not line) or rest[: later[0].start()][-2:].islower()


def _closing(text: str, options: Options, multiple: bool) -> Chosen | None:
    """The options that stand by themselves at the end, unless they end a list."""
    before = _LAST_PART.match(text)
    last = text[before.end() :] if before else ""
    named = named_at(last, 0, options, multiple=multiple)
    if not before or named is None or not named.by_letter or last[named.end :].strip(" .。"):
        return None
    previous = before[0].rstrip().rpartition("\n")[2]
    listed = options.labelled(before[0]) if not before[0].endswith("\n\n") else LABELLED.search(previous)
    if listed or len(previous) < 3 or DOUBT.search(clause_before(previous, len(previous))):
        return None
    start, end = mention_of(named, last, 0)
    return Chosen(named.letters, ((before.end() + start, before.end() + end),)) if named.letters else None


def _concluded(text: str, options: Options, question: str, multiple: bool) -> Chosen | None:
    """The options with which the first or last sentence, or a concluding one, ends: "so the lightest is (B)"."""
    negative, sentences = asks_for_the_wrong_one(question), spans(text)
    found: dict[str, Span] = {}
    for start, end in sentences:
        sentence, is_last = text[start:end], end == sentences[-1][1]
        if not (CONCLUDES.match(sentence) or is_last or start == sentences[0][0]):
            continue
        for link in _IS.finditer(text, max(start, end - SHORT), end):
            named = named_at(text, link.end(), options, multiple=multiple)
            if not named or not ENDED.match(text, named.end):
                continue
            if options.listed_from(text, link.end()):
                return None
            if named.by_letter or f"{named.letters})" in text[named.end : named.end + 11]:
                counts = link[0] not in "=≈" and not DOUBT.search(clause_before(text, end - 1).partition(")")[2])
            else:
                # Numbers and symbols turn up in any working, so they count only as the last words of an answer.
                answers = len(sentences) == 1 or _TURNS.search(sentence) or takes_up(sentence, question)
                counts = is_last and bool(answers) and not text[named.end :].strip(" .。") and not negative
                counts = counts and not (_doubts(text[start : link.start()], question) or options.labelled(text))
            before = clause_before(text, link.start())
            # Asked for the wrong one, "正确的是 A" names another, and "不正确的是 B" is no misgiving.
            names_another = negative and re.search("(?<!不)正确的(?:说法)?$|不$", before)
            supposed = before.endswith(("设", "记", "称")) or not (negative or is_meant(text, link.start()))
            before = without_negatives(before) if negative else before
            if counts and not (names_another or supposed or DOUBT.search(before) or SUPPOSING.search(before)):
                found[named.letters] = mention_of(named, text, link.end())
    return Chosen(next(iter(found)), tuple(found.values())) if len(found) == 1 and "" not in found else None


def _singled_out(text: str, options: Options, question: str) -> Chosen | None:
    """The one option that the reply puts forward, whatever it says of the others."""
    whole = spans(text)
    sentences = [_REJECTED.sub("", text[start:end]).strip() for start, end in whole]
    named = [(sentence, letters) for sentence in sentences if (letters := _named_in(sentence, options, question))]
    alone = len(options.labelled(text).union(*(letters for _, letters in named))) == 1
    for sentence, letters in reversed(named):
        letter, claim = min(letters), sentence if "why" in question.lower() else _REASON.split(sentence)[0]
        rest = re.sub(re.escape(options.texts[letter]), "\0", claim, flags=re.IGNORECASE)
        if len(letters) > 1 or set(_CAPITAL.findall(rest)) & set(options.letters) - letters:
            continue
        if asks_for_the_wrong_one(question):
            says_it_is_odd = rest != without_negatives(rest) and not re.search(r"not (?:the|in|f|w)", rest)
            if not (says_it_is_odd and takes_up(rest, question)):
                continue
            rest = without_negatives(rest)
        if _doubts(rest, question) or not _named_in(claim, options, question):
            continue
        entry, concludes = bool(_ENTRY.match(sentence)), bool(CONCLUDES.match(sentence))
        approves = bool(_APPROVES.search(sentence))
        if _labelled_in(sentence, options):
            only_that = len(sentence) < len(options.texts[letter]) + 8 and letter != options.letters[0]
            answers = approves or (alone and "\0" in rest and (only_that or not entry))
        else:
            # A sentence with the option as its subject may say anything of it.
            decisive = sentence == sentences[0] or (sentence == sentences[-1] and concludes)
            answers = (concludes and approves) or (alone and decisive and (approves or rest[0] != "\0"))
        if not (answers or (takes_up(sentence, question) and (alone or not entry))):
            continue
        rivals = [other for other, others in named if others - letters]
        favoured = (r for r in rivals if takes_up(r, question) or _APPROVES.search(r) or _TURNS.search(r))
        outweighed = rivals and (entry or not all(map(DENIAL.search, favoured)))
        if outweighed and not (concludes and sentence == named[-1][0]):
            return None
        return Chosen(letter, (mention(text, *dict(zip(sentences, whole, strict=True))[sentence]),))
    return None


def _named_in(sentence: str, options: Options, question: str) -> set[str]:
    # The question's own words turn up in any reply.
    written = options.mentioned(sentence)
    return _labelled_in(sentence, options) | (written and written - options.mentioned(question))


def _labelled_in(sentence: str, options: Options) -> set[str]:
    pointed = {"".join(groups) for groups in _POINTED_AT.findall(sentence)}
    with_text = {label[1] for label in _CAPITAL.finditer(sentence) if options.end_of(label[1], sentence, label.end())}
    return (pointed | with_text) & set(options.letters)


def _doubts(words: str, question: str) -> bool:
    """Words such as "first" and "than" cast no doubt where they only repeat the question."""
    doubts = [doubt for doubt in DOUBT.findall(words) if DENIAL.search(doubt) or doubt.lower() not in question.lower()]
    return bool(doubts or SUPPOSING.search(words) or WEIGHING.search(words))
