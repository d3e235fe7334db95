import io
import json
import random
from base64 import b64encode

import pytest
from PIL import Image

import assay
from assay.domain.request_templates import fill_request
from assay.models.config import load_config
from tests.support.endpoint import Raw, ScriptedEndpoint, in_turn
from tests.support.picture_runs import png

SECRET = "s3cr3t-0123456789abcdef"
ITEMS = [{"id": f"q{n}", "question": f"Capital of land {n}?", "answer": "Paris"} for n in range(60)]
CHOICE = {"question": "Pick", "A": "Paris", "B": "Rome", "answer": "A"}
ANSWER = Raw(body={"data": {"answer": "Paris"}})


@pytest.fixture
def app():
    with ScriptedEndpoint(lambda _: ANSWER) as server:
        yield server


@pytest.fixture
def configure(app, tmp_path):
    def configure(**settings):
        usual = {"url": f'"{app.url}/chat/completions"', "request": '{ q = "{question}" }', "reply": '"data.answer"'}
        lines = [f"{name} = {value}" for name, value in (usual | settings).items() if value]
        (tmp_path / "assay.toml").write_text("\n".join(["[models.rag]", 'api = "http"', *lines]))
        return tmp_path / "assay.toml"

    return configure


@pytest.fixture
def client(configure):
    with assay.Client(config=configure()) as client:
        yield client


def ask(client, items=ITEMS[:1], name="r", **options):
    run = client.run(items, ["rag"], name=name, **options)
    return run, list(client.answers(name))


def test_any_text_goes_in_as_it_is():
    rng, pieces = random.Random(1), ["{id}", "{prompt}", "{messages}", '"', "\\1", "\n", "{", "}", "钕"]
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=5))
        values = {"question": text, "id": "7", "messages": [{"content": text}]}
        template = {"a": ["{question}", 3], "b": "{id}: {question} {other}", "{id}": "{messages}"}
        assert fill_request(template, values) == {
            "a": [text, 3],
            "b": f"7: {text} {{other}}",
            "{id}": values["messages"],
        }


def test_every_placeholder_reaches_the_application(client, configure, app):
    configure(request='{ p = "{prompt}", q = "{question}", m = "{messages}", i = "#{id}", k = 3 }')
    _, [answer] = ask(client, [ITEMS[0] | {"question": 'Say "{id}"\\'}], temperature=0.5)
    [call] = app.calls
    assert (call["q"], call["i"], call["k"]) == ('Say "{id}"\\', "#q0", 3)
    assert call["m"] == [{"role": "user", "content": call["p"]}] and call["p"].endswith(call["q"])
    assert answer.outcome == "correct" and answer.HasField("format_ok")
    assert client.record("r").models[0].settings_json == "{}"


def test_a_bare_question_has_its_passage_and_no_format_to_break(client, app):
    _, [answer] = ask(client, [ITEMS[0] | {"passage": "Land 0 is France."}])
    assert "Land 0 is France." in app.calls[0]["q"]
    assert answer.outcome == "correct" and not answer.HasField("format_ok")
    client.export("r", exported := io.BytesIO())
    assert json.loads(exported.getvalue())["messages"] == [{"role": "user", "content": app.calls[0]["q"]}]


@pytest.mark.parametrize(
    ("template", "item", "lost"),
    [
        ("{question}", CHOICE, "the item's options; put {prompt}"),
        ("{question}", {"question": "Ice is hot.", "answer": "false"}, "possible answers"),
        ("{prompt}", ITEMS[0] | {"system": "Be brief"}, "the system message; put {messages}"),
        ("{prompt}", ITEMS[0] | {"history": [["Hi", "Hello"]]}, "the earlier turns"),
    ],
)
def test_part_of_an_item_is_never_left_out(client, configure, app, template, item, lost):
    configure(request=f'{{ q = "{template}" }}')
    run, answers = ask(client, [item])
    assert lost in " ".join(run.progress.problems)
    assert (app.calls, answers) == ([], [])


@pytest.mark.parametrize(
    ("path", "body", "said"),
    [
        ("data.answer", {"data": {"text": "x", "docs": [{"n": 1}]}}, "{data: {text: text, docs: [{n: number}]}}"),
        ("a", {"a": " "}, "finds empty text"),
        ("a", {"a": ["Paris"]}, "finds [text]"),
        ("a", {"a": 4}, "to_string(a)"),
        ("to_string(b)", {"a": 4}, "finds nothing"),
        ("join('', b)", {"a": 4}, "finds nothing"),
        ("@", "<!DOCTYPE html><p>Paris", "a web page"),
        ("@", "data: Paris\n\n", "a stream"),
        ("@", "", "empty text"),
    ],
)
def test_no_text_is_a_failed_call(client, configure, app, path, body, said):
    configure(reply=json.dumps(path))
    app.script = lambda _: Raw(body=body)
    _, [answer] = ask(client)
    assert answer.outcome == "generation_failed" and said in answer.reason


@pytest.mark.parametrize(("path", "body"), [("@", "42"), ("to_string(a)", {"a": 42, "error": "cache miss"})])
def test_plain_text_and_numbers_can_be_read(client, configure, app, path, body):
    configure(reply=json.dumps(path))
    app.script = lambda _: Raw(body=body)
    assert ask(client)[1][0].reply == "42"


def test_a_dry_run_says_that_the_prompt_is_not_sent(client):
    estimate = client.run(ITEMS, "rag", name="r", dry_run=True).estimate
    assert "rag is sent each item's question alone" in " ".join(estimate.assumptions)


def test_a_picture_goes_only_where_the_messages_go(client, configure, app):
    Image.new("RGB", (40, 40), "red").save(png := io.BytesIO(), "PNG")
    uri = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    run, _ = ask(client, [ITEMS[0] | {"image": uri}])
    assert "the pictures; put {messages}" in run.progress.problems[0] and not app.calls
    configure(request='{ m = "{messages}" }')
    ask(client, [ITEMS[0] | {"image": uri}])
    assert {"type": "image_url", "image_url": {"url": uri}} in app.calls[0]["m"][0]["content"]


def test_a_wrong_path_stops_the_model_early(client, configure, app):
    configure(reply='"answer"', concurrency=2)
    run, _ = ask(client, ITEMS)
    assert "{data: {answer: text}}). Correct `reply`" in " ".join(run.progress.problems)
    assert len(app.calls) < 15
    configure()
    assert {answer.outcome for answer in ask(client, ITEMS)[1]} == {"correct"}


def test_passing_faults_are_tried_again(client, app):
    app.script = in_turn(Raw(503), Raw(429, headers={"Retry-After": "0.01"}), ANSWER)
    assert ask(client)[1][0].outcome == "correct" and len(app.calls) == 3


def test_a_header_is_sent_and_never_kept(client, configure, app, monkeypatch, tmp_path):
    configure(headers='{ Authorization = "RAG_AUTH" }', concurrency=1)
    assert "RAG_AUTH, for the header Authorization, is not set" in " ".join(ask(client)[0].progress.problems)
    monkeypatch.setenv("RAG_AUTH", f"Bearer {SECRET}")
    echoed = Raw(body={"data": {"answer": f"Paris {SECRET}"}})
    app.script = in_turn(Raw(400, {"detail": f"bad {SECRET}"}), Raw(body={SECRET: 1}), echoed)
    _, answers = ask(client, ITEMS[:3])
    assert app.tokens == [SECRET] * 3 and all("[key]" in one.reason + one.reply for one in answers)
    assert not any(SECRET.encode() in file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file())


@pytest.mark.parametrize(("template", "calls"), [("{id}: {question}", 2), ("{question}", 1)])
def test_the_id_counts_for_reuse_only_where_it_is_sent(client, configure, app, template, calls):
    configure(request=f'{{ q = "{template}" }}')
    ask(client)
    ask(client, [ITEMS[0] | {"id": "other"}], name="again", reuse=True)
    assert len(app.calls) == calls


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("url", "", "needs this setting"),
        ("url", '"localhost:9000"', "not an http"),
        ("url", f'"http://localhost/ask?api_key={SECRET}"', "would be stored"),
        ("request", '{ q = "{promt}" }', "no placeholder"),
        ("request", '{ i = "{id}" }', "would not send the item"),
        ("request", """'{"q": "{prompt}"}'""", "write a table"),
        ("request", f'{{ q = "{{prompt}}", auth = {{ token = "{SECRET}" }} }}', "would be stored"),
        ("reply", '"$.data"', "not a JMESPath"),
        ("headers", f'{{ X-Key = "{SECRET}" }}', "environment variable"),
        ("temperature", "0.5", "does not send this"),
    ],
)
def test_a_wrong_setting_is_named(configure, setting, value, said):
    with pytest.raises(assay.InputError, match=f"models.rag.{setting}.*{said}") as raised:
        load_config(configure(**{setting: value}))
    assert SECRET not in str(raised.value)


def test_several_turns_need_the_messages_and_each_is_its_own_question(client, configure, app):
    item = {"turns": ["Hi", "Capital?"], "answer": "Paris"}
    run, answers = ask(client, [item])
    assert "the earlier turns" in run.progress.problems[0] and answers == []
    configure(request='{ q = "{question}", m = "{messages}" }')
    app.calls.clear()
    ask(client, [item], name="whole")
    assert [(call["q"], len(call["m"])) for call in app.calls] == [("Hi", 1), ("Capital?", 3)]


def test_a_question_that_places_a_picture_is_still_sent_alone(client, configure, app):
    configure(request='{ q = "{question}", m = "{messages}" }')
    ask(client, [{"question": "Where is <image 1>?", "image": png(1), "answer": "Paris"}])
    assert app.calls[0]["q"] == "Where is <image 1>?" and "data:image/png" in str(app.calls[0]["m"])
