"""Renew the page's copy of KaTeX from its npm package. It needs `npm`.

To upgrade, set VERSION, and INTEGRITY to what `npm view katex@VERSION dist.integrity` prints.
"""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from base64 import b64encode
from hashlib import sha512
from pathlib import Path, PurePosixPath

VERSION = "0.19.8"
INTEGRITY = "sha512-LxT5l41WxAVoEok9I95H12lVeGjuij85b074nPZBCSM4oHrRjPI/XELAq6PcjaAIIYPcl1skt9IvHSHxsUuh8A=="

COPY = Path(__file__).parents[1] / "services/analytics/assay_analytics/web/katex"
NEEDED = re.compile(r"package/(LICENSE|dist/(katex\.min\.(js|css)|contrib/mhchem\.min\.js|fonts/[\w-]+\.woff2))")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", f"katex@{VERSION}"], cwd=folder, check=True)
        (package,) = Path(folder).iterdir()
        if f"sha512-{b64encode(sha512(package.read_bytes()).digest()).decode()}" != INTEGRITY:
            sys.exit(f"{package.name} does not have the pinned hash. If you changed VERSION, change INTEGRITY too.")
        shutil.rmtree(COPY, ignore_errors=True)
        (COPY / "fonts").mkdir(parents=True)
        with tarfile.open(package) as archive:
            for member in archive:
                if NEEDED.fullmatch(member.name) and (file := archive.extractfile(member)):
                    name = PurePosixPath(member.name).name
                    (COPY / ("fonts" if name.endswith(".woff2") else "") / name).write_bytes(file.read())


if __name__ == "__main__":
    main()
