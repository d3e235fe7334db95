"""Make docs/report.png: the demo's report, down to its first heat map. It needs Chromium and `pip install pillow`."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1280
MAX_BYTES = 200_000


def demo_report(home: Path) -> Path:
    own = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    command = [sys.executable, "-m", "assay_cli", "demo"]
    subprocess.run(command, cwd=home, env=own | {"ASSAY_HOME": str(home)}, check=True, stdout=subprocess.DEVNULL)
    return home / "demo.html"


def screenshot(report: Path) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # Tall, as a chart is drawn only when it nears the screen.
        page = browser.new_page(viewport={"width": WIDTH, "height": 2400}, locale="en-US")
        page.goto(report.as_uri())
        first_map = page.locator("#themes .chart").first
        first_map.locator(".hm image").wait_for()
        bottom = first_map.evaluate("chart => chart.getBoundingClientRect().bottom")
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 2})


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        image = Image.open(io.BytesIO(screenshot(demo_report(Path(home)))))
    packed = io.BytesIO()
    image.convert("RGB").quantize(256, dither=Image.Dither.NONE).save(packed, "PNG", optimize=True)
    if packed.tell() > MAX_BYTES:
        sys.exit(f"The picture would take {packed.tell():,} bytes, and the limit is {MAX_BYTES:,}.")
    PICTURE.write_bytes(packed.getvalue())
    print(f"{PICTURE}: {image.width} × {image.height}, {packed.tell():,} bytes")


if __name__ == "__main__":
    main()
