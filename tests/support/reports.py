"""Small runs with known scores, and what a report's file holds."""

import base64
import gzip
import json
import re


def items(count=8, theme="metals"):
    item = {"type": "choice", "theme": theme, "options": {"A": "iron", "B": "tin"}, "reference": "A"}
    return [{**item, "id": f"q{n}", "question": f"Question {n}?"} for n in range(count)]


def replies(model, right, count=8, theme="metals"):
    answered = enumerate(items(count, theme))
    return [{**item, "model": model, "reply": f"Answer: {'AB'[n >= right]}"} for n, item in answered]


def view_model_in(path):
    (packed,) = re.findall(r'id="view_model">([^<]*)<', path.read_text(encoding="utf-8"))
    return json.loads(gzip.decompress(base64.b64decode(packed)))
