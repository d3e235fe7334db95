"""Run Assay on a cluster while its parts fail, and check that nothing is lost, doubled or wrong.

The last fifth of the faults come during a swap of the judge. A second run, a tenth of the size, has the broker's
storage wiped. The exit status is 1 if a check fails, and the services' logs are then kept.

ASSAY_TEST_NATS_SERVER names another nats-server, and ASSAY_TEST_POSTGRES another folder of PostgreSQL's programs.
"""

import argparse
import asyncio
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest

from assay.errors import AssayError
from benchmarks.chaos.checks import Struck, check
from benchmarks.chaos.deployment import ROOT, ChaosError, Deployment, deployed
from benchmarks.chaos.exam import MODELS
from benchmarks.chaos.faults import ROUND, Faults, schedule
from benchmarks.chaos.trial import Plan, run_trial

ANSWERS_PER_ROUND = 300
"""The fewest that leave room for calls between the faults."""


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.chaos", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "--answers", type=int, default=15_000, help="a third each of choices, open answers and episodes. Default: 15000"
    )
    add("--rounds", type=int, default=3, help=f"how often each of the {len(ROUND)} faults comes. Default: 3")
    add("--seed", type=int, default=1, help="of the faults' order. Default: 1")
    add("--outage", type=float, default=5, help="seconds for which a server, a link or room is away. Default: 5")
    add("--lease", type=float, help="seconds after which work is taken for lost. Default: Assay's own")
    options = parser.parse_args()
    if options.rounds < 1 or options.answers < options.rounds * ANSWERS_PER_ROUND:
        parser.error(f"give one round or more, and {ANSWERS_PER_ROUND} answers or more for each")
    return options


def _passes(deployment: Deployment, plan: Plan) -> bool:
    began = time.monotonic()

    def tell(fault: Struck) -> None:
        figures = f"{time.monotonic() - began:5.0f} s {fault.calls:7,} calls {fault.scored:7,} scored"
        print(f"{figures}  {fault.what} ({fault.in_flight} calls at risk)", file=sys.stderr)

    checks = check(asyncio.run(run_trial(deployment, plan, tell)))
    print(f"{plan.run}: {plan.items * len(MODELS):,} answers in {time.monotonic() - began:.0f} s")
    for name, passed, figures in checks:
        print(f"  {'ok' if passed else 'FAILED':6} {name:10} {figures}", flush=True)
    return all(one.passed for one in checks)


def _describe(deployment: Deployment) -> None:
    pinned = dict(re.findall(r"image: (\w+):([\d.]+)", (ROOT / "deploy" / "compose.yaml").read_text()))
    for name, version in deployment.versions().items():
        print(f"{name} {version} (deploy/ pins {pinned[name]})", flush=True)
    if not deployment.disk:
        print("No disk is filled, since this user may not mount a tmpfs.", flush=True)


def main() -> None:
    options = _parse()
    items = -(-options.answers // len(MODELS))
    folder = Path(tempfile.mkdtemp(prefix="assay-chaos-"))
    try:
        with deployed(folder, options.lease) as deployment:
            _describe(deployment)
            faults = schedule(options.rounds, options.seed, disk=bool(deployment.disk))
            swap_at = len(faults) * 4 // 5
            plans = (
                Plan("chaos", items, faults[:swap_at], faults[swap_at:], outage=options.outage),
                Plan("wipe", items // 10, [Faults.wipe]),
            )
            passed = [_passes(deployment, plan) for plan in plans]
    except (AssayError, ChaosError, TimeoutError, pytest.skip.Exception) as error:
        sys.exit(f"{error}\nThe logs are in {folder}.")
    if not all(passed):
        sys.exit(f"A check failed. The logs are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
