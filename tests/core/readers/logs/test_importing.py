import json
import shutil
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import assay
from assay.errors import InputError
from assay.readers import ledger, read_replies
from assay.readers.hints import Hints
from tests.core.readers.logs.regenerate import CHOICE, SEVERAL, SUMS, WRITTEN, unpacked
from tests.support.cli import app

QUIZZES = ["inspect/quiz", "lm-eval/chat", "evalscope/quiz"]
FOLDERS = sorted(str(path.relative_to(WRITTEN)) for path in WRITTEN.glob("*/*"))


def read(*sources):
    notices = []
    pairs = list(read_replies([WRITTEN / source for source in sources], Hints(on_notice=notices.append)))
    return {item.id: item for item, _ in pairs if item}, [given for _, given in pairs], "\n".join(notices)


def edited(tmp_path, folder, pattern, change):
    """A copy of the folder, in which `change` has altered each record of one file."""
    copy = Path(shutil.copytree(WRITTEN / folder, tmp_path / "copy"))
    [path] = copy.glob(pattern)
    text = path.read_text()
    records = [json.loads(part) for part in (text.splitlines() if path.suffix == ".jsonl" else [text])]
    for record in records:
        change(record)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return copy


def reported(folder):
    """The tool's own score for each model and task."""
    root = WRITTEN / folder
    for path in root.glob("*.eval" if folder != "inspect/sums" else "*.json"):
        log = json.loads(unpacked(path)["header.json"] if path.suffix == ".eval" else path.read_text())
        yield log["eval"]["model"], log["eval"]["task"], log["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    for path in root.glob("*/results_*.json"):
        log = json.loads(path.read_text())
        for task in log["results"].keys() - {"perplexity"}:
            yield log["model_name"], task, next(v for name, v in log["results"][task].items() if "," in name)
    for path in root.glob("*/reports/*/*.json"):
        log = json.loads(path.read_text())
        [subset] = log["metrics"][0]["categories"][0]["subsets"]
        yield log["model_name"], f"{log['dataset_name']}_{subset['name']}", subset["score"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_items_are_the_ones_that_were_asked_without_examples_or_keys(folder):
    items, _, _ = read(folder)
    known = {question: rest for question, *rest in CHOICE + SEVERAL + SUMS}
    for item in items.values():
        *options, key = known[item.question.partition("\nPlease reason step by step")[0]]
        texts = {option.label: option.text for option in item.options}
        [reference] = item.references
        if options:
            assert sorted(texts.values()) == sorted(options[0])
            assert {texts[letter] for letter in reference} == {options[0]["ABCD".index(letter)] for letter in key}
        else:
            assert (texts, reference) == ({}, key)


def test_labels_give_each_tools_score_and_an_audit_finds_a_strict_filter():
    folders = [*QUIZZES, "inspect/sums", "lm-eval/likely", "evalscope/sums"]
    with assay.Client() as client:
        client.judge([WRITTEN / folder for folder in folders], judge="labels", name="all")
        models = {model.model: model for model in client.report("all").models}
        expected = [score for folder in folders for score in reported(folder)]
        assert len(expected) == 11
        for model, task, score in expected:
            assert models[model].by_theme[task].accuracy == pytest.approx(score, abs=1e-4)
        client.rejudge("all", "rules")
        assert client.audit("all", against="labels").overall.false_fails == 0
        [missed] = client.disagreements("all", against="labels", kind="false_pass")
        assert (missed.model, missed.item_id) == ("weak", "sums/2")


def test_a_failed_call_is_no_wrong_answer():
    with assay.Client() as client:
        client.judge([WRITTEN / "inspect/failed"], judge="labels", name="failed")
        outcomes = sorted(answer.outcome for answer in client.answers("failed"))
    assert outcomes == ["correct", "correct", "generation_failed"]


@pytest.mark.parametrize("folder", ["inspect/quiz", "evalscope/quiz"])
def test_two_models_and_their_repeats_join_with_all_that_was_logged(folder):
    items, replies, notices = read(folder)
    assert (len(items), len(replies), notices) == (3, 12, "")
    assert {given.repeat for given in replies} == {0, 1}
    assert [given.reply.text for given in replies if given.reply.cut_off] == ["Let me think about"] * 2
    measures = {(g.reply.reasoning, g.reply.prompt_tokens, g.reply.completion_tokens) for g in replies}
    assert measures == {("Simulated thought.", 30, 7)}


def test_tasks_keep_their_ids_apart_and_a_second_filter_adds_no_replies():
    items, replies, notices = read("lm-eval/chat")
    assert sorted(items) == [f"{task}/{n}" for task in ("quiz", "sums") for n in range(3)]
    assert len(replies) == 9
    assert 'the filter "strict", not "flexible"' in notices


@pytest.mark.parametrize("folder", ["inspect/shuffled", "inspect/shuffled-by-solver", "evalscope/shuffled"])
def test_a_replys_letter_names_the_option_that_the_model_saw(folder):
    items, replies, _ = read(folder)
    assert len(items) == len(replies)
    for given in replies:
        assert given.reply.reasoning
        assert (given.reply.text[-1] in items[given.item_key].references) == ("strong" in given.model)


@pytest.mark.parametrize(
    ("folder", "notice", "labels"),
    [
        ("evalscope/failed", "1 of its 3 samples are not in the log", 2),
        ("evalscope/overlap", '"Rouge-L-R" does not say right or wrong', 0),
        ("inspect/shuffled", "options in different orders", 2),
        ("inspect/sums", 'the score "match", not "includes"', 3),
        ("lm-eval/repeats", "3 of its 6 replies have no label", 3),
        ("lm-eval/likely", "left out, as the task only measures likelihoods", 6),
        ("lm-eval/likely", "names the option that it found likeliest", 6),
    ],
)
def test_what_is_missing_or_chosen_is_said(folder, notice, labels):
    _, replies, notices = read(folder)
    assert notice in notices
    assert sum(bool(given.reply.label) for given in replies) == labels


@pytest.mark.parametrize(
    ("values", "labels", "notice"),
    [
        ([1, 7, 0], ["", "", ""], "does not say right or wrong"),
        (
            ["C", "P", "N"],
            ["correct", "", "not_attempted"],
            "reports 0.3333, but the mean of its samples' scores is 0.5",
        ),
        ([float("nan"), True, "0"], ["", "correct", "incorrect"], "1 of its 3 replies have no label"),
    ],
)
def test_only_right_and_wrong_become_labels(tmp_path, values, labels, notice):
    def change(log):
        for sample, value in zip(log["samples"], values, strict=True):
            sample["scores"]["match"]["value"] = value

    _, replies, notices = read(edited(tmp_path, "inspect/sums", "*.json", change))
    assert [given.reply.label for given in replies] == labels
    assert notice in notices


@pytest.mark.parametrize("folder", QUIZZES)
def test_naming_every_file_of_a_log_reads_it_once(folder):
    files = [path for path in (WRITTEN / folder).rglob("*.*") if "reports" not in path.parts]
    assert len(read(*files)[1]) == len(read(folder)[1])


def test_logs_join_with_a_replies_file_and_other_files_in_their_folder_are_named(tmp_path):
    folder = Path(shutil.copytree(WRITTEN / "inspect/several", tmp_path / "logs"))
    (folder / "mine.csv").write_text("id,model,reply\nseveral/1,mine,AC\n")
    items, replies, notices = read(folder / "mine.csv", folder)
    assert (len(items), len(replies)) == (1, 2)
    assert "only its logs are read" in notices


@pytest.mark.parametrize(
    ("folder", "gone", "message"),
    [
        ("lm-eval/repeats", "*/results_*", "beside results_TIME.json"),
        ("lm-eval/repeats", "*/samples_*", "only with --log_samples"),
        ("evalscope/sums", "*/reviews/*/*", "only the reviews hold the keys"),
        ("evalscope/sums", "*/predictions/*/*", "predictions of these reviews are missing"),
    ],
)
def test_half_a_log_is_refused(tmp_path, folder, gone, message):
    copy = Path(shutil.copytree(WRITTEN / folder, tmp_path / "copy"))
    next(copy.glob(gone)).unlink()
    with pytest.raises(InputError, match=message):
        read(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(target=""), "line 1 has no target"),
        (lambda record: record.pop("resps"), "line 1: this is not laid out as Assay expects"),
    ],
)
def test_a_sample_that_cannot_be_used_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read(edited(tmp_path, "lm-eval/repeats", "*/samples_*", change))


@pytest.mark.parametrize("in_memory", [1, 1000])
def test_a_second_log_of_one_model_names_both_places(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr(ledger, "IN_MEMORY", in_memory)
    shutil.copytree(WRITTEN / "inspect/quiz", tmp_path / "again")
    with pytest.raises(InputError, match=r"again.*already has a reply .*written.*epoch \d. Name only one"):
        read("inspect/quiz", tmp_path / "again")


def test_the_fixtures_hold_no_path_of_a_machine():
    for path in WRITTEN.rglob("*.*"):
        for data in unpacked(path).values() if path.suffix == ".eval" else [path.read_bytes()]:
            for start in (sys.base_prefix + "/lib", str(Path(__file__).parents[4]) + "/", "/tmp/", "/home/", "/Users/"):
                assert start.encode() not in data, path


def test_a_failed_call_is_to_be_retried_in_its_tool():
    said = CliRunner().invoke(app, ["judge", str(WRITTEN / "inspect/failed"), "--judge", "labels"])
    assert said.exit_code == 1
    assert "retry it where it was made" in " ".join(said.output.split())
    assert "finishes it" not in said.output


def test_a_tools_verdicts_are_never_peoples_labels(tmp_path):
    with assay.Client() as client:
        client.judge([WRITTEN / "lm-eval/chat"], name="logged")
        client.archive("logged", tmp_path / "logged.assay")
        client.restore(tmp_path / "logged.assay", name="restored")
        for run in ("logged", "restored"):
            assert not any(model.HasField("corrected") for model in client.report(run).models)
            for against in ("", "labels", "imported"):
                audit = client.audit(run, against=against)
                assert (audit.against, audit.audited, audit.overall.false_passes) == ("imported", 9, 1)
        client.label("logged", {"item_id": "sums/2", "model": "weak", "label": "correct"})
        assert [client.audit("logged", against=name).audited for name in ("labels", "imported")] == [1, 9]


def test_the_documented_commands_show_where_the_two_judges_disagree():
    for command in (
        ["judge", str(WRITTEN / "lm-eval/chat"), "--judge", "labels", "--name", "imported"],
        ["rejudge", "imported", "--judge", "rules"],
        ["audit", "imported", "--against", "labels"],
        ["audit", "imported", "--against", "imported"],
    ):
        said = CliRunner().invoke(app, command)
        assert (said.exit_code, "people" in said.output) == (0, False)
        assert ("False pass: item sums/2" in said.output) == (command[0] == "audit")


@pytest.mark.parametrize(
    ("message", "stop_reason", "text", "error"),
    [
        ({"content": "maximum context length is 8"}, "model_length", "", "overflowed the model's context. maximum"),
        ({"content": ""}, "stop", "", "no reply"),
        ({"content": [{"type": "reasoning", "reasoning": "7"}]}, "stop", "", "reasoning field"),
        ({"content": ""}, "max_tokens", "", ""),
        ({"content": "7\0\ud83d"}, "stop", "7\ufffd", ""),
        (
            {"content": "", "tool_calls": [{"id": "1", "function": "add", "arguments": {"a": 1}}]},
            "tool_calls",
            '{"name": "add", "arguments": {"a": 1}}',
            "",
        ),
    ],
    ids=range(6),
)
def test_what_inspect_logs_as_a_reply_may_be_a_failure_or_a_call(tmp_path, message, stop_reason, text, error):
    def change(log):
        log["samples"][0]["output"]["choices"] = [{"message": message, "stop_reason": stop_reason}]

    reply = read(edited(tmp_path, "inspect/sums", "*.json", change))[1][0].reply
    assert (reply.text, reply.failed, reply.HasField("prompt_tokens")) == (text, bool(error), True)
    assert error in reply.error


def test_an_empty_reply_in_the_harness_is_a_failed_call(tmp_path):
    copy = edited(tmp_path, "lm-eval/repeats", "*/samples_*", lambda record: record.update(resps=[["", "7\0"]]))
    replies = [given.reply for given in read(copy)[1]]
    assert [(reply.failed, reply.label, reply.text) for reply in replies] == [(True, "", ""), (False, "", "7")] * 3
