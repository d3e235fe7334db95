from itertools import product

from assay.domain.ids import MAX_ITEMS, MAX_REPEATS, behaviour_of, digest, item_of, model_of, repeat_of, slot_of
from assay.v1.domain_pb2 import Endpoint


def test_slots_unpack_and_sort_by_model_item_and_repeat():
    places = list(product([0, 1, 5000], [0, 1, MAX_ITEMS - 1], [0, 1, MAX_REPEATS - 1]))
    slots = sorted(slot_of(*place) for place in places)
    assert [(model_of(slot), item_of(slot), repeat_of(slot)) for slot in slots] == places


def test_parts_cannot_run_into_one_another():
    lists = [parts for size in range(4) for parts in product(["", "a", "aa", "1:a", ":", "1", "镧"], repeat=size)]
    assert len({digest(*parts) for parts in lists}) == len(lists)


def test_only_what_can_change_a_reply_is_behaviour():
    plain = behaviour_of(Endpoint())
    assert behaviour_of(Endpoint(api_key_env="KEY", concurrency=9, timeout=1)) == plain
    for field in ("base_url", "model", "body_json", "system_prompt"):
        assert behaviour_of(Endpoint(**{field: "x"})) != plain
