"""A backbone whose models have prices, and an endpoint whose usage the test chooses."""

from assay_analytics.api.runs import RunApi
from tests.support.backbone import Backbone
from tests.support.endpoint import Raw, completion


def costing(tokens, text="Answer: A", served="scripted"):
    """A reply that costs `tokens` at the usual price."""
    return Raw(body={**completion(text, model=served), "usage": {"prompt_tokens": 10, "completion_tokens": tokens}})


def without_usage(text):
    return Raw(body={**completion(text), "usage": None})


class Shop(Backbone):
    def __init__(self, database, config, endpoint):
        super().__init__(database)
        self._config, self._endpoint, self._tables = config, endpoint, {}
        self.offer("m")

    def offer(self, alias, model=None, price=1.0, settings="", **given):
        """`price` is of one token of the reply."""
        prices = "" if price is None else f"input_price = 0\noutput_price = {price * 1e6}"
        prices = "\n".join(f"{name} = {amount}" for name, amount in given.items()) or prices
        self._tables[alias] = f'base_url = "{self._endpoint.url}"\nmodel = "{model or alias}"\n{prices}\n{settings}\n'
        self._config.write_text("".join(f"[models.{name}]\n{table}" for name, table in self._tables.items()))
        self.api = RunApi(self.database, self._config, self._own_runs)

    def add(self, table):
        self._config.write_text(self._config.read_text() + table)
