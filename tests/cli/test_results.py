import json
import signal

from tests.support.cli import finished, known_outcomes, question, questions


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_given_replies_are_judged_and_a_shadow_grading_leaves_the_primary(user):
    replies = [
        question(0) | {"model": "m", "reply": "Answer: A", "label": "incorrect"},
        question(1) | {"model": "m", "reply": "Hard to see through the lid.", "label": "correct"},
    ]
    user.assay("judge", user.write(replies))
    assert "judge labels" in user.assay("rejudge", user.run, "--judge", "labels", "--shadow").stdout

    exported = rows(user.assay("export", user.run, "--format", "jsonl").stdout)
    assert [(row["grading"], row["outcome"], row["extracted"], row["decided_by"]) for row in exported] == [
        ("rules", "correct", "A", "rule"),
        ("rules", "undecided", None, None),
    ]
    assert user.outcomes("labels") == [("m", "q0", "incorrect"), ("m", "q1", "correct")]
    assert "rules (primary), labels" in user.assay("status", user.run).stdout
    listed = [line.split()[:3] for line in user.assay("runs").stdout.splitlines()]
    assert [user.run, "complete", "2/2"] in listed


def test_watch_follows_a_run_of_another_process(user):
    user.serve("knows-3")
    watcher = user.start("watch", "--json", "--run", user.run)
    assert "Watching" in watcher.stderr.readline()
    user.client().run(questions(20), "knows-3", name=user.run)

    seen = [json.loads(watcher.stdout.readline()) for _ in range(20)]
    assert sorted((row["model"], row["item_id"], row["outcome"]) for row in seen) == known_outcomes(["knows-3"], 20)
    watcher.send_signal(signal.SIGINT)
    assert finished(watcher).stdout == ""


def test_export_ends_quietly_when_its_reader_leaves(user):
    user.client().judge([row | {"model": "m", "reply": "A"} for row in questions(500)], name=user.run)
    process = user.start("export", user.run)
    assert json.loads(process.stdout.readline())["item_id"] == "q0"
    process.stdout.close()
    assert process.stderr.read() == ""
    assert process.wait() == 128 + signal.SIGPIPE


def test_items_show_prints_a_csv_row_as_an_item(embedded_user):
    (embedded_user.folder / "items.csv").write_text("Question,A,B,Answer\n钕的符号是,Nd,Na,A\n", encoding="utf-8")
    [item] = rows(embedded_user.assay("items", "show", "items.csv", "--format", "jsonl").stdout)
    assert (item["type"], item["options"], item["reference"]) == ("choice", {"A": "Nd", "B": "Na"}, "A")
