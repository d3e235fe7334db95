import json

import pytest

from assay.errors import InputError
from assay.models.config import Config, expand, is_preset, load_config, resolve
from assay.models.providers import providers

SECRET = "sk-Zq81LmN4xW0pR7tYb2Vc9Hd3"
URL = "http://models.invalid/api"


@pytest.fixture(autouse=True)
def clean_surroundings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ASSAY_API_KEY", raising=False)


@pytest.fixture
def configure(tmp_path):
    def load(text):
        (tmp_path / "assay.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(None)

    return load


def test_the_default_file_is_optional_and_a_named_one_is_not(tmp_path):
    assert load_config(None).models == {}
    with pytest.raises(InputError, match=r"other\.toml: cannot read"):
        load_config(tmp_path / "other.toml")


def test_an_alias_carries_its_settings_and_flags_replace_them(configure):
    config = configure(f"""\ufeff[models.mine]
        base_url = "{URL}/"
        model = "big"
        api_key_env = "MY_KEY"
        temperature = 1
        max_tokens = 50
        system_prompt = "Be brief."
        extra_body = {{ stream = true }}
        concurrency = 3
        timeout = 9
        simulated = true""")
    mine = resolve("mine", config, base_url="http://other.invalid", api_key_env="OTHER_KEY")
    assert (mine.name, mine.model, mine.base_url, mine.api_key_env) == ("mine", "big", URL, "MY_KEY")
    assert (mine.system_prompt, mine.concurrency, mine.timeout, mine.simulated) == ("Be brief.", 3, 9, True)
    assert mine.body_json == '{"max_tokens":50,"stream":true,"temperature":1.0}'
    flagged = resolve("mine", config, concurrency=5, max_tokens=7, temperature=0)
    assert flagged.concurrency == 5
    assert json.loads(flagged.body_json) == {"max_tokens": 7, "stream": True, "temperature": 0}


@pytest.mark.parametrize("provider", providers())
def test_a_preset_gives_its_url_and_key_variable(provider):
    endpoint, preset = resolve(f"{provider}/org/name", Config()), providers()[provider]
    assert (endpoint.provider, endpoint.model) == (provider, "org/name")
    assert json.loads(endpoint.body_json) == ({"stream": True} if provider == "dashscope" else {})
    assert (endpoint.base_url, endpoint.api_key_env) == (preset.base_url, preset.api_key_env)
    assert (endpoint.concurrency, endpoint.timeout, endpoint.simulated) == (256, 600, False)


@pytest.mark.parametrize(
    ("line", "flag", "limit", "ramp"),
    [("", 0, 256, True), ("concurrency = 256", 0, 256, False), ("", 4, 4, False), ("concurrency = 9", 4, 4, False)],
)
def test_the_limit_is_searched_for_only_if_none_is_given(configure, line, flag, limit, ramp):
    endpoint = resolve("m", configure(f'[models.m]\nprovider = "ollama"\n{line}'), concurrency=flag)
    assert (endpoint.concurrency, endpoint.ramp) == (limit, ramp)


def test_rates_describe_a_name_without_making_it_an_alias(configure):
    config = configure("[models.m]\nrequests_per_minute = 60\ntokens_per_minute = 1e5")
    endpoint = resolve("m", config, base_url=URL)
    assert config.models == {}
    assert (endpoint.requests_per_minute, endpoint.tokens_per_minute, endpoint.ramp) == (60, 100_000, True)


@pytest.mark.parametrize(
    ("provider", "lines", "body"),
    [
        ("ollama", 'top_p = 1\nseed = 0\nstop = "###"', '{"seed":0,"stop":["###"],"top_p":1.0}'),
        ("ollama", 'stop = ["a", "b"]\nstream = true', '{"stop":["a","b"],"stream":true}'),
        ("ollama", "stream = false", "{}"),
        ("dashscope", "stream = false", "{}"),
        ("dashscope", "extra_body = { stream = false }", "{}"),
        ("dashscope", "extra_body = { enable_thinking = true }", '{"enable_thinking":true,"stream":true}'),
    ],
)
def test_sampling_and_streaming_reach_the_request(configure, provider, lines, body):
    assert resolve("m", configure(f'[models.m]\nprovider = "{provider}"\n{lines}')).body_json == body


GROUPS = """
    [models."ollama/a"]
    groups = ["open", "all"]
    [models.b]
    provider = "ollama"
    groups = ["all"]
    [models."ollama/c"]
    groups = ["all", "old"]
    retired = "in June; use b."
"""


@pytest.mark.parametrize(
    ("names", "expanded"),
    [
        (["@all"], ["ollama/a", "b"]),
        (["b", "@all", "@open", "x"], ["b", "ollama/a", "x"]),
        (["@cf/meta/llama"], ["@cf/meta/llama"]),
    ],
)
def test_a_group_stands_for_its_models_that_are_not_retired(configure, names, expanded):
    assert expand(names, configure(GROUPS)) == expanded


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("@opne", 'no group "@opne". Use @open, @all, @old'),
        ("@old", r"Every model .* is retired \(ollama/c\)"),
        ("ollama/c", "marked as retired: in June; use b. Name another"),
    ],
)
def test_a_name_that_leaves_nothing_to_ask_is_refused(configure, name, message):
    with pytest.raises(InputError, match=message):
        expand(["b", name], configure(GROUPS))


def test_a_retired_model_cannot_judge_either(configure):
    with pytest.raises(InputError, match="retired"):
        resolve("ollama/c", configure(GROUPS))


def test_only_openai_gets_the_other_name_for_the_length_cap():
    assert resolve("openai/m", Config(), max_tokens=5).body_json == '{"max_completion_tokens":5}'
    assert resolve("ollama/m", Config(), max_tokens=5).body_json == '{"max_tokens":5}'


def test_a_providers_key_goes_to_no_other_url(configure, monkeypatch):
    config = configure(f'[models.a]\nprovider="openai"\nbase_url="{URL}"\n[models.b]\nmodel="openai/m"')
    assert resolve("a", config).api_key_env == ""
    assert resolve("b", config).api_key_env == "OPENAI_API_KEY"
    bare = resolve("openai/m", config, base_url=URL)
    assert (bare.model, bare.base_url, bare.provider, bare.api_key_env) == ("openai/m", URL, "", "")
    monkeypatch.setenv("ASSAY_API_KEY", SECRET)
    assert resolve("m", config, base_url=URL).api_key_env == "ASSAY_API_KEY"
    assert resolve("m", config, base_url=URL, api_key_env="MINE").api_key_env == "MINE"


def test_a_providers_url_brings_its_conventions():
    assert resolve("m", Config(), base_url=providers()["dashscope"].base_url).provider == "dashscope"


def test_a_providers_address_abroad_brings_its_conventions_and_its_key(configure):
    abroad = "https://api.z.ai/api/paas/v4"
    endpoint = resolve("m", configure(f'[models.m]\nprovider = "zhipu"\nbase_url = "{abroad}"'))
    assert (endpoint.base_url, endpoint.api_key_env) == (abroad, "ZAI_API_KEY")
    assert resolve("m", Config(), base_url=abroad).provider == "zhipu"


def test_names_say_what_they_are():
    assert [is_preset(name) for name in ("deepseek/x", "deepseek", "deepseek/", "org/x")] == [1, 0, 0, 0]
    assert resolve("sim/weak", Config(), base_url=URL).simulated


def test_an_unknown_name_lists_the_ways_out(configure):
    with pytest.raises(InputError, match=r'"org/x".*--base-url.*\(mine\).*deepseek'):
        resolve("org/x", configure('[models.mine]\nprovider = "ollama"'))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f'api_key = "{SECRET}"', "models.m.api_key: keys do not belong"),
        (f"api_key = {SECRET}", "not valid TOML at line 3"),
        (f'api_key_env = "{SECRET}"', "looks like a key"),
        (f'api_key_env = "hf_{SECRET[3:]}"', "looks like a key"),
        (f'extra_body = {{ api_key = "{SECRET}" }}', "would be stored"),
        (f'base_url = "https://me:{SECRET}@models.invalid"', "credentials"),
        (f'temprature = "{SECRET}"', "temprature: unknown setting"),
        (f'max_tokens = "{SECRET}"', "max_tokens: .*integer"),
        ("concurrency = 0", "concurrency"),
        ("requests_per_minute = 0", "requests_per_minute"),
        ("top_p = 1.5", "top_p"),
        ('stop = ""', "stop"),
        ("retired = true", "retired: write a note"),
        ("timeout = inf", "timeout"),
        ("extra_body = { messages = [] }", "sets `messages` itself"),
        ("extra_body = { day = 2020-01-01 }", "JSON has no dates"),
        ("[model.n]", "model: unknown setting"),
        ('[models.n]\nprovider = "nobody"', "no such provider"),
        ('[models.n]\nmodel = "x"', "models.n does not say where"),
    ],
)
def test_a_bad_file_is_explained_without_its_values(configure, line, message):
    with pytest.raises(InputError, match=rf"assay\.toml: .*{message}") as caught:
        configure(f'[models.m]\nprovider = "ollama"\n{line}')
    assert SECRET[3:] not in str(caught.value)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_a_file_in_another_encoding_is_read(configure, encoding):
    text = '# 本地的模型\n[models."通义"]\nbase_url = "http://127.0.0.1:1/v1"\n'
    assert list(configure(text.encode(encoding)).models) == ["通义"]
