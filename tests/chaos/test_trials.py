"""`make chaos`, small and with short leases."""

import pytest

from benchmarks.chaos.checks import check
from benchmarks.chaos.deployment import deployed
from benchmarks.chaos.exam import MODELS
from benchmarks.chaos.faults import Faults, schedule
from benchmarks.chaos.trial import Plan, run_trial

pytestmark = pytest.mark.timeout(420)


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("chaos"), lease=4) as running:
        yield running


async def test_every_kind_of_fault_leaves_the_scores_and_the_events_whole(deployment):
    faults = schedule(rounds=1, seed=1, disk=bool(deployment.disk))
    plan = Plan("chaos", 90, faults[:-2], faults[-2:], outage=0.5)
    evidence = await run_trial(deployment, plan, print)
    assert [one for one in check(evidence) if not one.passed] == []


async def test_wiping_the_broker_in_mid_run_loses_no_reply_and_the_subscriber_ends_equal_to_the_export(deployment):
    evidence = await run_trial(deployment, Plan("wipe", 120, [Faults.wipe]), print)
    assert [one for one in check(evidence) if not one.passed] == []
    assert [evidence.calls[model] for model in MODELS] == [evidence.calls_per_model] * len(MODELS)
