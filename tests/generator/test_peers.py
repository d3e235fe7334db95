import subprocess
import sys

from assay_generator.peers import joining

PEER = """
import sys
from assay_generator.peers import joining
with joining(sys.argv[1]) as is_alone:
    while sys.stdin.readline():
        print(is_alone(), flush=True)
"""


def test_a_generator_is_alone_only_while_no_other_process_has_joined_and_lives(tmp_path):
    with joining(file := str(tmp_path / "assay.db")) as is_alone:
        assert is_alone()
        with subprocess.Popen(
            [sys.executable, "-c", PEER, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as peer:
            for _ in range(2):
                peer.stdin.write(b"\n")
                peer.stdin.flush()
                assert peer.stdout.readline() == b"False\n"
                assert not is_alone()
            peer.kill()
        assert is_alone()
