"""Simulated models with known results, and what the scheduler alone would ask of them."""

import numpy as np

from assay.sampling.replay import play
from assay.store import samples
from tests.support.backbone import choices, number_in


class Quiz:
    """A script. Two themes, of which the second is the harder."""

    def __init__(self, size=120, skills=(0.8, 0.6, 0.55)):
        self.items, self.models = choices(size), [f"m{number}" for number in range(len(skills))]
        for item in self.items[size // 3 :]:
            item.theme = "u"
        luck = np.random.default_rng(0).random((len(skills), size)) + 0.2 * (np.arange(size) >= size // 3)
        self.results = (luck < np.array(skills)[:, None]).astype(float)

    def __call__(self, request):
        return "Answer: A" if self.results[self.models.index(request["model"]), number_in(request)] else "Answer: B"

    def played(self, backbone, name="run", costs=None):
        stored = plan_of(backbone, name)
        return play(stored.design, stored.goal, self.results, costs=costs)

    def calls_of(self, plan, repeats=1):
        pairs = [(name, item) for number, name in enumerate(self.models) for item in plan.items_of(number).tolist()]
        return sorted(pairs * repeats)


def plan_of(backbone, name="run"):
    run = backbone.run(name)
    with backbone.database.reading() as connection:
        return samples.load(connection, run)


def calls(endpoint):
    return sorted((call["model"], number_in(call)) for call in endpoint.calls)
