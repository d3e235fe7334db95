import asyncio

from tests.support.backbone import choices, given, until
from tests.support.endpoint import ScriptedEndpoint
from tests.support.judges import PROSE
from tests.support.servers import free_port


async def test_a_generator_that_starts_during_an_outage_waits_it_out(site):
    with ScriptedEndpoint(lambda request: "Answer: A", latency=0.1) as endpoint:
        site.configure(f'[models.m]\nbase_url = "{endpoint.url}"\nconcurrency = 1')
        first = await site.start("judge", "scorer", "generator")
        site.submit(choices(20), models=["m"])
        await until(lambda: endpoint.calls)
        first.stop.set()
        await first.task
    await site.start("generator")
    await asyncio.sleep(1)  # Far longer than an endpoint gets that has never answered.
    endpoint.latency = 0
    with endpoint:
        progress = await site.ended()
    assert (progress.state, progress.scored) == ("complete", 20)


async def test_a_new_submission_does_not_wait_for_an_endpoint_that_answered_only_an_earlier_one(site):
    with ScriptedEndpoint(lambda request: "Answer: A") as endpoint:
        site.configure(f'[models.m]\nbase_url = "{endpoint.url}"')
        first = await site.start("judge", "scorer", "generator")
        await site.finish(choices(1), models=["m"])
        first.stop.set()
        await first.task
    await site.start("generator")
    assert "cannot be reached" in (await site.finish(choices(2), models=["m"])).problems[0]


async def test_a_judge_that_starts_during_an_outage_waits_it_out(site):
    items = choices(20)
    with ScriptedEndpoint(lambda request: '{"verdict": "correct"}', latency=0.1) as endpoint:
        site.configure(f'[models.j]\nbase_url = "{endpoint.url}"\nconcurrency = 1')
        await site.start("scorer", "generator")
        first = await site.start("judge")
        site.submit(items, replies=given(items, PROSE), judge={"name": "j"})
        await until(lambda: len(endpoint.calls) > 1)
        first.stop.set()
        await first.task
    await site.start("judge")
    await asyncio.sleep(1)  # Far longer than an endpoint gets that has never answered.
    endpoint.latency = 0
    with endpoint:
        progress = await site.ended()
    assert (progress.state, progress.scored) == ("complete", 20)


async def test_a_judge_does_not_wait_for_an_endpoint_that_never_answered(site):
    site.configure(f'[models.j]\nbase_url = "http://127.0.0.1:{free_port()}/v1"')
    await site.start("judge", "scorer", "generator")
    progress = await site.finish(items := choices(2), replies=given(items, PROSE), judge={"name": "j"})
    assert progress.state == "incomplete" and "cannot be reached" in progress.problems[0]
