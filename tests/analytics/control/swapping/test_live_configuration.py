import pytest
from structlog.testing import capture_logs

import assay
from assay.v1.runs_pb2 import JudgeChoice
from assay_analytics.control.submission.name_resolution import Catalogue
from tests.support.cli import until
from tests.support.judges import PROSE, says
from tests.support.live import Held, items


def test_a_model_is_added_without_a_restart(live):
    with pytest.raises(assay.InputError, match='will not ask "late"'):
        live.client.run(items("r", 1), "late", name="r")
    endpoint = live.model("late", PROSE)
    assert live.client.run(items("r", 1), "late", name="r").progress.state == "complete"
    assert len(endpoint.calls) == 1


def test_the_default_judge_is_for_new_runs_that_name_none(live):
    live.judged("before")
    live.model("big")
    live.default("big")
    live.judged("before")
    live.judged("after")
    live.judged("named", judge="lexical")
    assert [live.primary(run) for run in ("before", "after", "named")] == ["rules", "big", "lexical"]


@pytest.mark.parametrize("edit", ["moved", "removed", "broken"])
def test_a_grading_in_progress_keeps_its_judge(live, edit):
    held = Held(says("correct"))
    first = live.model("big", held, "concurrency = 1")
    live.default("big")
    live.judged("r", 3, wait=False)
    until(lambda: first.calls)
    live.config.write_text("[models" if edit == "broken" else "")
    if edit == "moved":
        live.model("big", says("incorrect"))
    held.open()
    assert list(live.client.follow("r"))[-1].state == "complete"
    assert [answer.outcome for answer in live.client.answers("r")] == ["correct"] * 3
    assert len(first.calls) == 3


@pytest.mark.parametrize(
    "toml",
    [
        "[models.private\napi_key = sk-private",
        '[models.private]\napi_key = "sk-private"',
        'default_judge = "sk-private"',
        'default_judge = "j"\n[judges.j]\nmodel = "ollama/x"\nprompts.closed = "private.txt"',
    ],
)
def test_a_servers_broken_file_is_explained_only_in_its_log(tmp_path, toml):
    path = tmp_path / "assay.toml"
    path.write_text(toml)
    with capture_logs() as logged, pytest.raises(assay.ConflictError, match="Ask its operator") as raised:
        Catalogue.read(path, embedded=False).judge(JudgeChoice())
    assert "private" not in str(raised.value)
    assert str(tmp_path) not in str(raised.value)
    with pytest.raises(assay.InputError) as own:
        Catalogue.read(path, embedded=True).judge(JudgeChoice())
    assert [entry["problem"] for entry in logged] == [str(own.value)]


def test_a_broken_edit_refuses_submissions_until_it_is_mended(live):
    live.config.write_text('[models.m]\napi_key = "sk-private"')
    with pytest.raises(assay.InputError) as raised:
        live.judged("r")
    assert "sk-private" not in str(raised.value)
    assert not list(live.client.runs())
    live.config.write_text("")
    assert live.judged("r").progress.state == "complete"


def test_a_default_judge_below_a_table_is_sent_to_the_top(tmp_path):
    (path := tmp_path / "assay.toml").write_text('[judges.lexical]\ndefault_judge = "lexical"')
    with pytest.raises(assay.InputError, match="Move it to the top"):
        Catalogue.read(path, embedded=True)
