import math

import pytest

import assay
from assay.prompts import built_in_templates, prompt_for
from assay.readers import read_items
from tests.support.cli import asked_about, question, questions

PRICES = {"input_price": 1000, "output_price": 2000}
"""A scripted reply has 10 and 5 tokens, and so costs 0.02."""
EXAMPLES = [question(number) for number in range(100, 106)]
PROMPTS = {"en": {"choice": "Pick one.\n{question}\n{options}\nEnd with\nAnswer: <letter>"}}


def says_erbium(request):
    prompt = request["messages"][-1]["content"]
    return f"Answer: {prompt[prompt.index('. erbium') - 1]}"


def test_every_setting_reaches_the_models_and_raising_one_extends_the_run(user):
    endpoint, client = user.serve("m1", "m2", script=says_erbium, groups=["lab"]), user.client()
    items = [item | {"reference": "C"} for item in questions(30)]
    settings = {"name": user.run, "examples": EXAMPLES, "shots": 2, "prompts": PROMPTS, "shuffle": 0}
    run = client.run(items, "@lab", limit=6, **settings)
    assert (list(run.models), run.items, len(endpoint.calls)) == (["m1", "m2"], 6, 12)
    for call in endpoint.calls:
        assert [message["role"] for message in call["messages"]] == ["user", "assistant"] * 2 + ["user"]
        assert call["messages"][-1]["content"].startswith("Pick one.")

    corrected = asked_about(endpoint.calls[0])
    items[corrected] |= {"reference": "A"}
    run = client.run(items, "@lab", limit=10, repeats=2, **settings)
    answers = list(client.answers(user.run))
    assert (run.progress.state, len(answers), len(endpoint.calls)) == ("complete", 40, 40)
    assert {answer.item_id for answer in answers if answer.outcome != "correct"} == {f"q{corrected}"}
    assert len({answer.extracted for answer in answers}) > 1


def test_a_setting_that_changes_what_is_asked_is_refused_by_name(embedded_user):
    endpoint, client = embedded_user.serve("knows-3"), embedded_user.client()
    settings = {"examples": EXAMPLES, "shots": 2, "prompts": PROMPTS, "shuffle": 1, "limit": 4, "repeats": 2}
    client.run(questions(9), "knows-3", name="r", **settings)
    calls = len(endpoint.calls)
    for change in (
        *({"shots": 1}, {"examples": EXAMPLES[1:]}, {"prompts": None}, {"limit": 3}, {"repeats": 1}),
        *({"shuffle": 2}, {"shuffle": None}),
    ):
        with pytest.raises(assay.ConflictError, match=f"--{next(iter(change))}"):
            client.run(questions(9), "knows-3", name="r", **settings | change)
    assert client.run(questions(9), "knows-3", name="r", **settings).progress.state == "complete"
    assert len(endpoint.calls) == calls


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shots": 2}, "go together"),
        ({"examples": EXAMPLES}, "go together"),
        ({"examples": [{"question": "Why?", "reference": "So."}], "shots": 1}, "choice in en"),
        ({"examples": EXAMPLES, "shots": 1, "prompts": {"en": {"choice": "{question}{options}"}}}, "choice_reply"),
        ({"repeats": 5000}, "at most 4096"),
        ({"limit": 0}, "whole number"),
        ({"shuffle": -1}, "whole number"),
        ({"budget": math.nan}, "budget cannot be nan"),
        ({"budget": 1}, 'prices of "knows-3"'),
    ],
)
def test_bad_settings_store_nothing(embedded_user, settings, message):
    embedded_user.serve("knows-3")
    client = embedded_user.client()
    with pytest.raises(assay.InputError, match=message):
        client.run(questions(3), "knows-3", name="r", **settings)
    assert not list(client.runs())


def test_a_budget_is_kept_until_it_is_changed_or_removed(embedded_user):
    embedded_user.serve("knows-3", **PRICES)
    embedded_user.serve("unpriced")
    client = embedded_user.client()
    client.run(questions(3), "knows-3", name="r", budget=5)
    assert client.run(questions(3), "knows-3", name="r").progress.budget == 5
    with pytest.raises(assay.InputError, match='prices of "unpriced"'):
        client.rejudge("r", "unpriced")
    assert not client.rejudge("r", "unpriced", budget=math.inf).progress.HasField("budget")


def test_a_dry_run_stores_and_calls_nothing_and_foretells_the_real_one(user):
    endpoint, client = user.serve("knows-3", **PRICES), user.client()
    user.configure("knows-6", base_url=endpoint.url)

    def estimate(models="knows-3", name=user.run, **settings):
        return client.run(questions(10), models, name=name, dry_run=True, **settings).estimate

    first = estimate(["knows-3", "knows-6"])
    assert [(row.calls, row.HasField("cost")) for row in first.models] == [(10, True), (10, False)]
    assert not first.HasField("cost")
    assert not endpoint.calls
    assert user.run not in [run.name for run in client.runs()]

    client.run(questions(4), "knows-3", name=user.run)
    shown = [{"role": message.role, "content": message.content} for message in first.prompts[0].messages]
    assert shown in [call["messages"] for call in endpoint.calls]
    more = estimate(repeats=2)
    assert (more.models[0].calls, more.models[0].stored, more.cost) == (16, 4, pytest.approx(16 * 0.02))
    assert client.status(user.run).items == 4
    for reuse, reused in ((True, 4), (False, 0)):
        (row,) = estimate(name=f"{user.run}-2", reuse=reuse).models
        assert (row.calls, row.reused) == (10 - reused, reused)


def test_a_judges_estimate_leaves_out_what_rules_settle_and_what_it_has_judged(embedded_user):
    verdict = '{"reason": "It differs.", "verdict": "incorrect"}'
    judge, client = embedded_user.serve("j", script=lambda request: verdict, **PRICES), embedded_user.client()
    row = {"type": "short_answer", "reference": "cerium", "model": "m"}
    rows = [row | {"question": f"Q{n}?", "reply": "Answer: cerium" if n < 3 else "Some metal"} for n in range(8)]
    assert client.judge(rows, name="r", judge="j", dry_run=True).estimate.judges[0].calls == 8

    client.judge(rows, name="r")
    assert client.rejudge("r", "j", skip_rules=True, dry_run=True).estimate.judges[0].calls == 8
    assert client.rejudge("r", "j", dry_run=True).estimate.judges[0].calls == 5
    assert (len(client.status("r").gradings), judge.calls) == (1, [])
    client.rejudge("r", "j")
    (left,) = client.rejudge("r", "j", dry_run=True).estimate.judges
    assert (len(judge.calls), left.calls, left.stored) == (5, 0, 8)


def test_a_dry_run_counts_a_stored_reply_once_though_two_names_could_take_it(embedded_user):
    endpoint, client = embedded_user.serve("one", "twin", model="knows-3"), embedded_user.client()
    client.run(questions(4), "one", name="earlier")
    estimate = client.run(questions(4), ["one", "twin"], reuse=True, name="r", dry_run=True).estimate
    client.run(questions(4), ["one", "twin"], reuse=True, name="r")
    assert sum(row.calls for row in estimate.models) == len(endpoint.calls) - 4 == 4


def test_an_ambiguous_column_is_refused_before_any_call_and_a_dry_run_lists_the_columns(embedded_user):
    notices = []
    endpoint, client = embedded_user.serve("knows-3"), embedded_user.client(on_notice=notices.append)
    items = [item | {"story": "The ore came from a new mine."} for item in questions(3)]
    for given in ({"items": items}, {"items": questions(3), "examples": items, "shots": 1}):
        with pytest.raises(assay.InputError, match="story=passage"):
            client.run(models="knows-3", name="r", **given)
    client.run(items, "knows-3", name="r", unknown_columns="passage", dry_run=True)
    assert 'the model sees "question", "options", "story".' in notices[-1]
    assert not endpoint.calls
    client.run(items, "knows-3", name="r", unknown_columns="passage")
    assert all("a new mine" in call["messages"][-1]["content"] for call in endpoint.calls)
    assert len(endpoint.calls) == 3


def test_a_run_that_began_without_a_template_goes_on_with_its_own_and_the_built_in_one(embedded_user, monkeypatch):
    endpoint, client = embedded_user.serve("m", script=lambda request: "Answer: C"), embedded_user.client()
    with monkeypatch.context() as release:
        for templates in built_in_templates().values():
            release.delitem(templates, "labels")
            release.setitem(templates, "choice", "As it was. {question}\n{options}")
        client.run(questions(1), "m", name="r")
    labelled = {"id": "new", "question": "Does it melt?", "labels": ["yes", "no"], "reference": "no"}
    client.run([*questions(2), labelled], "m", name="r")
    asked = [call["messages"][-1]["content"] for call in endpoint.calls]
    assert sorted(prompt.startswith("As it was.") for prompt in asked) == [False, True, True]
    assert prompt_for(next(iter(read_items([labelled])))) in asked
