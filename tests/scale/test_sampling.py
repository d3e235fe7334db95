from tests.generator.quiz import Quiz, calls
from tests.support.endpoint import ScriptedEndpoint


async def test_replicas_on_nats_ask_what_a_replay_does(site):
    quiz = Quiz()
    with ScriptedEndpoint(quiz) as endpoint:
        for model in quiz.models:
            site.configure(f'[models.{model}]\nbase_url = "{endpoint.url}"')
        await site.start_two_of_each()
        progress = await site.finish(quiz.items, models=quiz.models, sampling={"share": 0.2})
    assert (progress.state, progress.scored) == ("complete", 72)
    assert calls(endpoint) == quiz.calls_of(quiz.played(site))
