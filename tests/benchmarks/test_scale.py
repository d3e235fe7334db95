import subprocess
import sys

from benchmarks.speed.endpoint import ROOT


def test_a_small_run_is_measured_by_tenths_and_found_to_have_the_known_scores(postgres):
    command = [sys.executable, "-m", "benchmarks.scale", "--answers=599", "--models=3"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("| Tenth ") == 10
    assert "| Scores with the known outcome | 600 |" in done.stdout
    assert done.stdout.count("| 3 of 3 |") == 2
