"""`[boards]` in the configuration file."""

import re

import pytest

from assay.errors import InputError
from assay.models.config import load_config
from assay_analytics.analysis.boards.layout import find_layout, weights_of


def read(tmp_path, text):
    (tmp_path / "assay.toml").write_text(text)
    return load_config(tmp_path / "assay.toml").boards


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ('suites = ["a", "b"]', {"a": 0.5, "b": 0.5}),
        ('groups.x.suites = ["a"]\ngroups.y.suites = ["b", "c"]', {"a": 0.5, "b": 0.25, "c": 0.25}),
        ('groups.x = {weight = 30, suites = ["a"]}\ngroups.y = {weight = 70, suites = ["b"]}', {"a": 0.3, "b": 0.7}),
    ],
)
def test_weights_sum_to_one(tmp_path, text, weights):
    assert weights_of(find_layout("all", read(tmp_path, f"[boards.all]\n{text}"), [])) == weights


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "boards.all: give either suites"),
        ('suites = ["a"]\ngroups.x.suites = ["b"]', "and not both"),
        ('suites = "a"', "boards.all.suites: Input should be a valid list"),
        ('suite = ["a"]', "boards.all.suite: unknown setting. Use suites, groups"),
        ('groups.x = {weigth = 1, suites = ["a"]}', "unknown setting. Use weight, suites"),
        ('groups.x = {weight = 0, suites = ["a"]}', "boards.all.groups.x.weight: Input should be greater than 0"),
        ('groups.x.suites = ["a"]\ngroups.y.suites = ["a"]', 'the suite "a" is there twice'),
        ('groups.x = {weight = 1, suites = ["a"]}\ngroups.y.suites = ["b"]', 'the group "y" has no weight'),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        read(tmp_path, f"[boards.all]\n{text}")
