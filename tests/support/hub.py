"""A Hugging Face hub of data sets on loopback, with the three routes that a download uses."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

TOKEN = "hf_of_this_test"
_ROUTE = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)(?:/(.*))?)?")


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sets, self.gated, self.sent = {}, set(), []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, name, files):
        """Returns the new commit, which becomes main."""
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.sets.setdefault(name, {}).update({"main": (commit, files), commit: (commit, files)})
        return commit

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, route = self.server, _ROUTE.fullmatch(unquote(urlsplit(self.path).path))
        name, action, revision, path = route.groups() if route else [None] * 4
        if name not in hub.sets:
            return self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        if (revision or "main") not in hub.sets[name]:
            return self._send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        commit, files = hub.sets[name][revision or "main"]
        hashes = {file: hashlib.sha1(data).hexdigest() for file, data in files.items()}
        if action == "resolve":
            if name in hub.gated and self.headers["Authorization"] != f"Bearer {TOKEN}":
                return self._send(401, b"", {"X-Error-Code": "GatedRepo"})
            if path not in files:
                return self._send(404, b"", {"X-Error-Code": "EntryNotFound"})
            hub.sent += [path] * (self.command == "GET")
            return self._send(200, files[path], {"X-Repo-Commit": commit, "ETag": f'"{hashes[path]}"'})
        tree = [{"type": "file", "path": file, "size": len(files[file]), "oid": hashes[file]} for file in files]
        about = {"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in files]}
        return self._send(200, json.dumps(tree if action == "tree" else about).encode(), {})

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Points this process and its children at it."""
    from huggingface_hub import HfApi, constants, hf_hub_url

    served, home = Hub(), tmp_path / "hf"
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE", "HF_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HF_ENDPOINT": served.url, "HF_HOME": str(home), "HF_HUB_DISABLE_TELEMETRY": "1"}.items():
        monkeypatch.setenv(name, value)
    # The library read the environment when it was imported.
    for name, value in {
        "ENDPOINT": served.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": served.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    assert HfApi().endpoint == served.url and hf_hub_url("a/b", "c").startswith(served.url)
    yield served
    served.stop()
