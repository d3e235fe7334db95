import pytest

from assay.client.connection import calls_through
from assay.reporting.view_model import view_model
from assay.v1.comparisons_pb2 import GetComparisonRequest
from tests.support.backbone import quicken
from tests.support.cli import Gate, User, question, questions
from tests.support.endpoint import Raw


def replies(model, is_right, numbers=range(120), **fields):
    """`fields` may be functions of the item's number."""
    return [
        {**question(n), "model": model, "reply": f"Answer: {'ABCD'[(n + (not is_right(n))) % 4]}"}
        | {name: field(n) if callable(field) else field for name, field in fields.items()}
        for n in numbers
    ]


def knows(tenths):
    return lambda n: n % 10 < tenths


def first(count):
    return lambda n: n < count


def vague(rows, count):
    """The last replies become ones that rules cannot read."""
    return rows[:-count] + [row | {"reply": "It may be A, or perhaps B."} for row in rows[-count:]]


def blocked(rows, count):
    return rows[:-count] + [row | {"reply": "", "finish_reason": "content_filter"} for row in rows[-count:]]


RUNS = {
    "real": replies("a", knows(9), confidence=0.9, cost=0.004)
    + replies("b", knows(6), confidence=0.95, cost=0.001)
    + replies("c", knows(5), confidence=0.2, cost=0.002)
    + replies("d", knows(3), confidence=lambda n: 1 if n < 20 else None),
    "noise": replies("a", first(80), confidence=0.7) + replies("b", lambda n: n >= 44) + replies("c", first(20)),
    # Seven wins and no loss give p = 0.016: enough for one pair, and not for five rivals.
    "crowded": replies("a", first(87)) + [row for model in "bcdef" for row in replies(model, first(80))],
    "tie": replies("a", first(60)) + replies("b", lambda n: n >= 60),
    "alone": replies("sim/a", lambda n: n % 10 < 3),
    "thin": replies("a", knows(7)) + vague(replies("sim/b", knows(6)), 60),
    "thin-but-clear": replies("a", knows(9)) + vague(replies("b", knows(2)), 12),
    "unread": vague(replies("a", knows(9)), 120),
    "apart": replies("a", knows(9), range(60)) + replies("b", knows(5), range(60, 120)),
    "easier": replies("a", lambda n: n >= 30) + replies("b", first(25), range(40)),
    "lopsided": replies("a", lambda n: n % 3 and n % 10 < 9) + replies("b", knows(7)) + replies("c", knows(5)),
    "ten": replies("a", lambda n: n % 3, range(60)) + [r for m in "bcdefghij" for r in replies(m, knows(7), range(60))],
    "cut": replies("a", knows(9))
    + replies("b", knows(9), range(100))
    + replies("b", knows(9), range(100, 120), reply="Let me", finish_reason="length"),
    # Six blocked replies in 120 are not over 5%, and seven are.
    "blocked": blocked(replies("a", knows(9)), 6) + blocked(replies("b", knows(9)), 7),
    "all-thin": vague(replies("a", knows(7)), 60) + vague(replies("b", knows(6)), 60),
    "one-thin": replies("a", knows(7)) + replies("b", knows(6)) + vague(replies("c", knows(6)), 60),
    "one-theme-thin": replies("a", knows(7)) + replies("b", knows(6)) + vague(replies("c", knows(6), range(30)), 1),
    "one-unread": vague(replies("a", knows(9)), 1),
    "labelled": replies("a", knows(9)),
}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, User(tmp_path_factory.mktemp("findings")) as user:
        quicken(patch)
        user.serve("knows-9", "knows-09", "knows-3")
        user.serve("broken", script=lambda request: Raw(400, {"error": {"message": "bad request"}}))
        user.serve("knows-05", input_price=1000, output_price=1000, max_tokens=10)
        yield user


@pytest.fixture(scope="module")
def client(user):
    client = user.client()
    for name, rows in RUNS.items():
        client.judge(rows, name=name, judge="rules")
    client.run(questions(300), ["knows-9", "knows-3"], name="best", decide="best", margin=0.01)
    client.run(questions(300), ["knows-9", "knows-3"], name="worse", decide="worse", baseline="knows-9")
    # These two know the same items, and a part of the calls cannot show that.
    twins = (questions(300), ["knows-9", "knows-09"])
    client.run(*twins, name="open", decide="best", adaptive=0.2)
    client.run(*twins, name="open-worse", decide="worse", baseline="knows-9", adaptive=0.2)
    labels = ["correct" if knows(7)(n) else "incorrect" for n in range(120)]
    client.label("labelled", [{"item_id": f"q{n}", "model": "a", "label": label} for n, label in enumerate(labels)])
    client.run(questions(2), ["knows-9", "broken"], name="failed")
    client.run(questions(40), ["knows-05"], name="stopped", budget=0.5)
    return client


def found(client, run):
    return {finding["topic"]: finding for finding in view_model(calls_through(client), run)["findings"]}


def text(finding, language="en", among="lines"):
    parts = (
        [part.get("text") or part.get("name") or part["note"] for part in line[language]] for line in finding[among]
    )
    return " ".join(map("".join, parts))


@pytest.mark.parametrize(
    ("run", "topic", "said", "unsaid"),
    [
        ("real", "lead", "a scores highest, at 90.0% [83.2, 94.3], followed by b at 60.0%", "could each"),
        ("real", "lead", "The lead is real: chance does not explain a gap of 30.0 points", "guessing"),
        ("noise", "lead", "may not be real: chance could explain a gap of 3.3 points", "is real"),
        ("noise", "lead", "not mean the two are equal. Going by the rank ranges, a and b could each", "is real"),
        ("crowded", "lead", "First place is not established. Taken alone, the two differ", "is real"),
        ("crowded", "lead", "a, b, c and 3 more could each be the best", "is real"),
        ("tie", "lead", "a and b share first place at 50.0%", "scores highest"),
        ("alone", "lead", "no other model to compare it with. sim/a may be no better than blind", "real"),
        ("thin", "lead", "for sim/b†, under 95% of the answers are settled", "is real"),
        ("thin", "lead", "a is first for now", "stays ahead"),
        ("thin-but-clear", "lead", "stays ahead beyond chance however the unsettled", "for now"),
        ("unread", "lead", "No answer is settled", "first"),
        ("apart", "lead", "cannot be tested: the two have too few settled items in common", "is real"),
        ("apart", "lead", "The models did not answer the same items", "is real"),
        ("easier", "lead", "the leader is behind, with a gap of -37.5 points", "is real"),
        ("lopsided", "weaknesses", "a is weak in magnets (0.0%, where", "b is weak"),
        ("lopsided", "weaknesses", "No clear weak spot was found for b and c", "by chance"),
        ("ten", "weaknesses", "may be named by chance. This names 1 of 10.", "b is weak"),
        ("real", "weaknesses", "No model falls clearly below", "is weak"),
        ("alone", "weaknesses", "Weak spots cannot be told from hard items", "No model falls"),
        ("all-thin", "weaknesses", "No domain or capability could be checked", "No model falls"),
        ("thin", "weaknesses", "No domain or capability could be checked", "No model falls"),
        ("one-thin", "weaknesses", "found for a and b. Nothing could be checked for c.", "No model falls"),
        ("one-theme-thin", "weaknesses", "but only 8 of 9 domain × capability cells could be", "No model falls"),
        ("real", "confidence", "b is overconfident by 35.0 points", "a is over"),
        ("real", "confidence", "Underconfident: c. There is no clear sign", "c is over"),
        ("real", "confidence", "For d, too few answers", "d is over"),
        # It states 70% and is right on 67%, which its interval does not tell apart.
        ("noise", "confidence", "no clear sign of over- or underconfidence in a.", "is overconfident"),
        ("real", "value", "for the price: b (60.0% for 1.00), a (90.0% for 4.00).", "c ("),
        ("real", "value", "for lack of a price or a settled score: d.", "d ("),
        ("real", "unsettled", "Every answer is settled.", "cut off"),
        ("thin", "unsettled", "60 of 240 answers are not settled, and count as neither", "Every answer"),
        ("thin", "unsettled", "left 60 answers undecided. You can review them,", "Every answer"),
        ("one-unread", "unsettled", "1 of 120 answers is not settled, and counts as", "review them"),
        ("thin", "weaknesses", "not checked in 3 domain × capability cells, where under 95%", "is weak"),
        ("blocked", "unsettled", "For b, 7 of 120 replies were blocked by the provider's", "cut off"),
        ("blocked", "unsettled", "Every answer is settled. For b, 7 of", "For a"),
        ("labelled", "lead", "a scores 90.0%", "highest"),
        ("labelled", "lead", "verdicts as given. Corrected by 120 labels, a scores 70.0% [70.0, 70.0].", "highest"),
        ("real", "lead", "The leader beats every other model too.", "Corrected by"),
        ("open", "sample", "It is still open which of knows-9 and knows-09 is best.", "Best on"),
        ("open-worse", "sample", "Still open against knows-9: knows-09.", "orse than"),
        ("failed", "unsettled", "2 model calls failed.", "Every answer"),
        ("failed", "unsettled", "The run did not finish.", "under way"),
        ("stopped", "unsettled", "It can be resumed with a higher one.", "--budget"),
        ("failed", "lead", "knows-9 and broken could each be the best", "stays ahead"),
        ("cut", "unsettled", "For b, 20 of 120 replies were cut off", "For a"),
        ("alone", "simulated", "Every reply is simulated", "sim/a"),
        ("thin", "simulated", "† marks a simulated model, whose replies come from a program: sim/b.", "Every reply"),
        ("best", "sample", "Best on these items, or within 1 point of the best: knows-9.", "open"),
        ("best", "sample", "of a full run's 600 calls", "open"),
        ("worse", "sample", "Worse than knows-9: knows-3.", "Not worse"),
    ],
)
def test_the_findings_say_what_the_figures_support_and_no_more(client, run, topic, said, unsaid):
    sentences = text(found(client, run)[topic])
    assert said in sentences
    assert unsaid not in sentences


def test_what_does_not_apply_is_left_out(client):
    assert list(found(client, "noise")) == ["lead", "weaknesses", "confidence", "unsettled"]
    assert "confidence" not in found(client, "tie")
    assert list(found(client, "unread")) == ["lead", "unsettled"]


@pytest.mark.parametrize("run", ["real", "noise", "crowded", "tie", "lopsided", "cut", "best"])
def test_a_lead_is_real_just_where_the_rank_range_and_the_comparison_agree(client, run):
    leader = client.report(run).models[0]
    pairs = calls_through(client)("GetComparison", GetComparisonRequest(run=run)).comparison.pairs
    beats_all = all(pair.result == "better" for pair in pairs if leader.model in (pair.model, pair.other_model))
    assert ("The lead is real" in text(found(client, run)["lead"])) == (beats_all and leader.rank_range == [1, 1])


@pytest.mark.parametrize("run", [*RUNS, "best", "worse", "open", "open-worse"])
def test_both_languages_name_and_link_the_same_things(client, run):
    def things(parts):
        return sorted(repr((part.get("name"), part.get("link"))) for part in parts if part.keys() - {"text", "rest"})

    for finding in found(client, run).values():
        for line in finding["lines"] + finding["more"]:
            assert things(line["en"]) == things(line["zh"])
            assert "note" in line["zh"][0] or any("。" in part.get("text", "") for part in line["zh"])


def test_a_weakness_leads_to_its_answers(client):
    parts = found(client, "lopsided")["weaknesses"]["lines"][0]["en"]
    link = {"view": "answers", "parameters": {"model": "a", "tag.domain": "magnets"}}
    assert {"name": "magnets", "kind": "domain", "link": link} in parts


def test_a_run_under_way_says_so_before_it_has_any_verdict(user, client):
    gate = Gate(0)
    user.serve("knows-5", script=gate)
    client.run(questions(3), "knows-5", name="held", wait=False)
    findings = found(client, "held")
    gate.limit = 3
    assert "No answer is settled" in text(findings["lead"])
    assert "no verdict yet on 3 answers. The run is under way" in text(findings["unsettled"])


def test_many_models_are_summarised_and_never_all_paired(client):
    rows = replies("top", knows(10), range(60))
    for number in range(60):
        rows += replies(f"m{number}", lambda n, own=number % 3: n % 3 != own, range(60), confidence=0.99)
    client.judge(rows, name="many")
    asked, call = [], calls_through(client)

    def counting(name, request):
        response = call(name, request)
        asked.extend([response.comparison.total_pairs] if name == "GetComparison" else [])
        return response

    findings = {finding["topic"]: finding for finding in view_model(counting, "many")["findings"]}
    assert asked == [1, 60]
    assert sum(len(finding["lines"]) for finding in findings.values()) <= 15
    assert text(findings["confidence"], among="more").count("is overconfident") == 58
