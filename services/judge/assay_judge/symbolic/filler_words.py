"""Strips the words around a value that leave it unchanged: "the area is about 5" gives 5."""

import re

_LEAD_IN = re.compile(r"([^=<>≤≥,;]{0,60}?)(?:[是为]|等于|\b(?:is|are|was|equals)\b) ?:? ?(?=\S)")
HEDGE = re.compile(
    r"[不非没未若或]|可能|也许|如果|假[设如]|至[少多]|[大小]于|最[多少]|之一|其中|相反|倒数"
    r"|\b(?:not|never|no|if|unless|maybe|perhaps|might|could|either|suppose|assum\w+|least|most|than|one of|wrong)\b"
    r"|n't\b",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"\A(?:≈|(?:about|approximately|approx\.?|around|roughly) |大?约(?:为|等于)?) ?| ?左右\Z", re.IGNORECASE
)
_OTHER_FORM = re.compile(r" ?\( ?(?:(?P<or>or\b|或者?|即)|≈|约|approximately|about) ?([^()]+)\)\Z")
_BETWEEN = re.compile(r"between (\S+) and (.+)")
_NUMBER = re.compile(
    r"[-−]?[$€£¥]?\d+(?:[.,]\d+)*(?: ?%| (?!(?:per|an?|in|on|at|for|of|to|each|every|is|are)\b)[a-z]+"
    r"| ?[\u4e00-\u9fff]{1,2})?"
)
_CHANGES_A_NUMBER = re.compile(
    r"\b(?:or|and|but|over|under|about|around|nearly|almost|twice|half|times|minus|negative|square\w*|root|loss|lose\w*"
    r"|dozen|hundred|thousand|[mb]illion|one|two|three|four|five|six|seven|eight|nine|ten)\b|[倍半负约超多余万亿千百亏]",
    re.IGNORECASE,
)
_SETS = {"integer": "Z", "整数": "Z", "real": "R", "实数": "R", "constant": "R", "常数": "R"}
_DOMAIN = re.compile(
    r",? ?\(? ?(?:(?:for (?:all|any|some|every)|where|with|for|∀|其中) ?)?(?<![A-Za-z])(?:"
    r"[a-zA-Z] ?∈ ?(?P<sign>[ZRNQ](?: ?[_^] ?(?:[*+0]|\{ ?(?:[*+]|[>≥]? ?0) ?\}))?)"
    r"|(?:[a-zA-Z] ?(?:is an?y?(?: arbitrary)? |[为是](?:任意)?))"
    r"(?P<noun>integer|real|constant|整数|实数|常数)(?: number)?"
    r"|(?<=all |any |ome |ery )(?:(?:positive )?(?P<adjective>integer|real|constant)s?(?: numbers?)? )?[a-z]\b"
    r")(?: ?\)(?= ?(?:[,;]|\Z)))?(?= ?(?:[,;}]|and\b|or\b|或|\Z))"
)


def subject(text: str) -> str:
    """What the value is said to be of: "the area" in "the area is 5"."""
    lead = _LEAD_IN.match(text)
    return lead[1].strip().lower() if lead else ""


def without_wording(text: str) -> tuple[str, bool]:
    """The value in "the area is about 5", and whether it is given as approximate."""
    approximate = False
    # Competition answers keep the letter that the value had among the options.
    text = re.sub(r"\A\( ?[A-E] ?\) +(?=-?\d|frac|√)", "", text)
    lead = _LEAD_IN.match(text)
    if lead and not HEDGE.search(lead[1]) and not re.search(r"where|其中", lead[1]):
        text, approximate = text[lead.end() :], lead[1].endswith("约")
    text = re.sub(r"\A(?:[Oo]nly|[Ee]xactly|只有|恰好) ?| only\Z", "", text)
    text, hedges = _ABOUT.subn("", text)
    text = _OTHER_FORM.sub(lambda other: f" {'or' if other['or'] else '≈'} {other[2]}", text)
    if between := _BETWEEN.fullmatch(text):
        text = f"{between[1]} to {between[2]}"
    return text.strip(), approximate or bool(hedges)


def only_number(sentence: str, question: str = "") -> str | None:
    """The one number that a sentence asserts, with its sign and unit: "$18" in "Jan makes $18 per day"."""
    numbers = list(_NUMBER.finditer(sentence))
    rest = _NUMBER.sub(" ", sentence)
    if len(numbers) != 1 or HEDGE.search(sentence) or _CHANGES_A_NUMBER.search(sentence):
        return None
    # Symbols make a formula of it, and a capital just before it a name: Apollo 11.
    is_named = re.search(r"(?:\w [A-Z]|\A[A-Z](?=\w+ \Z))\w* \Z", sentence[: numbers[0].start()])
    if is_named or re.search(r"[^\w\s,.'’，。]|\b[b-zB-HJ-Z](?<!'s)\b", rest):
        return None
    number, _, noun = numbers[0][0].partition(" ")
    counted = noun and re.search(rf"(?i)(?:how many|number of) (?:[a-z-]+ )?{re.escape(noun.rstrip('s'))}", question)
    return number if counted else numbers[0][0]


def without_domain(text: str) -> tuple[str, str]:
    """The value in "kπ, for any integer k", and the set that is named."""
    domains: set[str] = set()

    def dropped(found: re.Match[str]) -> str:
        if found.start() == 0:
            return found[0]
        domains.add(re.sub("[ {}^]", "", found["sign"] or _SETS.get(found["noun"] or found["adjective"], "R")))
        return ""

    return _DOMAIN.sub(dropped, text).strip(), " ".join(sorted(domains))
