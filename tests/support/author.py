"""A script that plays an author and a filter who follow the prompts of `assay author`."""

import json
import re
from pathlib import Path

DOCUMENTS = Path(__file__).parents[2] / "examples" / "documents"
ENGLISH, CHINESE = DOCUMENTS / "hydrogen-storage.md", DOCUMENTS / "稀土永磁材料.md"
PASS = {"reason": "", "in_domain": True, "standard_terms": True, "timeless": True, "sound_answer": True}


def given_in(request):
    return json.loads(request["messages"][-1]["content"])


def step_of(request):
    """Named by what the prompt's last example replies."""
    shown = set(json.loads(request["messages"][-2]["content"]))
    return next(
        name for name in ("sentences", "statement", "distractors", "questions", "timeless", "answer") if name in shown
    )


def sentences(text):
    return [one.strip() for one in re.split(r"(?<=。)|(?<=\.)\s", text) if one.strip()]


def terms(text):
    return list(dict.fromkeys(re.findall(r"\b[a-z]{6,}\b|[\u4e00-\u9fff]{3}", text)))


def term_of(sentence):
    return next((term for term in terms(sentence) if sentence.lower().count(term) == 1), "nothing")


def careful_author(request):
    given, step = given_in(request), step_of(request)
    if step == "sentences":
        reply = {"sentences": sentences(given["passage"])[: given["most"]]}
    elif step == "questions":
        quotes = sentences(given["passage"])[-given["most"] :]
        reply = {
            "questions": [{"question": f"{one[: len(one) // 2]}…?", "answer": one, "quote": one} for one in quotes]
        }
    elif step == "timeless":
        reply = PASS
    else:
        sentence = given["sentence"]
        answer = term_of(sentence)
        others = [term for term in terms(given.get("text", "")) if term not in sentence.lower()]
        reply = {
            "statement": {"statement": ("并非" if "。" in sentence else "It is false that ") + sentence},
            "answer": {"answer": answer},
            "distractors": {"question": sentence.replace(answer, "( )"), "answer": answer, "distractors": others[:3]},
        }[step]
    return json.dumps(reply, ensure_ascii=False)
