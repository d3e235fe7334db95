"""Episodes, where they meet the rest of the client."""

import pytest

from assay.environments import load_environment
from assay.errors import InputError
from assay.models.config import Config
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.control.submission.name_resolution import Catalogue
from tests.support.packages import install_extension
from tests.support.stockroom import agent, tasks


@pytest.fixture
def client(embedded_user, tmp_path, monkeypatch):
    install_extension(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    embedded_user.serve("m", "n", script=agent)
    yield embedded_user.client()
    load_environment.cache_clear()


def test_the_users_model_gets_its_prompt_once_and_the_record_hides_where_it_is(embedded_user, client, monkeypatch):
    monkeypatch.setenv("USERS_KEY", "secret")
    user = embedded_user.serve("u", script=lambda _: "[END]", api_key_env="USERS_KEY", system_prompt="Be curt.")
    client.run(tasks(1, user_instructions="Be shy."), "m", name="r", user_model="u")
    assert str(user.calls).count("Be curt.") == 1
    record = client.record("r")
    assert record.asking.episodes.user.name == "u"
    assert "127.0.0.1" not in str(record) and "USERS_KEY" not in str(record)


def test_a_hosted_user_is_not_sent_to_the_models_own_server():
    settings = RunSettings(models=["m"], base_url="http://localhost:8000/v1", user_model="deepseek/deepseek-flash")
    catalogue = Catalogue(Config(), embedded=True)
    assert "localhost" not in catalogue.user(settings).base_url
    settings.user_model = "other"
    assert "localhost" in catalogue.user(settings).base_url


def test_episodes_under_other_limits_share_no_leaderboard(client):
    client.run(tasks(2), "m", name="long")
    client.run(tasks(2), "n", name="short", episode_steps=1)
    with pytest.raises(InputError, match="--episode-steps changed"):
        client.leaderboard(["long", "short"])


def test_a_spot_check_leaves_episodes_out(client):
    client.run(tasks(1), "m", name="r")
    with pytest.raises(InputError, match="no rule or symbolic verdicts"):
        client.spot_check("r", judge="n")
