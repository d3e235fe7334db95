from concurrent.futures import ThreadPoolExecutor

import pytest

from assay.errors import ConflictError, DeniedError, InputError, NotFoundError
from tests.analytics.access.teams import replies, serving
from tests.analytics.subscriptions.test_subscriptions import drained, held, on_sqlite, scored
from tests.support.backbone import quicken


@pytest.fixture
def teams(database_url, monkeypatch):
    quicken(monkeypatch)
    with serving(database_url) as shared, shared.working():
        yield shared.member("alpha", "admin"), shared.member("beta")


def revoked(events):
    return [one.share_revoked.run or one.share_revoked.share for one in events if one.HasField("share_revoked")]


def names(client):
    return [run.name for run in client.runs()]


def test_later_runs_of_a_suite_reach_those_who_are_already_listening(teams, tmp_path):
    alpha, beta = teams
    assert alpha.share("suite:law", "beta").shared_as == "alpha/law"
    following, watching = beta.subscribe(), beta.watch()
    alpha.judge(replies(1), name="private", suite="tax")
    alpha.judge(replies(1), name="new", suite="law")
    assert scored(next(following), "run", "sequence") == [("new", 1)]
    assert next(watching).run == "new"
    alpha.archive("new", tmp_path / "file")
    alpha.restore(tmp_path / "file", name="restored")
    assert names(beta) == ["alpha/restored", "alpha/new"]
    assert beta.report("alpha/restored").models[0].accuracy == 1
    assert scored(drained(beta), "run") == [("new",), ("restored",)]
    alpha.delete(["new", "private"])
    assert [event.run_deleted.run for event in drained(beta)] == ["new"]


def test_a_run_is_revoked_once_when_its_last_share_goes(teams):
    alpha, beta = teams
    for name in ("both", "one"):
        alpha.judge(replies(1), name=name, suite="law")
    alpha.share("suite:law", "beta")
    assert [one.name for one in alpha.share("both", "beta").shares] == ["both", "suite:law"]
    seen = drained(beta)
    alpha.share("suite:law", "beta", revoke=True)
    alpha.judge(replies(2), name="one")
    assert (revoked(news := drained(beta)), len(news)) == (["suite:law", "one"], 2)
    assert (names(beta), len(held(seen + news))) == (["alpha/both"], 1)

    alpha.share("suite:law", "beta")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: alpha.share(name, "beta", revoke=True), ["both", "suite:law"]))
    assert sorted(revoked(drained(beta))) == ["both", "one", "suite:law"]
    assert revoked(drained(beta, "filtered", runs="alpha/both")) == ["both"]
    assert revoked(drained(alpha)) == names(beta) == list(alpha.share().shares) == []
    assert [one.lag for one in beta.subscriptions()] == [0, 0]


@on_sqlite
def test_a_run_that_leaves_a_suite_is_revoked_and_comes_whole_when_it_joins_again(teams):
    alpha, beta = teams
    alpha.share("suite:law", "beta")
    alpha.judge(replies(2), name="r", suite="law")
    seen, away = drained(beta), drained(beta, "away")
    alpha.judge(replies(2), name="r", suite="secret")
    (event,) = drained(beta)
    assert (revoked([event]), names(beta), len(held([*seen, event]))) == (["r"], [], 0)
    assert "secret" not in str(event)
    alpha.judge(replies(2), name="r", suite="law")
    assert len(held([*seen, event, *drained(beta)])) == len(held(away + drained(beta, "away"))) == 2
    assert drained(beta) == drained(beta, "away") == []


@on_sqlite
def test_a_later_run_can_never_have_the_name_of_one_of_the_readers_own(teams):
    alpha, beta = teams
    alpha.share("suite:law", "beta")
    with pytest.raises(DeniedError, match="begin with alpha/"):
        beta.judge(replies(1), name="alpha/next")
    alpha.share("suite:law", "beta", revoke=True)
    beta.judge(replies(1), name="alpha/next")
    with pytest.raises(ConflictError, match="uses the name"):
        alpha.share("suite:law", "beta")
    with pytest.raises(NotFoundError, match="not shared"):
        alpha.share("suite:law", "beta", revoke=True)


@on_sqlite
def test_no_model_is_run_for_another_teams_board_even_an_empty_one(teams):
    alpha, beta = teams
    alpha.share("suite:gsm8k", "beta")
    with pytest.raises(InputError, match='only the runs of the team "alpha"'):
        beta.run_board("alpha/gsm8k", "m")
