import pytest

from assay.domain.ids import behaviour_of
from assay.errors import InputError
from assay.models.config import Config, load_config, resolve
from assay.models.prices import cost_of
from assay.v1.domain_pb2 import Endpoint, Reply, TokenPrices
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.control.submission.name_resolution import Catalogue

URL = "http://models.invalid/api"
PRICED = {"input_price": 1, "output_price": 4.5, "groups": ["open"]}


@pytest.mark.parametrize(
    ("prices", "usage", "cost"),
    [
        (TokenPrices(input=2, output=8), {"prompt_tokens": 1000, "completion_tokens": 500}, 0.006),
        (TokenPrices(input=2, output=8), {"prompt_tokens": 1000}, None),
        (TokenPrices(input=2, output=8), {}, None),
        (TokenPrices(), {}, 0),
        (None, {"prompt_tokens": 1000, "completion_tokens": 500}, None),
    ],
)
def test_a_cost_needs_prices_and_usage(prices, usage, cost):
    assert cost_of(Reply(**usage), Endpoint(prices=prices)) == cost


@pytest.mark.parametrize(("name", "base_url"), [("deepseek/x", ""), ("deepseek/x", URL), ("bare", URL)])
def test_a_table_of_prices_and_groups_leaves_a_name_meaning_what_it_did(name, base_url):
    endpoint = resolve(name, Config(models={name: PRICED}), base_url=base_url)
    assert (endpoint.prices.input, endpoint.prices.output, endpoint.groups) == (1, 4.5, ["open"])
    assert behaviour_of(endpoint) == behaviour_of(resolve(name, Config(), base_url=base_url))


def test_such_a_table_does_not_let_a_client_give_a_shared_server_a_url():
    with pytest.raises(InputError, match="will not ask"):
        Catalogue(Config(models={"bare": PRICED}), embedded=False).models(RunSettings(models=["bare"], base_url=URL))


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("input_price = 1", "models.m: give both"),
        ("input_price = -1\noutput_price = 1", "models.m.input_price"),
        ('groups = "open"', "models.m.groups"),
        ('groups = [""]', "name is empty"),
    ],
)
def test_bad_prices_and_groups_are_refused(tmp_path, lines, said):
    (tmp_path / "assay.toml").write_text(f"[models.m]\n{lines}")
    with pytest.raises(InputError, match=said):
        load_config(tmp_path / "assay.toml")
