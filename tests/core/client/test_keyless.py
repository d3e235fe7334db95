"""Splits without keys. The items are model-written, in their publishers' layouts."""

import io
import json
import re
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import assay
from tests.support.cli import app
from tests.support.endpoint import Raw, ScriptedEndpoint, completion

METALS = ["铁", "铜", "锌", "银"]


def examinee(request):
    """Picks by the options' text, so that its answer moves with a shuffle."""
    prompt = request["messages"][-1]["content"]
    if not (wanted := re.findall("选出(.+)。", prompt)):
        return Raw(400, {"error": {"message": "No."}}) if "故障" in prompt else "42" if "Open" in prompt else "不知道"
    return "答案：" + "".join(letter for letter, text in re.findall(r"([A-D])\. (.)", prompt) if text in wanted[0])


def ceval(folder, questions):
    for subject in ("law", "logic"):
        rows = [f"{n},{question},{','.join(METALS)}\n" for n, question in enumerate(questions)]
        (folder / f"{subject}_test.csv").write_text("id,question,A,B,C,D\n" + "".join(rows))
    return {"data": folder, "split": "test", "shots": 0}


def submitted(client, run, **options):
    client.export(run.name, file := io.BytesIO(), format="submission", **options)
    return json.loads(file.getvalue())


def test_a_run_ends_well_with_no_score_and_its_last_line_exports_the_publishers_letters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ceval(tmp_path, [*(f"选出{metal}。" for metal in METALS), "哪个最好"])
    with ScriptedEndpoint(examinee) as endpoint:
        command = f"run bench:ceval --split test --data . --shots 0 --shuffle 3 --model m --base-url {endpoint.url}"
        ran = CliRunner().invoke(app, [*command.split(), "--judge", "j", "--judge-base-url", endpoint.url])
    assert ran.exit_code == 0, ran.output
    assert [call["model"] for call in endpoint.calls] == ["m"] * 10
    assert any("A. 铁" not in call["messages"][-1]["content"] for call in endpoint.calls)
    assert not re.search(r"Accuracy|Rank|undecided|--judge", ran.output)
    words = shlex.split(ran.stdout.splitlines()[-1])
    exported = CliRunner().invoke(app, words[1:])
    answers = {"0": "A", "1": "B", "2": "C", "3": "D", "4": ""}
    assert json.loads((tmp_path / words[-1]).read_text()) == {"law": answers, "logic": answers}
    assert "no readable answer, left empty: 2 of 10" in exported.output
    with assay.Client() as client:
        [model] = client.report(words[2]).models
    assert {field.name for field, _ in model.ListFields()} == {"model", "total", "outcomes", "usage"}


def test_a_file_holds_one_model_and_counts_the_replies_that_are_missing(tmp_path):
    notices = []
    with ScriptedEndpoint(examinee) as endpoint, assay.Client(on_notice=notices.append) as client:
        options = ceval(tmp_path, ["选出铜。", "故障"])
        run = client.run("bench:ceval", ["m", "n"], base_url=endpoint.url, **options)
        with pytest.raises(assay.InputError, match="one of m, n"):
            submitted(client, run)
        with pytest.raises(assay.InputError, match="every item"):
            submitted(client, run, models="m", themes="law")
        assert submitted(client, run, models="n")["law"] == {"0": "B", "1": ""}
        assert any("no reply, left empty: 2 of 4" in notice for notice in notices)
        with pytest.raises(assay.InputError, match="no keys"):
            client.gate(run.name, min_accuracy=0.1)
        for scores in (client.portfolio(run.name), client.profile(run.name)):
            assert not scores.models and "no scores" in scores.notes[0]
        with pytest.raises(assay.NotFoundError, match="no figures"):
            client.tables(run.name)
        client.write_report(run.name, tmp_path / "report.html")
        with pytest.raises(assay.InputError, match="no keys"):
            client.run("bench:ceval", ["m"], base_url=endpoint.url, adaptive=0.5, name="sampled", **options)
        with pytest.raises(assay.InputError, match="has no answers"):
            client.run(tmp_path / "law_test.csv", ["m"], base_url=endpoint.url)


def test_cmb_gets_records_with_numbers_for_ids_and_every_letter_of_a_multiple_selection(tmp_path):
    shared = {"exam_type": "医师考试", "exam_class": "执业医师", "option": dict(zip("ABCD", METALS, strict=True))}
    rows = [
        shared | {"id": 1, "question": "选出锌。", "question_type": "单项选择题"},
        shared | {"id": 2, "question": "选出铁铜银。", "question_type": "多项选择题"},
    ]
    (tmp_path / "CMB-test-choice-question-merge.json").write_text(json.dumps(rows))
    with ScriptedEndpoint(examinee) as endpoint, assay.Client() as client:
        run = client.run("bench:cmb", ["m"], base_url=endpoint.url, data=tmp_path, split="test", shuffle=1)
        assert submitted(client, run) == [{"id": 1, "model_answer": "C"}, {"id": 2, "model_answer": "ABD"}]


def test_mmmu_gets_answers_by_id_and_its_question_mark_is_no_key(tmp_path):
    shared = {"answer": "?", "explanation": "?", "subfield": "Metals", "topic_difficulty": "Easy"}
    rows = [
        shared
        | {"id": "test_Art_1", "question": "选出铜。", "options": str(METALS), "question_type": "multiple-choice"},
        shared | {"id": "test_Art_2", "question": "Open: 6 × 7?", "options": "[]", "question_type": "open"},
    ]
    (tmp_path / "Art").mkdir()
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "Art" / "test-00000-of-00001.parquet")
    with ScriptedEndpoint(examinee) as endpoint, assay.Client() as client:
        run = client.run("bench:mmmu", ["m"], base_url=endpoint.url, data=tmp_path, split="test")
        assert not any(item.references for item in client.items(run.name))
        assert submitted(client, run) == {"test_Art_1": "B", "test_Art_2": "42"}


def test_a_batchs_output_becomes_a_submission(tmp_path):
    options = ceval(tmp_path, ["选出铜。", "选出锌。"])
    lines = [
        {"custom_id": "law:1", "response": {"status_code": 200, "body": completion("C")}, "error": None},
        {"custom_id": "law:0", "response": None, "error": {"code": "batch_expired"}},
    ]
    (output := tmp_path / "output.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    with assay.Client() as client:
        run = client.judge(["bench:ceval", output], data=options["data"], split="test")
        assert submitted(client, run) == {"law": {"0": "", "1": "C"}}
