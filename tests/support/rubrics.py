"""A run of rubric items, and two scripted judges that differ on one criterion."""

import json

from tests.support.judges import says

RUBRIC = [
    {"criterion": "names the phase", "points": 5},
    {"criterion": "dates it", "points": 3},
    {"criterion": "is <b>brief</b>", "points": 2},
    {"criterion": "invents a source", "points": -4},
]
# A reply says which criteria it meets. The judge `lenient` also finds every reply brief.
REPLIES = {"terse": ["1 2 3", "1 3", "3", "1 3 4"], "wordy": ["1 2", "1 2", "1", "2"]}


def rows():
    item = {"type": "rubric", "theme": "t", "rubric": RUBRIC}
    return [
        item | {"id": f"r{n}", "question": f"Describe alloy {n}.", "model": model, "reply": f"It has {met}."}
        for model, own in REPLIES.items()
        for n, met in enumerate(own)
    ]


def marker(always=""):
    def script(request):
        prompt = request["messages"][0]["content"]
        case = json.JSONDecoder().raw_decode(prompt, prompt.index("{\n"))[0]
        number = 1 + [one["criterion"] for one in RUBRIC].index(case["criterion"])
        return says("met" if str(number) in case["reply"] + always else "not met")

    return script


JUDGES = {"strict": marker(), "lenient": marker("3")}
