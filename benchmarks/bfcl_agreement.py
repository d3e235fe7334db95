"""How often Assay's rules agree with BFCL's own checker, on right calls and seeded changes to them.

    pip install --no-deps --target /tmp/bfcl bfcl-eval==2026.3.23
    python benchmarks/bfcl_agreement.py /tmp/bfcl --half 1 --seed 2

The calls are simulated. The checker labels them, since a change does not always make a call wrong.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

from assay.readers import read_items
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.graders import read_case
from assay_judge.published.calls import by_bfcl
from assay_judge.tools.grading import by_call

CATEGORIES = ("simple_python", "multiple", "parallel", "parallel_multiple")
LIVE = ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple")

Calls = list[dict[str, Any]]


def chosen(accepted: dict[str, Any], random: Random, keep: float) -> dict[str, Any]:
    """One accepted value of each argument. `keep` is the chance that an optional one is given."""

    def within(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(within, value))
        return chosen(value, random, keep) if isinstance(value, dict) else value

    arguments = {}
    for name, listed in accepted.items():
        given = listed if isinstance(listed, list) else [listed]
        if (values := [value for value in given if value != ""]) and ("" not in given or random.random() < keep):
            arguments[name] = within(random.choice(values))
    return arguments


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container and key within a value, at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


VALUE_CHANGES: dict[str, tuple[tuple[type, ...], Callable[[Any, Random], Any]]] = {
    "another number": ((int, float), lambda value, random: random.choice([value + 1, -value - 1, value * 10 + 1])),
    "another text": ((str,), lambda value, random: random.choice([value + "s", value[:-1], "the " + value, "other"])),
    "the opposite": ((bool,), lambda value, _: not value),
    "as text": ((int, float, bool, list), lambda value, _: json.dumps(value)),
    "integer as float": ((int,), lambda value, _: float(value)),
    "float as integer": ((float,), lambda value, _: int(value)),
    "boolean as integer": ((bool,), lambda value, _: int(value)),
    "in a list": ((str, int, float), lambda value, _: [value]),
    "null": ((str, int, float, bool, list), lambda *_: None),
    "emptied": ((str, list), lambda value, _: value[:0]),
    "case": ((str,), lambda value, random: random.choice([value.upper(), value.lower(), value.title()])),
    "spacing": ((str,), lambda value, random: value.replace(" ", random.choice(["", "_", "-", "  "])) + " "),
    "punctuation": ((str,), lambda value, random: value + random.choice(".,!?")),
    "list reversed": ((list,), lambda value, _: value[::-1]),
    "list shortened": ((list,), lambda value, _: value[:-1]),
    "list lengthened": ((list,), lambda value, _: value + value[:1]),
}


def variants(truth: Calls, tools: Calls, random: Random) -> Iterator[tuple[str, Calls]]:
    def right(keep: float = 0.5) -> Calls:
        return [{"name": name, "arguments": chosen(one[name], random, keep)} for one in truth for name in one]

    yield "right", right()
    yield "no optional argument", right(0)
    yield "every optional argument", right(1)
    yield "calls reordered", random.sample(calls := right(), len(calls))
    yield "a call left out", right()[1:]
    yield "a call repeated", [*(calls := right()), random.choice(calls)]
    if len(truth) > 1:
        yield "one call for another", [*(calls := right())[1:], calls[1]]
    for kind, (types, change) in VALUE_CHANGES.items():
        calls = deepcopy(right())
        if found := [(at, key) for call in calls for at, key in places(call["arguments"]) if type(at[key]) in types]:
            at, key = random.choice(found)
            at[key] = change(at[key], random)
            yield kind, calls

    def changed(kind: str, change: Callable[[str, dict[str, Any]], tuple[str, dict[str, Any]]]) -> tuple[str, Calls]:
        call = random.choice(calls := right())
        call["name"], call["arguments"] = change(call["name"], call["arguments"])
        return kind, calls

    def with_declared(name: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        declared = next((tool["parameters"]["properties"] for tool in tools if tool["name"] == name), {})
        unused = [(key, schema.get("default", "x")) for key, schema in declared.items() if key not in given]
        return name, given | dict(random.sample(unused, min(len(unused), 1)))

    def some(given: dict[str, Any], fewer: int) -> dict[str, Any]:
        return dict(random.sample(list(given.items()), max(len(given) - fewer, 0)))

    yield changed("another tool", lambda _, given: (random.choice([*tools, {"name": "run"}])["name"], given))
    yield changed("name misspelled", lambda name, given: (random.choice([name.upper(), name[:-1]]), given))
    yield changed("arguments reordered", lambda name, given: (name, some(given, 0)))
    yield changed("argument left out", lambda name, given: (name, some(given, 1)))
    yield changed("argument invented", lambda name, given: (name, given | {"verbose_mode": True}))
    yield changed("argument at its default", with_declared)
    yield changed("values swapped", lambda name, given: (name, dict(zip(given, reversed(given.values()), strict=True))))


def checker_in(folder: Path) -> Callable[[Calls, Calls, Calls, str], bool]:
    sys.path.insert(0, str(folder))
    # This module imports every provider's SDK, and the checker asks it only whether dots in names were replaced.
    models = SimpleNamespace(MODEL_CONFIG_MAPPING={"any": SimpleNamespace(underscore_to_dot=False)})
    sys.modules["bfcl_eval.constants.model_config"] = models  # type: ignore[assignment]
    theirs = import_module("bfcl_eval.eval_checker.ast_eval.ast_checker")

    def is_right(tools: Calls, calls: Calls, truth: Calls, category: str) -> bool:
        made = [{call["name"]: call["arguments"]} for call in calls]
        return bool(theirs.ast_checker(tools, made, truth, theirs.Language.PYTHON, category, "any")["valid"])

    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where bfcl-eval is installed")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="even or odd rows; 0 was for development")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--live", action="store_true", help="the live categories instead")
    parser.add_argument("--published", action="store_true", help="the rule of bench:bfcl instead")
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    args = parser.parse_args()
    is_right, random, data = checker_in(args.folder), Random(args.seed), args.folder / "bfcl_eval" / "data"
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for category in LIVE if args.live else CATEGORIES:
        path = data / f"BFCL_v4_{category}.json"
        rows, answers = (
            {row["id"]: row for row in map(json.loads, file.read_text(encoding="utf-8").splitlines())}
            for file in (path, data / "possible_answer" / path.name)
        )
        for item in list(read_items([path]))[args.half :: 2]:
            tools, truth = rows[item.id]["function"], answers[item.id]["ground_truth"]
            for kind, calls in variants(truth, tools, random):
                right = is_right(tools, calls, truth, category)
                case = read_case(item, reply := Reply(text=json.dumps(calls)))
                verdict = by_bfcl(case, ReplyCollected(item=item, reply=reply)) if args.published else by_call(case)
                agreed = verdict is not None and (verdict.outcome == "correct") == right
                for group in (f"change: {kind}", f"category: {category}", f"checker says: {right}", "total"):
                    counts[group].update(replies=1, agreed=agreed, undecided=verdict is None)
                if args.show and not agreed:
                    print(item.id, kind, f"checker: {right}", json.dumps(calls), json.dumps(truth), sep="\n  ")
    for group, count in sorted(counts.items()):
        share, undecided = count["agreed"] / count["replies"], count["undecided"]
        print(f"{group:40}{count['agreed']:7,} of {count['replies']:6,}{share:9.2%}{undecided:5} undecided")


if __name__ == "__main__":
    main()
