import json
import random

import pytest

from assay.authoring import checks
from assay.authoring.checks import Rejected
from assay.authoring.prompts import Step, messages_for
from assay.v1.domain_pb2 import Reply

SENTENCE = "LaNi5 holds 1.4 percent hydrogen at 10³ kPa."
TEXT = f"{SENTENCE} It is not true that iron floats. Magnesium is cheap, as are zinc and tin.\n"
TEXT += "铈的含量最高，约为６６ ppm。钷很罕见。"
CHOICE = {"question": "Which alloy stores gas?", "answer": "LaNi5", "distractors": ["iron", "Zinc", "tin"]}


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("LaNi5  holds 1.4 percent\nhydrogen at 10³ kPa", SENTENCE),
        ("铈的含量最高, 约为66ppm。", "铈的含量最高，约为６６ ppm。"),
    ],
)
def test_a_quote_may_differ_in_space_and_width_and_becomes_the_documents_own_text(quote, found):
    assert TEXT[slice(*checks.quoted_span(quote, TEXT))] == found


@pytest.mark.parametrize(
    ("quote", "reason"),
    [
        (SENTENCE.replace("10³", "103"), "not in the document"),
        (SENTENCE.lower(), "not in the document"),
        ("iron floats.", "part of a sentence"),
        ("铈的含量最高", "part of a sentence"),
        (["LaNi5"], "no text"),
        ("The rate is [equation] at most.", "could not be read as text"),
    ],
)
def test_any_other_quote_is_rejected(quote, reason):
    with pytest.raises(Rejected, match=reason):
        checks.quoted_span(quote, TEXT + "The rate is [equation] at most.")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"distractors": ["iron", "zinc"]}, "not three"),
        ({"distractors": ["iron", "Ｉron", "tin"]}, "not distinct"),
        ({"distractors": ["iron", "zinc", "gold"]}, '"gold" is not elsewhere'),
        ({"distractors": ["iron", "zinc", "hydrogen"]}, '"hydrogen" is not elsewhere'),
        ({"distractors": ["iron", "zinc", "heap"]}, '"heap" is not elsewhere'),
        ({"distractors": ["iron", "zinc", "[equation]"]}, "could not be read as text"),
        ({"answer": "Magnesium"}, "not in the quoted sentence"),
        ({"question": "Is lani5 the alloy?"}, "gives its answer away"),
        ({"question": "According to the passage, which alloy stores gas?"}, "will not see"),
        ({"question": "文中提到的储氢合金是哪一种？"}, "will not see"),
        ({"question": "Which holds 2 \times more?"}, "control character"),
    ],
)
def test_a_faulty_choice_is_rejected(change, reason):
    with pytest.raises(Rejected, match=reason):
        checks.choice(CHOICE | change, SENTENCE, TEXT, 0)


@pytest.mark.parametrize("question", ["根据材料的磁性，哪种合金最好？", "Which gas is lost in the passage of steam?"])
def test_words_that_only_look_like_a_mention_of_the_text_pass(question):
    content = checks.choice(CHOICE | {"question": question}, SENTENCE, TEXT, 2)
    assert (content["reference"], content["options"]["C"]) == ("C", "LaNi5")


@pytest.mark.parametrize(
    ("sentence", "statement", "reason"),
    [
        (SENTENCE, SENTENCE.upper().rstrip("."), "does not differ"),
        (SENTENCE, "Bananas grow in warm valleys.", "another sentence altogether"),
        ("铈很罕见。", "钷很罕见。", "itself a sentence of the document"),
        ("The plateau pressure rises.", "The plateau pressure never fails to rise.", "double"),
        ("The hydride is stable.", "The hydride is not unstable.", "double"),
        ("钷没有稳定的同位素。", "钷并非没有稳定的同位素。", "double"),
        ("Magnesium hydride is light, and it is cheap.", "Magnesium hydride is light.", "leaves out a clause"),
        ("加入镝或铽可以提高矫顽力，但会使剩磁降低。", "加入镝或铽可以提高矫顽力。", "leaves out a clause"),
    ],
)
def test_a_negation_must_really_negate(sentence, statement, reason):
    with pytest.raises(Rejected, match=reason):
        checks.negated({"statement": statement}, sentence, TEXT)


@pytest.mark.parametrize(
    ("sentence", "answer", "reason"),
    [
        (SENTENCE, "4 percent", "not in the quoted sentence"),
        (SENTENCE, "10", "not in the quoted sentence"),
        (SENTENCE, SENTENCE, "most of the sentence"),
        ("Iron rusts, so iron is painted.", "iron", "gives its answer away"),
    ],
)
def test_a_faulty_blank_is_rejected(sentence, answer, reason):
    with pytest.raises(Rejected, match=reason):
        checks.blanked({"answer": answer}, sentence)


@pytest.mark.parametrize("sentence", ["It boils at about 20 K.", "它常用于航空航天等高温场合。", "Why does iron rust?"])
def test_a_sentence_must_be_a_statement_that_stands_alone(sentence):
    with pytest.raises(Rejected):
        checks.check_sentence(sentence)


@pytest.mark.parametrize("value", ["false", "true", 1, None])
def test_only_a_plain_true_passes_the_filter(value):
    with pytest.raises(Rejected, match="no verdict"):
        checks.check_verdict(Reply(text=json.dumps(dict.fromkeys(checks.CRITERIA, True) | {"timeless": value})))


@pytest.mark.parametrize("quote", ["Some doubt the claim of Smith et al.", "that iron floats on water."])
def test_an_abbreviation_ends_no_sentence(quote):
    with pytest.raises(Rejected, match="part of a sentence"):
        checks.quoted_span(quote, "Some doubt the claim of Smith et al. that iron floats on water.")


def test_json_is_found_after_thinking_and_in_a_fence():
    assert checks.object_in(Reply(text='<think>{"a": 0}</think>For {x}:\n```json\n{"a": 1}\n```')) == {"a": 1}


def test_a_remark_with_braces_may_follow_and_a_broken_correction_does_not_revive_the_draft():
    assert checks.object_in(Reply(text='{"a": 0} No: {"a": 1}\nI kept $H_{2}$ as it is.')) == {"a": 1}
    with pytest.raises(Rejected, match="not a JSON object"):
        checks.object_in(Reply(text='{"a": 0} No: {"a": 1,}'))


@pytest.mark.parametrize(
    ("sentence", "statement"),
    [
        ("The hydride is stable.", "The hydride is unstable."),
        ("It melts at -5 °C.", "It melts at 5 °C."),
        ("Glass has no order.", "Glass has order."),
        ("钕非常活泼。", "钕并不非常活泼。"),
    ],
)
def test_a_single_negation_passes(sentence, statement):
    assert checks.negated({"statement": statement}, sentence, sentence)["reference"] == "false"


@pytest.mark.parametrize(
    ("sentence", "answer", "rival", "reason"),
    [
        ("加入镝或铽可以提高矫顽力。", "镝", "铽", "may be right too"),
        ("Hydrogen boils at 20 K.", "20 K", "about 20 K", "may be right too"),
        ("Hydrogen boils at -253 °C.", "253 °C", "77 K", "not in the quoted sentence"),
        ("The gap is 10⁻³ m.", "10", "77", "not in the quoted sentence"),
        ("稀土元素共有十七种。", "七种", "两种", "not in the quoted sentence"),
    ],
)
def test_a_choice_with_two_right_options_or_none_is_rejected(sentence, answer, rival, reason):
    reply = CHOICE | {"answer": answer, "distractors": ["iron", "tin", rival]}
    with pytest.raises(Rejected, match=reason):
        checks.choice(reply, sentence, f"{sentence} iron, tin, {rival}", 0)


def test_a_mangled_reply_is_a_sound_item_or_a_rejection():
    chance, outcomes = random.Random(7), set()
    for _ in range(1000):
        text = list(json.dumps(CHOICE))
        text[chance.randrange(len(text))] = chance.choice(['"', "{", "}", "[", "\\", " ", "", "铈", "0"])
        try:
            content = checks.choice(checks.object_in(Reply(text="".join(text))), SENTENCE, TEXT, 1)
        except Rejected:
            outcomes.add("rejected")
        else:
            outcomes.add("".join(content["options"]["B"].split()))
    assert outcomes == {"rejected", "LaNi5"}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_prompts_own_examples_pass_the_checks(language):
    def example(step):
        given, reply, *_ = (message.content for message in messages_for(step, language, {}))
        return json.loads(given.rpartition("\n")[2]), json.loads(reply)

    given, reply = example(Step.LIFT)
    assert [given["passage"][slice(*checks.quoted_span(one, given["passage"]))] for one in reply["sentences"]] == reply[
        "sentences"
    ]
    given, reply = example(Step.CHOICE)
    assert checks.choice(reply, given["sentence"], given["text"], 0)["options"]["A"] == reply["answer"]
    given, reply = example(Step.NEGATE)
    assert checks.negated(reply, given["sentence"], given["sentence"])["reference"] == "false"
    given, reply = example(Step.BLANK)
    assert checks.blanked(reply, given["sentence"])["reference"] == reply["answer"]
    given, reply = example(Step.QUESTIONS)
    assert checks.short_answer(reply["questions"][0])
    assert checks.quoted_span(reply["questions"][0]["quote"], given["passage"])
