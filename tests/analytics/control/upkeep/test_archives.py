import math
import zlib
from dataclasses import replace

import pytest

from assay.archives import MAX_PART_BYTES, read_archive, write_archive
from assay.errors import AssayError, ConflictError, InputError, LimitError
from assay.store import runs
from assay.v1 import archive_pb2 as pb
from assay.v1.domain_pb2 import Endpoint, Judge, Plugin, SemanticFilter
from assay.v1.upkeep_pb2 import RestoreRunRequest
from assay_analytics.api.upkeep import UpkeepApi
from assay_analytics.caller import Caller, Limits
from assay_analytics.store import deletion
from tests.support.cli import asked_about, examinee, known_outcomes, outcomes, questions
from tests.support.endpoint import Raw, ScriptedEndpoint
from tests.support.judges import PROSE, says

PROMPTS = {"en": {"choice": "{question}\n{options}\nEnd with Answer: LETTER"}}
OPEN = {"id": "open", "type": "short_answer", "theme": "t", "question": "Why?", "reference": "Crystal field splitting"}


def seen(client, run):
    """All that a user can read of a run, without what names the installation's events."""
    status = client.status(run)
    exported = [list(client.answers(run, grading=grading.name)) for grading in status.gradings]
    for answer in (answer for answers in exported for answer in answers):
        answer.ClearField("id")
        answer.ClearField("run_id")
    return {
        "status": status,
        "items": list(client.items(run)),
        "reports": [client.report(run, grading=grading.name) for grading in status.gradings],
        "exports": exported,
        "revisions": [client.revisions(run, "knows-7", item, grading="rules") for item in ("q0", "q1")],
        "sample": [(one.question, one.reply, one.label) for one in client.sampled_answers(run)],
        "audit": client.audit(run, against="labels"),
    }


def rows_in(database):
    with database.reading() as connection:
        tables = ["runs", *deletion.tables_of_runs(connection)]
        return sum(connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() for table in tables)


def test_a_run_goes_to_a_server_and_back_whole(laptop, database, serving, tmp_path):
    laptop.serve("knows-7", "knows-3", input_price=1, output_price=2)
    client, rows = laptop.client(), questions(12)
    settings = {"repeats": 2, "prompts": PROMPTS, "budget": 5, "shuffle": 3, "reuse": True}
    client.run(rows[:5], "knows-7", name="earlier", **settings)
    client.run(rows, ["knows-7", "knows-3"], name="exam", **settings)
    client.rejudge("exam", "lexical", shadow=True)
    client.override("exam", "knows-7", "q0", "not_attempted", reason="含糊", author="lab")
    client.sample("exam", 6, seed=4)
    client.label("exam", [{"item_id": f"q{n}", "model": "knows-7", "label": "correct"} for n in range(4)])
    rows[1]["reference"] = "D"
    client.run(rows, ["knows-7", "knows-3"], name="exam", **settings)
    before = seen(client, "exam")
    assert [len(revisions) for revisions in before["revisions"]] == [2, 2]
    assert [len(answers) for answers in before["exports"]] == [48, 44]
    assert before["status"].progress.reused == 10
    for answer in before["exports"][0]:
        assert [answer.reply[place.start : place.end] for place in answer.places] == [answer.extracted]

    server = serving(database).client
    client.archive("exam", tmp_path / "out")
    assert server.restore(tmp_path / "out") == "exam"
    assert seen(server, "exam") == before

    server.archive("exam", tmp_path / "back")
    with pytest.raises(ConflictError, match="--name"):
        client.restore(tmp_path / "back")
    client.delete("exam")
    client.restore(tmp_path / "back")
    assert seen(client, "exam") == before
    assert client.restore(tmp_path / "back", name="副本") == "副本"
    assert outcomes(client.answers("副本")) == outcomes(before["exports"][0])


def test_an_unfinished_run_is_finished_at_the_operators_address(laptop, serving, tmp_path):
    own = laptop.serve("knows-7", script=lambda r: examinee(r) if asked_about(r) < 6 else Raw(413, "too long"))
    assert laptop.client().run(questions(8), "knows-7", name="exam").progress.state == "incomplete"
    laptop.client().archive("exam", tmp_path / "file")
    live, asked = serving(), len(own.calls)
    operators = live.model("knows-7", examinee)

    live.client.restore(tmp_path / "file")
    events = live.client.watch("exam", from_start=True)
    assert {next(events).item_id for _ in range(8)} == {f"q{n}" for n in range(8)}
    assert live.client.status("exam").progress.state == "incomplete"

    assert live.client.run(questions(8), "knows-7", name="exam").progress.state == "complete"
    assert sorted(map(asked_about, operators.calls)) == [6, 7]
    assert len(own.calls) == asked
    assert outcomes(live.client.answers("exam")) == known_outcomes(["knows-7"], 8)

    live.client.run(questions(8), "knows-7", name="again", reuse=True)
    assert sorted(map(asked_about, operators.calls[2:])) == list(range(6)), "a restored reply is never reused"


def small(judge=None):
    judge = judge or Judge(name="rules", kind="rules", policy="default")
    run = pb.ArchivedRun(format=1, name="r", created=1e9, progress={"state": "complete"})
    run.models.add(name="m")
    run.gradings.add(name=judge.name, judge=judge)
    item = {key: OPEN[key] for key in ("id", "type", "theme", "question")} | {"references": [OPEN["reference"]]}
    verdict = {"sequence": 1, "verdict": {"verdict": {"outcome": "undecided"}, "time": 1e9}}
    rows = pb.ArchivePart(items=[item], replies=[{"reply": {"text": PROSE}}], history=[verdict])
    return [pb.ArchivePart(run=run), rows, pb.ArchivePart(last=True)]


def written(path, parts):
    with path.open("wb") as file:
        write_archive(file, parts)
    return path


def test_a_file_of_format_1_opens(laptop):
    """These bytes stay as they are, whatever the code comes to write."""
    (laptop.folder / "file").write_bytes(bytes.fromhex(FORMAT_1))
    client = laptop.client()
    [answer] = client.answers(client.restore(laptop.folder / "file"))
    assert (answer.run, answer.model, answer.question, answer.outcome) == ("r", "m", "Why?", "undecided")


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("kind", ["llm", "semantic"])
def test_an_archives_judge_is_never_called(kind, shared, laptop, serving, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "sk-test")
    client = serving().client if shared else laptop.client()
    with ScriptedEndpoint(lambda _: says("correct")) as chosen:
        endpoint = Endpoint(name="j", model="j", base_url=chosen.url, api_key_env="LAB_KEY", concurrency=1)
        judge = Judge(name="j", kind="llm", policy="default", endpoints=[endpoint])
        if kind == "semantic":
            judge = Judge(name="j", kind="lexical", policy="default", semantic=SemanticFilter(endpoint=endpoint))
        client.restore(written(tmp_path / "file", small(judge)))
        run = client.judge([OPEN | {"model": "other", "reply": PROSE}], name="r")
    assert "withheld" in " ".join(run.progress.problems)
    assert chosen.calls == []


def test_an_archive_chooses_no_code_or_weights(serving, tmp_path):
    live = serving()
    judge = Judge(name="j", kind="plugin", policy="default", plugin=Plugin(name="keyword", options_json='{"a": 1}'))
    judge.semantic.local_model = str(tmp_path)
    live.client.restore(written(tmp_path / "file", small(judge)))
    with live.database.reading() as connection:
        assert not runs.find(connection, "default", "r").gradings[0].judge.semantic.local_model
    with pytest.raises(InputError, match=r"keyword \(restored\)"):
        live.client.rejudge("r", "")


def test_a_configured_judge_carries_on_in_the_same_grading(laptop, serving, tmp_path):
    laptop.serve("j", script=lambda _: says("correct"))
    laptop.client().judge([OPEN | {"model": "m", "reply": PROSE}], name="r", judge="j")
    laptop.client().archive("r", tmp_path / "file")
    live = serving()
    operators = live.model("j", says("incorrect"))
    live.client.restore(tmp_path / "file")
    run = live.client.judge([OPEN | {"model": "other", "reply": PROSE + " Indeed."}], name="r")
    assert [grading.name for grading in run.gradings] == ["j"]
    assert outcomes(live.client.answers("r")) == [("m", "open", "correct"), ("other", "open", "incorrect")]
    assert len(operators.calls) == 1


SPOILED = {
    "Upgrade Assay": lambda run, rows: setattr(run, "format", 3),
    "primary": lambda run, rows: setattr(run, "primary_grading", 1),
    "impossible date": lambda run, rows: setattr(run, "created", math.nan),
    "cannot name": lambda run, rows: setattr(run.models[0], "name", "a\nb"),
    "model twice": lambda run, rows: run.models.add(name="m"),
    "there twice": lambda run, rows: rows.items.append(rows.items[0]),
    "NUL": lambda run, rows: setattr(rows.items[0], "domain", "\0"),
    "cannot have": lambda run, rows: setattr(rows.replies[0].answer, "item", 1),
    "reply twice": lambda run, rows: rows.replies.append(rows.replies[0]),
    "impossible reply": lambda run, rows: setattr(rows.replies[0].reply, "cost", math.inf),
    "reply that it lacks": lambda run, rows: rows.ClearField("replies"),
    "impossible verdict": lambda run, rows: setattr(rows.history[0].verdict.verdict, "outcome", "splendid"),
    "unknown label": lambda run, rows: rows.labels.add(label="fine"),
    "draws an answer twice": lambda run, rows: rows.draw.extend([pb.AnswerPlace()] * 2),
    "impossible charge": lambda run, rows: rows.charges.add(payee="judge", cost=-3),
    "more than one run": lambda run, rows: rows.run.CopyFrom(run),
    "its format does not": lambda run, rows: rows.MergeFromString(b"\xf8\x07\x01"),
}


def test_what_assay_would_not_write_is_refused_with_nothing_stored(database, serving, tmp_path):
    client = serving(database).client
    for complaint, spoil in SPOILED.items():
        parts = small()
        spoil(parts[0].run, parts[1])
        with pytest.raises(InputError, match=complaint):
            client.restore(written(tmp_path / "file", parts))
    whole = written(tmp_path / "file", small()).read_bytes()
    for complaint, data in {"cut short": whole[:-5], "damaged": whole[:-1] + bytes([whole[-1] ^ 1])}.items():
        (tmp_path / "file").write_bytes(data)
        with pytest.raises(InputError, match=f"file: the archive is {complaint}"):
            client.restore(tmp_path / "file")
    assert rows_in(database) == 0


def test_any_cut_or_changed_byte_is_noticed(tmp_path):
    path = written(tmp_path / "file", small())
    whole = path.read_bytes()
    assert list(read_archive(path)) == small()
    for place in range(len(whole)):
        for data in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :], whole + b"\n"):
            path.write_bytes(data)
            with pytest.raises(AssayError):
                assert not any(part.last for part in read_archive(path))


def test_foreign_newer_and_swelling_files_are_named_as_such(tmp_path):
    swelling = zlib.compress(bytes(MAX_PART_BYTES + 1), 1)
    for complaint, data in {
        "not an archive": b'{"id": "q1"}\n',
        "format 3.*Upgrade": b"Assay archive 3\nanything",
        "damaged": b"Assay archive 1\n" + len(swelling).to_bytes(4) + swelling,
    }.items():
        (tmp_path / "file").write_bytes(data)
        with pytest.raises(InputError, match=complaint):
            list(read_archive(tmp_path / "file"))


@pytest.mark.parametrize(("limit", "variable"), [({"items": 0}, "MAX_ITEMS"), ({"answers": 4000}, "MAX_ANSWERS")])
def test_a_servers_limits_apply(limit, variable, serving):
    database, parts = serving().database, small()
    parts[0].run.models.add(name="asked", endpoint={"name": "asked"})
    parts[0].run.asking.repeats = 4000
    caller = Caller(limits=replace(Limits(1, 9, 9999, 9, 9), **limit))
    with pytest.raises(LimitError, match=variable):
        UpkeepApi(database).restore_run((RestoreRunRequest(part=p) for p in parts), caller)
    assert rows_in(database) == 0


FORMAT_1 = """
4173736179206172636869766520310a0000003f785ee372e46014622c92640082d4b3671dad98b918739d14b8588b4a73528b85c4610c08
5f8a3d25352db134a7248a8b8b23393fb72027b5241500082711fe00000089785e1332e362c92f48cd93e229cec82f2a894fcc2b2e4f2d52
622cd16209cfa8b4b712772eaa2c2e49cc5148cb4ccd4951282ec8c92c29c9cc4b973214d2e7d2f52c51284f2c5628cecf4d4dca4fa95428
cfc8070b94e71765031529249628f827662b0465a6a4a7ea294971300a894971737196e6a5a42667a6a4a628320041ead9b38e0083832a5a
0000000a785ef36004000093004a000000005ae68f46f37b9190c64d4efe7b8df66ebda23d7e41988603274e87a6ba6ba01b
"""
