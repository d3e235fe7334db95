import json

import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes text, bytes or JSON rows to a file, and gives its path from the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write
