"""Simulated results, in which models agree on what is hard and strata differ in difficulty."""

import numpy as np

from assay.sampling.design import draw_design
from assay.sampling.goals import Strategy
from assay.sampling.matrix import Matrix


def exam(abilities, items, strata=4, seed=0):
    random = np.random.default_rng(seed)
    stratum = random.integers(strata, size=items)
    difficulty = random.normal(size=strata)[stratum] + 1.5 * random.normal(size=items)
    scores = np.subtract.outer(abilities, difficulty) + random.logistic(size=(len(abilities), items)) > 0
    models = [f"m{number}" for number in range(len(abilities))]
    return Matrix.of(models, [f"q{number}" for number in range(items)], stratum, scores.astype(float))


def design_for(matrix, goal, seed=0):
    default = goal.strategy == Strategy.DEFAULT
    return draw_design(matrix.content, matrix.stratum, seed, matrix.history, proportional=default)
