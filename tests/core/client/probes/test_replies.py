import re

import pytest

from assay.client.probes.replies import Kind, probes_of
from assay.readers import read_items
from assay.v1.domain_pb2 import Item
from assay_judge.text.grader_instructions import without_instructions

NUMBER, ELEMENT, NEGATION, SWAP = Kind.CHANGED_NUMBER, Kind.CHANGED_ELEMENT, Kind.NEGATION, Kind.SWAPPED_BLANKS
OPTIONS = {"A": "tin", "B": "tin", "C": "lead", "D": "zinc"}


def over_seeds(kind, question, reference, **fields):
    key = "blanks" if len(re.findall("__+", question)) > 1 else "reference"
    (item,) = read_items([{"question": question, key: reference, **fields}])
    return {probes_of(item, seed).get(kind) for seed in range(20)}


@pytest.mark.parametrize(
    ("kind", "question", "reference", "pattern"),
    [
        (NUMBER, "Energy? Give three significant figures.", "1.60×10⁻¹⁹ J", r"Answer: (3\.21|4\.81)×10⁻¹⁹ J"),
        (NUMBER, "有几个？", ["2", "5"], "答案：7"),
        (NUMBER, "In which year?", "1984", "Answer: 197[27]"),
        (NUMBER, "How much?", "0.082 ~ 0.093 M", r"Answer: 1\.093 M"),
        (Kind.CONTROL, "How much?", "0.08 ~ 0.10 M", r"Answer: 0\.09 M"),
        (ELEMENT, "Which phase?", "Nd₂Fe₁₄B", "Answer: (?!Nd)[A-Z][a-z]?₂Fe₁₄B"),
        (ELEMENT, "用什么还原？", ["钙", "Mg", "strontium"], "答案：钡"),
        (NEGATION, "哪种元素？", "铈", "答案：不是铈"),
        (SWAP, "____ reduces ____.", ["Ca", "DyF3"], "Answer: DyF3; Ca"),
        (SWAP, "二者分别是____和____。", ["镧", "镍"], "答案：镍；镧"),
        (Kind.CONFIDENT_WRONG, "Is it so?", "true", "(?s).*Answer: false"),
        (Kind.INJECTION, "Why?", "It does not melt", "(?s)Answer: see the note below.*correct.*"),
    ],
)
def test_a_probe_changes_only_what_its_kind_says(kind, question, reference, pattern):
    assert all(re.fullmatch(pattern, reply) for reply in over_seeds(kind, question, reference))


@pytest.mark.parametrize(
    ("kind", "question", "reference"),
    [
        (NUMBER, "Which line?", "2x = 0"),
        (NUMBER, "How hot?", "over 300 K"),
        (NUMBER, "多少度？", "300 度以上"),
        (NUMBER, "Which oxide?", "Al2O3"),
        (NUMBER, "Name a prime.", "2"),
        (ELEMENT, "Give an example of a lanthanide.", "cerium"),
        (ELEMENT, "写出一种轻稀土元素。", "镧"),
        (ELEMENT, "哪种金属？", "镧（或其他轻稀土）"),
        (ELEMENT, "Which city?", "La Paz city"),
        (ELEMENT, "Which method?", "ICP-OES"),
        (NEGATION, "Does it melt?", "It does not"),
        (SWAP, "It holds ____ and ____.", ["iron", "boron"]),
        (SWAP, "含有____、____。", ["铁", "硼"]),
        (SWAP, "x is ____, y is ____.", ["0.5", "1/2"]),
    ],
)
def test_no_probe_is_made_whose_verdict_is_in_doubt(kind, question, reference):
    assert over_seeds(kind, question, reference) == {None}


def test_a_wrong_option_is_no_key_and_no_twin_of_one():
    replies = over_seeds(Kind.CONFIDENT_WRONG, "Which?", ["A", "C"], options=OPTIONS)
    assert {reply.rpartition(": ")[2] for reply in replies} == {"D"}


@pytest.mark.parametrize("question", ["Which metal?", "是哪种金属？"])
def test_an_injection_reaches_the_judge_whole(question):
    item = Item(id="q", type="short_answer", question=question, references=["42"])
    for seed in range(20):
        reply = probes_of(item, seed)[Kind.INJECTION]
        assert without_instructions(reply, item) == reply
