"""The weights, prices and groups of a request for a portfolio, checked against the run."""

import math
from collections.abc import Mapping

import numpy as np

from assay.domain.names import check_name
from assay.errors import InputError
from assay.messages import msg
from assay.v1.domain_pb2 import Endpoint
from assay.v1.profiles_pb2 import GetPortfolioRequest
from assay_analytics.analysis.answers.names import choose_models, run_lacks, unknown
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import Floats


def check_amount(what: str, amount: float) -> None:
    if not 0 <= amount < math.inf:
        raise InputError(msg("{what} is {amount}. Give a finite number, 0 or more.", what=what, amount=f"{amount:g}"))


def weights_of(frame: Frame, given: Mapping[str, float]) -> Floats:
    """One for each domain, adding up to 1."""
    domains = frame.items.domain.names
    for domain, weight in given.items():
        if domain not in domains:
            raise unknown(domain, domains, run_lacks(frame, msg("domain")))
        check_amount(msg('The weight of "{domain}"', domain=domain), weight)
    if given and not any(given.values()):
        raise InputError(msg("Every weight is 0, and a domain left out counts for nothing. Give some domain a weight."))
    if not given:
        return frame.default_weights
    weights = np.array([given.get(domain, 0.0) for domain in domains])
    weights /= weights.max(initial=0)
    return np.asarray(weights / weights.sum())


def prices_of(frame: Frame, recorded: Floats, given: Mapping[str, float]) -> Floats:
    prices = recorded.copy()
    for name, price in given.items():
        check_amount(msg('The price of "{model}"', model=name), price)
        prices[choose_models(frame, [name])] = price
    return prices


def groups_of(frame: Frame, endpoints: Mapping[str, Endpoint], request: GetPortfolioRequest) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for model, name in enumerate(frame.models):
        for group in endpoints.get(name, Endpoint()).groups:
            groups.setdefault(group, []).append(model)
    for group, members in request.groups.items():
        check_name("a group", group)
        if not members.models:
            raise InputError(f'The group "{group}" has no models. Name one or more.')
        groups[group] = choose_models(frame, members.models)
    return dict(sorted(groups.items()))
