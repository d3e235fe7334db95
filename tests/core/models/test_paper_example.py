import re
import shlex
from collections import Counter
from pathlib import Path

from assay.models.config import Config, expand, load_config, resolve
from assay.v1.runs_pb2 import JudgeChoice
from assay_analytics.control.submission.name_resolution import Catalogue

EXAMPLE = Path(__file__).parents[3] / "examples" / "crea-eval.toml"


def test_the_example_holds_the_papers_22_models_on_its_six_platforms():
    tables = load_config(EXAMPLE).tables
    revived = Config(models={name: entry.model_copy(update={"retired": ""}) for name, entry in tables.items()})
    endpoints = [resolve(name, revived) for name in expand(["@crea-eval"], revived)]
    platforms = {"dashscope": 9, "tencent": 3, "deepseek": 2, "ark": 3, "zhipu": 3, "qianfan": 2}
    assert Counter(endpoint.provider for endpoint in endpoints) == platforms
    assert all(one.model == one.name and one.api_key_env and not one.HasField("prices") for one in endpoints)


def test_its_command_names_the_models_still_served_and_the_papers_judge():
    words = shlex.split(re.search(r"assay run .*", EXAMPLE.read_text())[0])
    flags, config = dict(zip(words[3::2], words[4::2], strict=True)), load_config(EXAMPLE)
    asked = [resolve(name, config) for name in expand([flags["--model"]], config)]
    assert (len(asked), {one.provider for one in asked}) == (17, {"dashscope", "ark", "zhipu", "qianfan"})
    judge = Catalogue(config, embedded=True).judge(JudgeChoice(name=flags["--judge"], policy=flags["--policy"]))
    assert (judge.kind, judge.policy, judge.endpoints[0].model) == ("llm", "paper", "qwen3-max")
