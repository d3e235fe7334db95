"""Has each tool write the logs in `written/`: python -m tests.core.readers.logs.regenerate [TOOL...]"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from assay.readers.logs.archive import open_archive, read_member
from benchmarks.speed.endpoint import ROOT
from benchmarks.speed.peers import PEERS
from benchmarks.speed.peers.peer import OFFLINE

WRITTEN = Path(__file__).with_name("written")
CHOICE = [
    ("Which metal is liquid in a warm room?", ["iron", "mercury", "zinc", "tin"], "B"),
    ("哪种气体最轻？", ["氧气", "氮气", "氢气", "氩气"], "C"),
    ("Which planet is nearest to the Sun?", ["Mercury", "Mars", "Venus", "Earth"], "A"),
]
SEVERAL = [("Which of these are noble gases?", ["neon", "chlorine", "argon", "oxygen"], "AC")]
SUMS = [("How many legs have three spiders?", "24"), ("How many days are in two weeks?", "14")]
SUMS += [("How many sides have five squares?", "20")]
SHOTS = [("How many wheels have two bicycles?", "4")]
SHOT_CHOICE = [("Which of these is a fruit?", ["oak", "slate", "wool", "pear"], "D")]


def said(model, prompt):
    """The weak model errs on a first item and is cut off on a second. The flaky one fails on a third."""
    number, item = max(
        ((n, item) for items in (CHOICE, SEVERAL, SUMS) for n, item in enumerate(items)),
        key=lambda pair: prompt.rfind(pair[1][0]),
    )
    if model == "flaky" and number == 2:
        return None
    if model == "weak" and number == 1:
        return "Let me think about", "length"
    wrong = model == "weak" and number == 0
    if len(item) == 2:
        answer = int(item[1]) + wrong
        return f"Counting gives \\boxed{{{answer}}}.\nANSWER: {answer}", "stop"
    asked = prompt[prompt.rfind(item[0]) :]
    texts = [item[1][3]] if wrong else [item[1]["ABCD".index(letter)] for letter in item[2]]
    letters = ",".join(sorted(re.search(rf"([A-D])[.)] {text}", asked)[1] for text in texts))
    return (f"答案：{letters}" if "答案：" in prompt else f"I recall this.\nANSWER: {letters}"), "stop"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = 200, {"id": "simulated", "created": 0, "model": request["model"], "object": "chat.completion"}
        if reply := said(request["model"], "\n".join(map(text_of, request["messages"]))):
            message = {"role": "assistant", "content": reply[0], "reasoning_content": "Simulated thought."}
            body["choices"] = [{"index": 0, "message": message, "finish_reason": reply[1]}]
            body["usage"] = {"prompt_tokens": 30, "completion_tokens": 7, "total_tokens": 37}
        else:
            status, body = 404, {"error": {"message": "Simulated failure."}}
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


INSPECT = f"""
from inspect_ai import Task, eval
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser
from inspect_ai.scorer import choice, includes, match
from inspect_ai.solver import generate, multiple_choice

def samples(items):
    return MemoryDataset([Sample(q, choices=o, target=list(key), metadata={{"level": "easy"}}) for q, o, key in items])

def shuffled(seed):
    dataset = samples({CHOICE[:1]})
    dataset.shuffle_choices(seed)
    return Task(dataset, solver=multiple_choice(), scorer=choice(), name="shuffled")

def quiz(**more):
    return Task(samples({CHOICE}), solver=multiple_choice(cot=True), scorer=choice(), name="quiz", **more)

def run(folder, task, model, **more):
    eval(task, model="openai-api/simulated/" + model, log_dir="out/" + folder, display="none", **more)

shots = [ChatMessageUser(content={SHOTS[0][0]!r}), ChatMessageAssistant(content={SHOTS[0][1]!r})]
sums = [Sample([*shots, ChatMessageUser(content=q)], target=key) for q, key in {SUMS}]
run("quiz", quiz(epochs=2), "strong")
run("quiz", quiz(epochs=2), "weak")
run("failed", quiz(), "flaky", fail_on_error=False)
run("shuffled", shuffled(1), "strong")
run("shuffled", shuffled(5), "weak")
late = multiple_choice(shuffle=True)
run("shuffled-by-solver", Task(samples({CHOICE}), solver=late, scorer=choice(), name="late"), "strong")
several = multiple_choice(multiple_correct=True)
run("several", Task(samples({SEVERAL}), solver=several, scorer=choice(), name="several"), "strong")
scorers = [match(numeric=True), includes()]
run("sums", Task(sums, solver=generate(), scorer=scorers, name="sums"), "weak", log_format="json")
"""


def inspect(folder, url):
    return INSPECT


def lm_eval(folder, url):
    def task(name, rows, shots, **settings):
        write_rows(folder / f"{name}.jsonl", rows)
        write_rows(folder / f"{name}-shots.jsonl", shots)
        files = {"test": f"{name}.jsonl", "train": f"{name}-shots.jsonl"}
        common = {"task": name, "dataset_path": "json", "dataset_kwargs": {"data_files": files}, "test_split": "test"}
        (folder / f"{name}.yaml").write_text(json.dumps(common | {"fewshot_split": "train"} | settings))

    def picking(name, pattern):
        return {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}]}

    generating = {
        "output_type": "generate_until",
        "generation_kwargs": {"until": []},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
        "doc_to_target": "key",
    }
    choices = [[{"stem": q, "options": o, "key": key} for q, o, key in items] for items in (CHOICE, SHOT_CHOICE)]
    options = "".join(f"\n{letter}. {{{{options[{n}]}}}}" for n, letter in enumerate("ABCD"))
    filters = [picking("letter", "ANSWER: ([A-D])")]
    task("quiz", *choices, **generating, doc_to_text="{{stem}}" + options + "\nAnswer:", filter_list=filters)
    sums = [[{"question": q, "key": key} for q, key in items] for items in (SUMS, SHOTS)]
    filters = [picking("strict", "#### (\\d+)"), picking("flexible", "ANSWER: (\\d+)")]
    task("sums", *sums, **generating, doc_to_text="Q: {{question}}\nA:", filter_list=filters, num_fewshot=1)
    task("again", *sums, **generating, doc_to_text="question", filter_list=filters[1:], repeats=2)
    ranking = {"output_type": "multiple_choice", "doc_to_target": "{{'ABCD'.index(key)}}", "num_fewshot": 1}
    ranking["metric_list"] = [{"metric": "acc"}, {"metric": "acc_norm"}]
    task("likely", *choices, **ranking, doc_to_text="Q: {{stem}}\nA:", doc_to_choice="options")
    task("letters", *choices, **ranking, doc_to_text="{{stem}}" + options + "\nAnswer:", doc_to_choice=list("ABCD"))
    task("perplexity", *sums, output_type="loglikelihood", doc_to_text="question", doc_to_target="key")
    chat = f"--model=local-chat-completions --apply_chat_template --model_args=base_url={url}/chat/completions"
    # Its own stand-in for a model, which draws likelihoods at random.
    plain = "--model=dummy --model_args=model=dice"
    runs = [
        f"{chat},model=strong --tasks=quiz.yaml --output_path=out/chat",
        f"{chat},model=weak --tasks=quiz.yaml,sums.yaml --output_path=out/chat",
        f"{chat},model=weak --tasks=again.yaml --output_path=out/repeats",
        f"{plain} --tasks=likely.yaml,letters.yaml,perplexity.yaml --output_path=out/likely",
    ]
    return f"""
import sys
from lm_eval.__main__ import cli_evaluate

for options in {runs}:
    sys.argv = ["lm_eval", "run", "--log_samples", *options.split()]
    cli_evaluate()
"""


def evalscope(folder, url):
    def lettered(items, key=str):
        return [
            {"id": n, "question": q, **dict(zip("ABCD", o, strict=True)), "answer": key(letters)}
            for n, (q, o, letters) in enumerate(items)
        ]

    write_rows(folder / "mcq/quiz_val.jsonl", lettered(CHOICE))
    write_rows(folder / "mcq/quiz_dev.jsonl", lettered(SHOT_CHOICE))
    write_rows(folder / "mcq/several_val.jsonl", lettered(SEVERAL, list))
    write_rows(folder / "qa/sums.jsonl", [{"question": q, "answer": key} for q, key in SUMS])
    for split, items in (("test", SUMS), ("train", SHOTS)):
        write_rows(folder / f"sums/{split}.jsonl", [{"question": q, "answer": f"Count. #### {a}"} for q, a in items])
    quiz = {"local_path": "mcq", "subset_list": ["quiz"]}
    several = {"local_path": "mcq", "subset_list": ["several"], "extra_params": {"multiple_correct": True}}
    runs = [
        ("quiz", "strong", "general_mcq", quiz, {"repeats": 2}),
        ("quiz", "weak", "general_mcq", quiz | {"few_shot_num": 1}, {"repeats": 2}),
        ("failed", "flaky", "general_mcq", quiz, {"ignore_errors": True}),
        ("shuffled", "strong", "general_mcq", quiz | {"shuffle_choices": True}, {}),
        ("several", "strong", "general_mcq", several, {}),
        ("sums", "weak", "gsm8k", {"local_path": "sums", "subset_list": ["default"], "few_shot_num": 1}, {}),
        ("overlap", "weak", "general_qa", {"local_path": "qa", "subset_list": ["sums"], "metric_list": ["Rouge"]}, {}),
    ]
    return f"""
from evalscope import TaskConfig, run_task

for folder, model, name, settings, more in {runs}:
    run_task(TaskConfig(
        model=model, api_url={url!r}, eval_type="openai_api", datasets=[name], dataset_args={{name: settings}},
        work_dir=f"out/{{folder}}/{{model}}", no_timestamp=True, generation_config={{"retries": 1}}, **more,
    ))
"""


def keep(out, target, private):
    """Copies what an import can need, with this machine's paths and description masked."""

    def masked(data):
        for text in private:
            data = data.replace(text.encode(), b"/masked")
        return data

    shutil.rmtree(target, ignore_errors=True)
    for path in sorted(out.rglob("*")):
        if path.suffix not in (".eval", ".json", ".jsonl"):
            continue
        data = path.read_bytes()
        copy = target / path.relative_to(out)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.name.startswith("results_"):
            data = json.dumps(json.loads(data) | {"pretty_env_info": ""}, ensure_ascii=False).encode()
        if path.suffix != ".eval":
            copy.write_bytes(masked(data))
            continue
        members = unpacked(path)
        if all(masked(member) == member for member in members.values()):
            copy.write_bytes(data)
            continue
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in members.items():
                archive.writestr(name, masked(member))


def unpacked(path):
    with open_archive(path) as archive:
        return {name: read_member(archive, name) for name in archive.namelist()}


def main(names):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        for name in names:
            programs = PEERS[name]._install()
            with tempfile.TemporaryDirectory() as home:
                folder = Path(home)
                script = {"inspect": inspect, "lm-eval": lm_eval, "evalscope": evalscope}[name](folder, f"{origin}/v1")
                (folder / "write.py").write_text(script)
                variables = OFFLINE | {"HOME": home, "HTTPS_PROXY": origin, "PATH": str(programs)}
                variables |= {"SIMULATED_BASE_URL": f"{origin}/v1", "SIMULATED_API_KEY": "none"}
                subprocess.run([programs / "python", "write.py"], cwd=folder, env=variables, check=True)
                keep(folder / "out", WRITTEN / name, [home, str(ROOT), sys.base_prefix])


if __name__ == "__main__":
    main(sys.argv[1:] or PEERS)
