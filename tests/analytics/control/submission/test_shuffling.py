import pytest

from assay.v1.domain_pb2 import Item
from assay_analytics.control.submission.shuffling import shuffle_options


def shuffled(texts, seed, keys=("A",), question="Which?"):
    options = [{"label": label, "text": text} for label, text in zip("ABCDEF", texts, strict=False)]
    item = Item(type="choice", question=question, options=options, references=keys)
    shuffle_options(item, seed)
    return item


def staying(texts, **item):
    orders = [shuffled(texts, seed, **item).options for seed in range(40)]
    return "".join("ABCDEF"[n] for n, text in enumerate(texts) if all(order[n].text == text for order in orders))


def test_the_key_follows_its_options_and_does_not_change_their_order():
    texts = ["tin", "lead", "zinc", "iron"]
    for seed in range(30):
        item = shuffled(texts, seed, ["AC", "D"])
        by_label = {option.label: option.text for option in item.options}
        assert [{by_label[letter] for letter in key} for key in item.references] == [{"tin", "zinc"}, {"iron"}]
        assert item.references[0] == "".join(sorted(item.references[0]))
        assert item.options == shuffled(texts, seed, ["B"]).options
    assert len({shuffled(texts, 1, question=f"Q{n}").references[0] for n in range(40)}) == 4


@pytest.mark.parametrize(
    ("last", "stay"),
    [
        *(
            (text, "F")
            for text in ("All of the above", "None of these.", "以上都对", "上述三种都可以", "其他三个都不对")
        ),
        *((text, "F") for text in ("都不是", "Neither", "前两者")),
        *(
            (text, "ABF")
            for text in ("A and B", "Both (a) and (b)", "A和B", "Ａ、Ｂ都对", "AB均正确", "A or B", "A but not B")
        ),
        *((text, "ABCF") for text in ("A, B, and C", "A-C", "A to C")),
        *((text, "BF") for text in ("Only B", "同B", "Same as option B")),
        *((text, "") for text in ("above 100 °C", "80%以上", "C and H", "A metal", "as a gas", "I and II")),
        ("No, because the hospital had previous knowledge of the danger, and did nothing", ""),
        ("None of the above, because the hospital knew of the danger and did nothing", "F"),
    ],
)
def test_an_option_that_points_at_others_keeps_its_meaning(last, stay):
    assert staying(["tin", "lead", "zinc", "iron", "gold", last]) == stay


def test_no_option_crosses_all_of_the_above():
    for seed in range(20):
        order = [option.text for option in shuffled(["tin", "lead", "both of the above", "zinc", "iron"], seed).options]
        assert (set(order[:2]), order[2]) == ({"tin", "lead"}, "both of the above")


@pytest.mark.parametrize(
    ("question", "stay"), [("Which? A. tin B. lead C. zinc", "ABC"), ("Unlike option B, which?", "B")]
)
def test_options_that_the_question_names_stay(question, stay):
    assert staying(["tin", "lead", "zinc"], question=question) == stay
