import pytest

from assay.domain.pictures import picture_digest
from assay.errors import ConflictError, DeniedError, InputError, NotFoundError
from assay.v1 import comparisons_pb2, item_health_pb2
from tests.analytics.access.teams import replies
from tests.support.picture_runs import finish, png, shown


@pytest.fixture
def teams(serve):
    """Each team has a run called exam: alpha's all right, and beta's one in four."""
    shared = serve()
    alpha, beta = shared.member("alpha"), shared.member("beta")
    with shared.working():
        alpha.judge(replies(), name="exam")
        beta.judge(replies(right=1), name="exam")
    return shared, alpha, beta


@pytest.mark.parametrize("owner_first", [True, False])
def test_each_team_gets_its_own_figures_under_its_own_names(teams, owner_first):
    shared, alpha, beta = teams
    assert alpha.share("exam", "beta").shared_as == "alpha/exam"
    health = item_health_pb2.DESCRIPTOR.services_by_name["ItemHealthService"].methods_by_name["ListItemHealth"]
    readings = [("alpha", alpha, "exam", 1), ("beta", beta, "alpha/exam", 1), ("beta", beta, "exam", 0.25)]
    for team, client, name, accuracy in readings if owner_first else reversed(readings):
        report = client.report(name)
        assert (report.run, report.models[0].accuracy) == (name, accuracy)
        assert client.status(name).name == client.profile(name).run == name
        (page,) = shared.call(health, shared.token(team, "read"), item_health_pb2.ListItemHealthRequest(run=name))[2]
        assert item_health_pb2.ListItemHealthResponse.FromString(page).run == name


def test_runs_of_the_same_name_are_compared_with_each_other(teams):
    shared, alpha, _ = teams
    alpha.share("exam", "beta")
    rpc = comparisons_pb2.DESCRIPTOR.services_by_name["ComparisonService"].methods_by_name["GetComparison"]
    request = comparisons_pb2.GetComparisonRequest(run="exam", other_run="alpha/exam")
    (response,) = shared.call(rpc, shared.token("beta", "read"), request)[2]
    (pair,) = comparisons_pb2.GetComparisonResponse.FromString(response).comparison.pairs
    assert abs(pair.difference) == 0.75


def test_a_run_is_read_only_while_it_is_shared_and_only_by_that_team(teams):
    shared, alpha, beta = teams
    gamma = shared.member("gamma")
    alpha.share("exam", "beta")
    watching = beta.watch("alpha/exam", from_start=True)
    assert {(answer.team, answer.outcome) for answer, _ in zip(watching, range(3), strict=False)} == {
        ("alpha", "correct")
    }
    assert len(list(beta.answers("alpha/exam"))) == 4
    with pytest.raises(NotFoundError):
        gamma.report("alpha/exam")
    with pytest.raises(DeniedError):
        beta.share("alpha/exam", "gamma")

    assert alpha.share("exam", "beta", revoke=True).teams == []
    for read in (lambda: beta.report("alpha/exam"), lambda: list(watching)):
        with pytest.raises(NotFoundError):
            read()


def test_names_with_slashes_mean_one_run(serve, database_url):
    shared = serve(database_url)
    alpha, beta = shared.member("alpha"), shared.member("beta")
    for client, name in ((alpha, "a/b"), (alpha, "c"), (beta, "alpha/c")):
        client.judge(replies(), name=name, wait=False)
    alpha.share("a/b", ["beta", "beta"])
    with pytest.raises(DeniedError, match="shared for reading"):
        beta.judge(replies(), name="alpha/a/b", wait=False)
    with pytest.raises(ConflictError, match="uses the name"):
        alpha.share("c", "beta")
    assert [(run.name, run.team) for run in beta.runs()] == [("alpha/c", "beta"), ("alpha/a/b", "alpha")]
    assert [run.name for run in alpha.runs()] == ["c", "a/b"]


def test_a_mistaken_team_changes_nothing(serve):
    shared = serve()
    alpha, _ = shared.member("alpha"), shared.member("beta")
    alpha.judge(replies(), name="exam", wait=False)
    for teams, revoke, cause in (
        (["beta", "betta"], False, "no team"),
        ("alpha", False, "belongs"),
        ("beta", True, "not shared"),
    ):
        with pytest.raises(InputError, match=cause):
            alpha.share("exam", teams, revoke=revoke)
    assert alpha.share("exam").teams == []


def test_a_swap_or_an_archive_of_a_shared_run_says_whose_it_is(teams, tmp_path):
    _, alpha, beta = teams
    with pytest.raises(NotFoundError):
        beta.audit_judge("rules", "alpha/exam")
    alpha.share("exam", "beta")
    with pytest.raises(DeniedError, match='"alpha/exam" is another team'):
        beta.audit_judge("rules", "alpha/exam")
    with pytest.raises(DeniedError, match='"alpha/exam" is another team'):
        beta.archive("alpha/exam", tmp_path / "file")


def test_a_picture_is_seen_only_through_a_run_that_the_team_may_read(teams):
    shared, alpha, beta = teams
    name = picture_digest(data := png(1))
    with shared.working():
        finish(alpha, "figures", [data])
    for run in ("exam", "figures", "alpha/figures"):
        with pytest.raises(NotFoundError):
            beta.picture(run, name)
    alpha.share("figures", "beta")
    assert beta.picture("alpha/figures", name) == data
    with pytest.raises(InputError, match="not sent"):
        finish(beta, "borrowed", [], [shown("a", data)])
