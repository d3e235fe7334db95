from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from assay_analytics.analysis.cache import Cache


def test_a_value_is_kept_until_its_stamp_changes():
    cache = Cache(100, len)
    asked = [(1, "first"), (1, "second"), (2, "third")]
    assert [cache.get("k", stamp, value.lower) for stamp, value in asked] == ["first", "first", "third"]
    assert cache.find("k", 1) is None


def test_the_least_recently_used_go_first_and_the_newest_always_stays():
    cache = Cache(10, len)
    for stamp in range(5):  # What is replaced takes up no room.
        cache.get("a", 4 - stamp, "aaaa".lower)
    for key in "bac":
        cache.get(key, 0, (key * 4).lower)
    assert [key for key in "abc" if cache.find(key, 0)] == ["a", "c"]
    cache.get("d", 0, ("d" * 50).lower)
    assert [key for key in "abcd" if cache.find(key, 0)] == ["d"]


def test_callers_share_one_computation_which_holds_up_no_other():
    cache, started, release, calls = Cache(100, len), Event(), Event(), []

    def slow():
        calls.append(1)
        started.set()
        assert release.wait(20)
        return "slow"

    with ThreadPoolExecutor(4) as threads:
        waiting = [threads.submit(cache.get, "k", 1, slow) for _ in range(4)]
        assert started.wait(20)
        assert cache.get("other", 1, "quick".lower) == "quick"
        assert cache.get("k", 2, "newer".lower) == "newer"
        release.set()
        assert [one.result() for one in waiting] == ["slow"] * 4
    assert calls == [1]


def test_a_failure_is_not_kept():
    cache = Cache(100, len)
    with pytest.raises(ZeroDivisionError):
        cache.get("k", 1, lambda: 1 / 0)
    assert cache.get("k", 1, "fine".lower) == "fine"
