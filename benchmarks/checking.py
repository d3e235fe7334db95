"""Time and peak memory of `assay items check`, against reading alone, on simulated items.

python benchmarks/checking.py [ROWS...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

PLANTED_EVERY = 100
TEMPLATE = "In a sintered magnet that was aged and then cooled slowly, which phase forms at the boundary with"
READ = "import assay, sys; print(sum(1 for _ in assay.read_items(sys.argv[1])))"
CHECK = f"""
import assay, sys
lines = [int(problem.place.split()[-1]) for problem in assay.check_items(sys.argv[1]).problems]
print(sum(line % {PLANTED_EVERY} == 0 for line in lines), len(lines))
"""


def write(path: Path, rows: int, templated: bool) -> None:
    """Every hundredth question is a random earlier one with a word added."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghjklm", k=7)) for _ in range(20_000)]
    made: list[tuple[str, str]] = []
    with path.open("w") as file:
        for number in range(1, rows + 1):
            if number % PLANTED_EVERY:
                opening = TEMPLATE if templated else " ".join(rng.choices(words, k=18))
                question, answer = f"{opening} {' '.join(rng.choices(words, k=2))}?", f"phase {number}"
                if len(made) < rows // PLANTED_EVERY * 2:
                    made.append((question, answer))
            else:
                question, answer = made.pop(rng.randrange(len(made)))
                question = f"Briefly: {question}"
            file.write(json.dumps({"question": question, "answer": answer}) + "\n")


def measure(program: str, path: Path) -> tuple[list[int], float, float]:
    with subprocess.Popen([sys.executable, "-c", program, path], stdout=subprocess.PIPE) as process:
        assert process.stdout
        counts = list(map(int, process.stdout.read().split()))
        usage = os.wait4(process.pid, 0)[2]
    return counts, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "items.jsonl")
        for rows in map(int, sys.argv[1:] or (20_000, 200_000)):
            for templated in (False, True):
                write(path, rows, templated)
                _, reading, _ = measure(READ, path)
                (found, problems), seconds, megabytes = measure(CHECK, path)
                print(
                    f"{rows:,} {'templated' if templated else 'varied'}: {seconds:.1f} CPU s, "
                    f"{seconds / reading:.1f} times reading, {megabytes:.0f} MB, "
                    f"{found} of {rows // PLANTED_EVERY} planted pairs found, and {problems - found} others",
                    flush=True,
                )


if __name__ == "__main__":
    main()
