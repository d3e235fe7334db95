"""A small disk in memory for the database's tables."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SIZE = "1g"


class Disk:
    def __init__(self, path: Path) -> None:
        self.path = path

    def fill(self) -> None:
        """It shrinks to what it holds, so no other disk can be filled by mistake."""
        for _ in range(100):  # A write may come between measuring and shrinking.
            if _mount("-o", f"remount,size={shutil.disk_usage(self.path).used}", self.path):
                return
        raise OSError(f"{self.path} cannot be shrunk.")

    def free(self) -> None:
        if not _mount("-o", f"remount,size={_SIZE}", self.path):
            raise OSError(f"{self.path} cannot be enlarged.")


def _mount(*arguments: object) -> bool:
    return not subprocess.run(["mount", *map(str, arguments)], capture_output=True, check=False).returncode


@contextmanager
def small_disk() -> Iterator[Disk | None]:
    """None where this user may not mount a tmpfs."""
    with tempfile.TemporaryDirectory(prefix="assay-disk-") as folder:
        if not _mount("-t", "tmpfs", "-o", f"size={_SIZE}", "tmpfs", folder):
            yield None
            return
        try:
            yield Disk(Path(folder))
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
