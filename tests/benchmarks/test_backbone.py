import subprocess
import sys

import psutil

from benchmarks.backbone import cpu_seconds

BURN = "import time\nwhile time.process_time() < 0.2: pass"


def test_the_cpu_of_a_child_that_has_ended_still_counts():
    own = psutil.Process()
    before = cpu_seconds(own)
    subprocess.run([sys.executable, "-c", BURN], check=True)
    assert cpu_seconds(own) - before >= 0.15
