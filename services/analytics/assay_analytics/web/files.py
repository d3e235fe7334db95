"""The page's files, which are the same for everybody, and the policy under which they run."""

import gzip
import json
from base64 import b64encode
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from assay.domain import thoughts
from assay.reporting import assets

_VIEWS = Path(__file__).with_name("static")
_KATEX = Path(__file__).with_name("katex")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2"}
# Every address is relative, so the page works under any path of a proxy.
_IMPORTS = '{"imports": {"assay/": "./static/"}}'
_PAGE = f"""<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Assay</title><link rel="icon" href="data:,"><link rel="stylesheet" href="assay.css">
<script type="importmap">{_IMPORTS}</script>
<script type="module" src="static/app.js"></script></head>
<body><noscript>Assay needs JavaScript. Assay 需要启用 JavaScript。</noscript></body></html>
"""
# The judge's own markers, in JavaScript's dialect. An opening that can only start a reply is not looked for.
_MARKERS = {
    "opening": "|".join(one for one in thoughts.OPENING if not one.startswith(r"\A")),
    "closing": "|".join((rf"^{thoughts.DETAILS}[^]*?</details>", *thoughts.CLOSING)),
}

POLICY = "; ".join(
    [
        "default-src 'none'",
        f"script-src 'self' 'sha256-{b64encode(sha256(_IMPORTS.encode()).digest()).decode()}'",
        # Plotly and KaTeX write style elements and attributes. A style can load nothing from elsewhere.
        "style-src 'self' 'unsafe-inline'",
        "font-src 'self'",
        "img-src data: blob:",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
    ]
)


class File(NamedTuple):
    content_type: str
    body: bytes
    gzipped: bytes
    etag: str


def find(path: str) -> File | None:
    """Only listed names are found, so a path never reaches the file system."""
    if path == "":
        return _text("text/html", _PAGE)
    if path == "assay.css":
        return _text("text/css", assets.styles(_VIEWS))
    if path == "static/catalogue.js":
        return _catalogue()
    if path == "static/markers.js":
        return _text("text/javascript", f"export default {json.dumps(_MARKERS)};")
    scripts = {name.replace("assay/", "static/", 1): script for name, script in assets.scripts(_VIEWS).items()}
    file = assets.plotly_script() if path == "plotly.js" else scripts.get(path) or _katex().get(path)
    return _file(file, file.stat().st_mtime_ns) if file else None


@cache
def _katex() -> dict[str, Path]:
    return {path.relative_to(_KATEX.parent).as_posix(): path for path in _KATEX.rglob("*") if path.suffix in _TYPES}


@cache
def _catalogue() -> File:
    return _packed("text/javascript", assets.catalogue_script().encode())


@lru_cache(4)
def _text(content_type: str, text: str) -> File:
    return _packed(content_type, text.encode())


@lru_cache(256)
def _file(path: Path, _modified: int) -> File:
    return _packed(_TYPES[path.suffix], path.read_bytes())


def _packed(content_type: str, body: bytes) -> File:
    return File(content_type, body, gzip.compress(body, 6), sha256(body).hexdigest()[:24])
