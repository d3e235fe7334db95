import json

import pytest

from assay.redaction import redacted_json, redacted_name, redacted_text


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Qwen/Qwen3-8B", "Qwen/Qwen3-8B"),
        ("accounts/acme/models/m:latest", "accounts/acme/models/m:latest"),
        ("/srv/li wei/weights/m-7b/", "…/m-7b"),
        ("~/weights/m.gguf", "…/m.gguf"),
        ("../m", "…/m"),
        (r"D:\weights\m", "…/m"),
        ("s3://user:secret@bucket/m", "…"),
    ],
)
def test_a_name_keeps_only_the_end_of_a_path(name, shown):
    assert redacted_name(name) == shown


def test_a_message_loses_its_addresses_and_folders():
    text = 'a/b: no answer from http://u:p@gpu.invalid:8000/v1?key=1. See "/srv/li/assay.toml", or 3/4 of it.'
    assert redacted_text(text) == 'a/b: no answer from …. See "…/assay.toml", or 3/4 of it.'


def test_settings_lose_their_secrets_at_any_depth():
    kept = {"max_tokens": 5, "stop": ["\n", "</s>"]}
    given = {**kept, "auth": [{"X-Api-Key": "k", "apiKey": "k", "access_token": "k"}], "hook": "https://h.invalid/k"}
    hidden = {"auth": [{"X-Api-Key": "…", "apiKey": "…", "access_token": "…"}], "hook": "…"}
    assert json.loads(redacted_json(json.dumps(given))) == kept | hidden
