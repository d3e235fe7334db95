"""Packs a view model, its view's modules and the chart library into one page."""

import gzip
import json
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from typing import Any, NamedTuple

import orjson

from assay.reporting import assets

_START = 'import "assay/standalone.js";'
_IMPORTED = re.compile(r'"(assay/[\w/-]+\.js)"')


class Library(NamedTuple):
    packed: str
    source: str
    """By which the page's policy admits it."""
    notices: str


def document(view: str, title: str, preview: str, view_model: dict[str, Any], language: str) -> str:
    """`view` names the scripts' folder, and `preview` is the HTML that stands until they run."""
    library, imports = _library(), _import_map(view)
    # Modules are data: URLs, Plotly styles its charts inline, and it draws heat maps as images.
    policy = (
        f"default-src 'none'; script-src data: {_source(imports)} {_source(_START)} {library.source}; "
        "style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
    # The text comes before the data, as a mail's preview may read only the start.
    return f"""<!doctype html>
<html lang="{language}" data-lang="{language}" data-view="{view}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · Assay</title><link rel="icon" href="data:,">
<style>{assets.styles()}</style></head><body>
{preview}
<script type="application/gzip" id="view_model">{_packed(orjson.dumps(view_model))}</script>
<script type="text/plain" id="licences">
{library.notices}
</script>
<script type="application/gzip" id="plotly">{library.packed}</script>
<script type="importmap">{imports}</script>
<script type="module">{_START}</script>
</body></html>
"""


def _packed(data: bytes) -> str:
    return b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _source(script: str) -> str:
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


@cache
def _library() -> Library:
    script = assets.plotly_script().read_text(encoding="utf-8")
    notices = re.findall(r"\A/\*\*.*?\*/|^/\*!.*?\*/", script, re.DOTALL | re.MULTILINE)
    return Library(_packed(script.encode()), _source(script), "\n".join(notices))


@cache
def _import_map(view: str) -> str:
    """Only the modules that the view can reach, and only their messages."""
    paths, modules, waiting = assets.scripts(), dict[str, str](), ["assay/standalone.js", f"assay/{view}/view.js"]
    while waiting:
        if (name := waiting.pop()) not in modules and name != assets.CATALOGUE:
            modules[name] = paths[name].read_text(encoding="utf-8")
            waiting += _IMPORTED.findall(modules[name])
    modules[assets.CATALOGUE] = assets.catalogue_script(modules.values())
    urls = {name: f"data:text/javascript;base64,{b64encode(text.encode()).decode()}" for name, text in modules.items()}
    return json.dumps({"imports": urls}, sort_keys=True)
