from itertools import count

import grpc
import pytest

from assay.errors import LimitError
from assay.v1.runs_pb2 import RunSettings, SubmitRunRequest
from assay.v1.runs_pb2_grpc import RunServiceStub
from assay_analytics.access.limits import Places, within_rows
from assay_analytics.caller import Caller, Limits
from tests.analytics.access.teams import replies
from tests.support.backbone import choices, given
from tests.support.cli import until
from tests.support.picture_runs import finish, png, stored


@pytest.mark.parametrize("limit", ["max_upload_mb", "max_items", "max_answers"])
def test_an_endless_upload_is_refused_and_nothing_is_stored(serve, limit):
    def parts():
        yield SubmitRunRequest(settings=RunSettings(name="endless"))
        for number in count():
            (item,) = choices(1)
            item.id = str(number)
            yield SubmitRunRequest(items=[item], replies=given([item], "x" * 50_000))

    shared = serve(auth="none", **{limit: 1})
    with pytest.raises(grpc.RpcError) as refusal:
        RunServiceStub(shared.channel).SubmitRun(parts(), timeout=20)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert f"ASSAY_{limit.upper()}" in refusal.value.details()
    assert shared.rows()["runs"] == []


def test_answers_to_be_asked_count_as_items_by_models_by_repeats(serve):
    client = serve(max_items=4, max_answers=12).client()
    items, models = replies(), ["ollama/a", "ollama/b"]
    with pytest.raises(LimitError, match="more than 12 answers"):
        client.run(items, models, name="over", repeats=2, wait=False)
    assert client.run(items, models, name="at", repeats=2, limit=3, wait=False).items == 3


def test_raised_limits_take_the_size_of_rele():
    def taken(limits):
        parts = [SubmitRunRequest(items=choices(1) * 843), *[SubmitRunRequest(items=choices(1) * 1000)] * 207]
        return sum(len(part.items) for part in within_rows(iter(parts), RunSettings(), 304, limits))

    assert taken(Limits(1, 207_843, 207_843 * 304, 1, 1)) == 207_843
    with pytest.raises(LimitError):
        taken(Limits(1, 207_843, 207_843 * 304 - 1, 1, 1))


def test_a_team_has_only_so_many_runs_under_way(serve, database_url):
    shared = serve(database_url, max_runs=1)
    alpha = shared.member("alpha")
    with shared.working():
        alpha.judge(replies(), name="done")
    for _ in range(2):
        alpha.judge(replies(), name="first", wait=False)
    alpha.judge(replies(), name="second", dry_run=True)
    shared.member("beta").judge(replies(), name="theirs", wait=False)
    with pytest.raises(LimitError, match="ASSAY_MAX_RUNS"):
        alpha.judge(replies(), name="second", wait=False)
    with pytest.raises(LimitError, match="ASSAY_MAX_RUNS"):
        alpha.rejudge("done", "lexical", wait=False)
    alpha.cancel("first")
    assert alpha.judge(replies(), name="second", wait=False).name == "second"


def refused(call):
    try:
        call()
    except LimitError:
        return True
    return False


def test_an_upload_in_progress_has_its_place(serve):
    places, caller = Places(serve().database), Caller(limits=Limits(1, 1, 1, 1, 1))
    with places.taken(caller, "slow"), pytest.raises(LimitError), places.taken(caller, "next"):
        pass
    with places.taken(caller, "next"):
        pass


def test_one_teams_streams_leave_room_for_its_calls_and_for_other_teams(serve):
    shared = serve(max_calls=2)
    alpha, greedy = shared.member("alpha"), shared.member("alpha")
    held = [greedy.watch(), greedy.watch()]
    with pytest.raises(LimitError, match="ASSAY_MAX_CALLS"):
        alpha.watch()
    assert list(alpha.runs()) == []
    held.append(shared.member("beta").watch())
    greedy.close()
    until(lambda: not refused(alpha.watch), 10)


def test_pictures_count_against_the_upload_limit(serve):
    shared = serve(max_upload_mb=1)
    with pytest.raises(LimitError, match="ASSAY_MAX_UPLOAD_MB"):
        finish(shared.member("alpha"), "r", [png(1, 450), png(2, 450)])
    assert stored(shared.database) == 0
