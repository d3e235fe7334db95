import pytest

from assay.errors import InputError
from assay.judges import fingerprint
from assay.models.config import load_config
from assay.v1.runs_pb2 import JudgeChoice
from assay_analytics.control.submission.name_resolution import Catalogue

# Nothing is sent there: these tests only read names.
MODELS = "".join(f'[models.{alias}]\nbase_url = "http://127.0.0.1:9/v1"\n' for alias in "ab")
PROMPTED = 'model = "a"\nprompts.closed = "p.txt"'


@pytest.fixture
def judge(tmp_path):
    def judge(table, prompt="A verdict on $case", title="j", primary=None, embedded=True, **choice):
        (tmp_path / "p.txt").write_bytes(prompt if isinstance(prompt, bytes) else prompt.encode())
        (tmp_path / "assay.toml").write_text(f"{MODELS}[judges.{title}]\n{table}")
        catalogue = Catalogue(load_config(tmp_path / "assay.toml"), embedded)
        return catalogue.judge(JudgeChoice(name="" if primary else title, **choice), primary)

    return judge


def test_whatever_can_change_a_verdict_makes_another_grading(judge):
    extras = ["", "tolerance = 0", "tolerance = 0.1", 'semantic.model = "a"', 'semantic.model = "b"']
    extras += ['semantic.local = "org/m"', 'semantic = {local = "org/m", threshold = 0.8}']
    judges = [judge(f'model = "a"\n{extra}') for extra in extras]
    judges += [judge(table) for table in ('panel = ["a", "b"]', 'built_in = "rules"', 'built_in = "lexical"', PROMPTED)]
    judges += [judge(PROMPTED, "Your verdict on $case"), judge('model = "a"', skip_rules=True)]
    assert len(set(map(fingerprint, judges))) == len(judges)
    assert fingerprint(judge('model = "a"', concurrency=3)) == fingerprint(judges[0])


def test_a_table_adjusts_the_judge_that_it_is_named_after(judge, tmp_path):
    lexical = judge('tolerance = 0.05\nsemantic.local = "./vectors"', title="lexical")
    assert (lexical.kind, lexical.tolerance) == ("lexical", 0.05)
    assert lexical.semantic.local_model == str(tmp_path / "vectors")
    assert judge("tolerance = 0.05", title="a").endpoints[0].name == "a"


def test_a_run_keeps_its_judge_when_the_table_is_gone(judge):
    frozen = judge(PROMPTED)
    assert judge('model = "b"', title="other", primary=frozen) == frozen


@pytest.mark.parametrize("embedded", [True, False])
def test_a_clients_address_never_moves_a_tables_models(judge, embedded):
    frozen = judge('panel = ["a", "deepseek/x"]', embedded=embedded, base_url="http://127.0.0.1:8/v1")
    assert not any(":8/" in endpoint.base_url for endpoint in frozen.endpoints)


@pytest.mark.parametrize(
    ("table", "more", "message"),
    [
        ("", {}, "does not say who judges"),
        ('model = "a"\nplugin = "p"', {}, "judges.j: give only one"),
        ('model = "c"', {}, "neither an alias"),
        ('panel = ["a"]', {}, "judges.j.panel.*at least 2"),
        ('panel = ["a", "a"]', {}, "there twice"),
        ('modle = "a"', {}, "unknown setting. Use model, panel"),
        ('model = "a"\ntolerance = 5', {}, "tolerance.*less than 1"),
        ('model = "a"\nsemantic.threshold = 0.5', {}, "either model"),
        ('model = "a"\nsemantic.modle = "a"', {}, "Use model, local"),
        ('model = "a"\noptions.x = 1', {}, "only a plugin"),
        ('plugin = "p"\noptions.api_key = "x"', {}, "would be stored"),
        ('plugin = "p"\noptions.day = 2020-01-01', {}, "no dates"),
        ('model = "a"', {"title": "rules"}, "would hide"),
        ("", {"title": "rules", "skip_rules": True}, "would decide nothing"),
        ('prompts.closed = "p.txt"', {"title": "lexical"}, "only a model or a panel"),
        ('model = "a"\nprompts.essay = "p.txt"', {}, '"essay" is no prompt. Use one of closed'),
        ('model = "a"\nprompts.closed = "none.txt"', {}, "cannot be read"),
        ('model = "a"\nprompts.reasoning = "p.txt"', {}, 'never mentions "process"'),
        (PROMPTED, {"prompt": "A verdict on {case}"}, r"has no \$case"),
        (PROMPTED, {"prompt": "A verdict on $case and $reply"}, "the only placeholder"),
        (PROMPTED, {"prompt": "A verdict on $case for 5$"}, "for a dollar sign"),
        (PROMPTED, {"prompt": "verdict $case" * 2000}, "longer than"),
        (PROMPTED, {"prompt": b"\x89PNG\r\n\x1a\n\0\0"}, "unknown encoding"),
    ],
)
def test_a_wrong_table_says_what_to_do(judge, table, more, message):
    with pytest.raises(InputError, match=message):
        judge(table, **more)
