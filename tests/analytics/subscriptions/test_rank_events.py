from concurrent.futures import ThreadPoolExecutor

import pytest

import assay
from assay.errors import NotFoundError
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.control.rank_changes import RankWatcher
from tests.analytics.access.teams import replies, serving
from tests.analytics.subscriptions.test_shared_suites import names, revoked
from tests.analytics.subscriptions.test_subscriptions import drained, held, on_sqlite
from tests.support.backbone import quicken
from tests.support.cli import until

BOARD = '[boards.overall]\nsuites = ["law"]\n'


@pytest.fixture
def config(tmp_path, monkeypatch):
    quicken(monkeypatch)
    (path := tmp_path / "boards.toml").write_text(BOARD)
    return path


@pytest.fixture
def shared(database_url, config):
    with serving(database_url, config=config) as shared, shared.working():
        yield shared


@pytest.fixture
def news(shared, config):
    """Two new servers look at once. Then it gives the moves in each of a team's new events."""

    def news(client):
        with ThreadPoolExecutor() as pool:
            list(pool.map(RankWatcher.close, [RankWatcher(shared.database, config, Frames()) for _ in range(2)]))
        return moves(drained(client))

    return news


def moves(events):
    changes = [event.ranks_changed.changes for event in events if event.HasField("ranks_changed")]
    return [[(one.model, one.old_rank, one.new_rank) for one in some] for some in changes]


def enter(client, model, right, suite="law"):
    client.judge(replies(4, right, model), name=f"{model}-{suite}", suite=suite)


def test_each_cause_of_new_ranks_gives_one_event_and_a_new_score_alone_none(shared, news):
    alpha = shared.member("alpha", "admin")
    enter(alpha, "a", 2)
    assert news(alpha) == [[("a", 0, 1)]]
    enter(alpha, "b", 1)
    assert news(alpha) == [[("b", 0, 2)]]
    alpha.override("a-law", "a", "q0", "incorrect", reason="Wrong.", author="li")
    assert news(alpha) == [[("b", 2, 1)]]
    alpha.override("a-law", "a", "q1", "incorrect", reason="Wrong.", author="li")
    assert news(alpha) == [[("a", 1, 2)]]
    (last,) = [event.ranks_changed for event in drained(alpha, "all") if event.ranks_changed.sequence == 4]
    assert (last.team, last.board, last.changes[0].old_score, last.changes[0].new_score) == (
        "alpha",
        "overall",
        0.25,
        0,
    )
    alpha.override("b-law", "b", "q3", "correct", reason="Right.", author="li")
    alpha.rejudge("b-law", "lexical", shadow=True)
    assert news(alpha) == []
    alpha.promote("b-law", "lexical")  # With another judge, it no longer compares.
    assert news(alpha) == [[("a", 2, 1), ("b", 1, 0)]]
    alpha.delete(["a-law", "b-law"])
    assert news(alpha) == [[("a", 1, 0)]]
    assert len(moves(drained(alpha, "b", models="b"))) == 3
    assert moves(drained(alpha, "run", runs="a-law")) == drained(shared.member("beta")) == []


def test_a_reader_has_the_board_as_it_was_shared_until_that_ends(shared, news, config):
    alpha, beta = shared.member("alpha"), shared.member("beta")
    enter(alpha, "a", 2)
    assert alpha.share("board:overall", "beta").shared_as == "alpha/overall"
    assert news(beta) == []
    config.write_text(BOARD.replace('"law"', '"law", "secret"'))
    enter(alpha, "a", 4, "secret")
    enter(alpha, "b", 3)
    assert news(beta) == [[("b", 0, 1), ("a", 1, 2)]]
    board = beta.board("alpha/overall")
    assert (board.name, board.models[0].suites["law"].run) == ("alpha/overall", "alpha/b-law")
    assert "secret" not in f"{board} {names(beta)} {drained(beta, 'all')}"
    assert beta.board("alpha/law").models == board.models
    assert beta.boards().boards[-1].name == "alpha/overall"

    assert alpha.share("board:overall", "beta").shares[0].suites == ["law", "secret"]
    assert news(beta) == [[("a", 2, 1), ("b", 1, 0)]]
    alpha.share("board:overall", "beta", revoke=True)
    assert revoked(drained(beta)) == ["board:overall", "a-law", "a-secret", "b-law"]
    enter(alpha, "b", 4, "secret")
    assert news(beta) == held(drained(beta, from_start=True)) == []
    for call in (lambda: beta.board("alpha/overall"), lambda: alpha.share("board:overal", "beta")):
        with pytest.raises(NotFoundError):
            call()


@on_sqlite
def test_a_run_that_is_being_judged_again_moves_no_rank_on_the_way(database_url, config):
    with serving(database_url, config=config) as shared:
        alpha, watcher = shared.member("alpha"), RankWatcher(shared.database, config, Frames())
        with shared.working():
            enter(alpha, "a", 2)
        watcher.look()
        alpha.rejudge("a-law", "lexical", wait=False)
        watcher.look()
        with shared.working():
            until(lambda: alpha.status("a-law").progress.state == "complete")
        watcher.close()
        assert moves(drained(alpha)) == [[("a", 0, 1)]]


def test_an_embedded_client_stores_the_event_before_it_closes(config, monkeypatch):
    monkeypatch.setenv("ASSAY_CONFIG", str(config))
    with assay.Client() as client:
        enter(client, "a", 2)
    with assay.Client() as client:
        assert moves(drained(client)) == [[("a", 0, 1)]]


def test_an_embedded_client_that_only_reads_looks_at_no_ranks(config, monkeypatch):
    monkeypatch.setenv("ASSAY_CONFIG", str(config))
    looks = []
    monkeypatch.setattr(RankWatcher, "look", lambda watcher: looks.append(watcher))
    with assay.Client() as client:
        assert not list(client.runs())
    assert not looks
