import csv

import pytest

import assay
from tests.support.cli import User, question

BOARD = """
[boards.all.groups.main]
weight = 0.2
suites = ["law"]
[boards.all.groups.other]
weight = 0.8
suites = ["maths"]
[boards.young]
suites = ["art", "law", "music"]
"""
ITEMS = {"law": range(40), "maths": range(100, 120)}
KNOWS = {"lawyer": {"law": 9, "maths": 4}, "counter": {"law": 2, "maths": 7}, "half": {"law": 5}}
"""How many items in ten each model gets right."""
PRICES = {"lawyer": 0.5, "counter": 10, "half": 0.7}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with User(tmp_path_factory.mktemp("board")) as user:
        (user.folder / "assay.toml").write_text(BOARD)
        user.api = user.client()
        for model, tenths in KNOWS.items():
            for suite, known in tenths.items():
                rows = [
                    question(n) | {"model": model, "reply": "Answer: " + "ABCD"[(n + (n % 10 >= known)) % 4]}
                    for n in ITEMS[suite]
                ]
                if model == "half":
                    rows[9]["reply"] = "Answer: A. Answer: B or C, perhaps."
                user.api.judge(rows[:: -1 if model == "counter" else 1], name=f"{suite}-{model}", suite=suite)
        yield user


def test_a_portfolio_has_the_boards_scores_and_names_what_is_missing(user):
    portfolio = user.api.portfolio("board:all")
    assert dict(portfolio.weights) == pytest.approx({"law": 0.2, "maths": 0.8})
    assert [(m.model, m.rank) for m in portfolio.models] == [("counter", 1), ("lawyer", 2), ("half", 0)]
    assert [m.score.accuracy for m in portfolio.models[:2]] == pytest.approx([0.6, 0.5])
    assert not portfolio.models[2].score.HasField("accuracy")
    assert "half (maths)" in " ".join(portfolio.notes)
    assert {suite: pick.model for suite, pick in portfolio.best_by_domain.items()} == {
        "law": "lawyer",
        "maths": "counter",
    }


def test_a_suite_without_runs_leaves_every_model_unranked(user):
    portfolio, profile = user.api.portfolio("board:young"), user.api.profile("board:young")
    assert [model.rank for model in portfolio.models] == [0, 0, 0]
    assert list(portfolio.best_by_domain) == ["law"]
    assert not any(model.overall.HasField("accuracy") for model in profile.models)
    assert "lawyer (art, music)" in " ".join(profile.notes)


def test_gaps_are_paired_by_item_whatever_the_order_of_a_run(user):
    across = user.api.portfolio("board:all", weights={"maths": 1}).best.lead
    rows = [
        question(n) | {"model": model, "reply": "ABCD"[(n + (n % 10 >= KNOWS[model]["maths"])) % 4], "domain": "d"}
        for n in ITEMS["maths"]
        for model in ("lawyer", "counter")
    ]
    within = user.api.portfolio(user.api.judge(rows, name="together").name).best.lead
    assert [across.difference, *across.interval] == pytest.approx([within.difference, *within.interval])


def test_each_price_band_has_its_best_model(user):
    def bands(**options):
        portfolio = user.api.portfolio("board:all", weights={"law": 1}, prices=PRICES, **options)
        return [(band.lower, band.upper, list(band.models), band.best.model) for band in portfolio.price_bands]

    assert bands() == [(0.1, 1, ["lawyer", "half"], "lawyer"), (10, 100, ["counter"], "counter")]
    assert bands(bands=[0.7]) == [(0, 0.7, ["lawyer"], "lawyer"), (0.7, 0, ["half", "counter"], "half")]


def test_rank_stability_starts_from_the_boards_weights(user):
    profile = user.api.profile("board:all")
    assert list(profile.domains) == ["law", "maths"]
    assert [(m.model, m.rank_stability.rank, m.rank_stability.amplitude) for m in profile.models] == [
        ("counter", 1, 1),
        ("lawyer", 2, 1),
        ("half", 0, 0),
    ]
    assert profile.models[0].overall.accuracy == pytest.approx(0.6)


def test_failures_are_counted_and_paged_without_unsettled_answers(user):
    pages = list(user.api.failure_pages("all", page_size=7))
    listed = [(f.suite, f.answer.model, f.answer.item_id) for page in pages for f in page.failures]
    wrong = {(s, m, f"q{n}") for m in KNOWS for s, known in KNOWS[m].items() for n in ITEMS[s] if n % 10 >= known}

    assert sorted(listed) == sorted(wrong - {("law", "half", "q9")})
    assert (pages[0].total, pages[0].unsettled) == (73, 1)
    assert [(c.name, c.failures, c.settled) for c in pages[0].by_suite] == [("law", 55, 119), ("maths", 18, 40)]
    assert [(c.name, c.failures) for c in pages[0].by_model] == [("counter", 38), ("half", 19), ("lawyer", 16)]
    assert next(user.api.failure_pages("all", skip=70)).failures[0].answer.item_id == listed[70][2]


def test_failures_are_filtered_and_exported(user):
    chosen = {"models": "lawyer", "suites": "law", "themes": "magnets"}
    assert [failure.answer.item_id for failure in user.api.failures("board:all", **chosen)] == ["q9", "q39"]
    with pytest.raises(assay.NotFoundError, match='no suite "art"'):
        next(user.api.failures("all", suites="art"))

    user.assay("failures", "all", "--model", "lawyer", "--output", "wrong.csv")
    with (user.folder / "wrong.csv").open(encoding="utf-8-sig") as file:
        assert [row["tag_suite"] for row in csv.DictReader(file)] == ["law"] * 4 + ["maths"] * 12
