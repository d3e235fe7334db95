from concurrent.futures import ThreadPoolExecutor

import pytest

import assay
from assay.archives import read_archive, write_archive
from assay.domain.limits import ITEM_PICTURES, MB
from assay.domain.pictures import picture_digest
from assay.errors import AssayError, InputError, NotFoundError
from assay.store import pictures
from assay.store.database import scalar
from assay.v1.domain_pb2 import PictureChunk
from assay.v1.runs_pb2 import SubmitRunRequest
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_analytics.store import picture_writes
from tests.support.cli import until
from tests.support.endpoint import Raw
from tests.support.picture_runs import finish, parts, png, shown, stored

A, B, C = png(1), png(2), png(3)


def test_a_picture_is_stored_once_and_goes_with_its_last_run(live_on, database_url, tmp_path):
    live, large = live_on(database_url), png(0, 1300)
    client = live.client
    assert len(large) > 4 * MB
    finish(client, "one", [A, large], [shown("a", A, large), shown("b", large)])
    finish(client, "two", [A, B])
    assert stored(live.database) == 3
    client.archive("one", tmp_path / "one.assay")

    client.delete("one")
    assert stored(live.database) == 2
    assert client.picture("two", picture_digest(A)) == A
    client.delete("two")
    assert stored(live.database) == 0

    client.restore(tmp_path / "one.assay")
    assert [[client.picture("one", p.digest) for p in i.pictures] for i in client.items("one")] == [[A, large], [large]]


def test_a_picture_is_sent_once():
    sent = parts("r", [A, B], [shown("a", A), shown("b", A)], examples=[shown("e", A)])
    assert [chunk.data for part in sent for chunk in part.pictures] == [A]


def test_replaced_items_and_examples_take_their_pictures_along(live):
    live.model("down", Raw(401, {}))
    finish(
        live.client, "r", [A, B], [shown("a", A)], models=["down"], examples=[shown("e", B, question="Who?")], shots=1
    )
    assert live.client.picture("r", picture_digest(B)) == B
    finish(live.client, "r", [C], models=["down"])
    assert stored(live.database) == 1
    assert live.client.picture("r", picture_digest(C)) == C


def test_replies_to_further_items_leave_the_earlier_pictures(live):
    finish(live.client, "r", [A], [shown("a", A)])
    finish(live.client, "r", [B], [shown("b", B)])
    assert live.client.picture("r", picture_digest(A)) == A


def test_nothing_is_kept_of_a_dry_run_or_of_items_past_the_limit(live):
    live.model("down", Raw(401, {}))
    live.client._api.runs.SubmitRun(parts("r", [A, B], models=["down"], dry_run=True))
    assert stored(live.database) == 0
    finish(live.client, "r", [A, B, C], models=["down"], limit=1)
    assert stored(live.database) == 1


def test_a_digest_opens_nothing_that_another_run_holds(live):
    finish(live.client, "theirs", [A])
    finish(live.client, "ours", [B])
    for data in (A, C):
        with pytest.raises(NotFoundError, match='The run "ours" has no such picture'):
            live.client.picture("ours", picture_digest(data))
        with pytest.raises(InputError, match='"a" names a picture that was not sent'):
            finish(live.client, "new", [], [shown("a", data)])


@pytest.mark.parametrize(
    ("chunks", "refusal"),
    [
        ([PictureChunk(data=b'<svg xmlns="http://www.w3.org/2000/svg"/>')], "Picture 1 .* not a PNG"),
        ([PictureChunk(data=A), PictureChunk(data=B[:-60])], "Picture 2 .* damaged"),
        ([PictureChunk(data=bytes(MB), more=True)] * 21, "larger than 20 MB"),
    ],
)
def test_the_server_checks_the_bytes_itself(live, chunks, refusal):
    first, *rest = parts("r", [A])
    with pytest.raises(InputError, match=refusal):
        live.client._api.runs.SubmitRun(iter([first, *(SubmitRunRequest(pictures=[one]) for one in chunks), *rest]))
    assert stored(live.database) == 0


def test_the_server_believes_only_an_items_digest(live):
    item = shown("a", A)
    item.pictures[0].media_type, item.pictures[0].size = "text/html", 0
    finish(live.client, "r", [A], [item])
    assert next(live.client.items("r")).pictures == shown("a", A).pictures
    with pytest.raises(InputError, match=f"more than {ITEM_PICTURES} pictures"):
        finish(live.client, "many", [A], [shown("a", *[A] * (ITEM_PICTURES + 1))])


def test_an_archive_without_its_pictures_is_refused(live, tmp_path):
    finish(live.client, "r", [A])
    live.client.archive("r", path := tmp_path / "r.assay")
    assert path.read_bytes().startswith(b"Assay archive 2\n")
    kept = [part for part in read_archive(path) if not part.pictures]
    with path.open("wb") as file:
        write_archive(file, kept)
    with pytest.raises(InputError, match="names a picture"):
        live.client.restore(path, name="again")


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_sweep_never_takes_a_picture_from_a_submission(database):
    def hold(connection, run_id):
        picture_writes.hold(connection, run_id, ["d"], lambda _: A)

    def write(work, *arguments):
        with database.writing() as connection:
            work(connection, *arguments)

    def read(work, *arguments):
        with database.reading() as connection:
            return work(connection, *arguments)

    write(hold, 1)
    write(picture_writes.release, 1, ["d"])
    with database.writing() as submitting:
        hold(submitting, 2)
        picture_writes.sweep(database)
    assert read(pictures.load, 2, "d") == A

    write(picture_writes.release, 2, ["d"])
    with ThreadPoolExecutor() as pool, database.writing() as sweeping:
        picture_writes.delete_unused(sweeping, ["d"])
        pool.submit(write, hold, 3)
        until(lambda: read(scalar, "SELECT count(*) FROM pg_locks WHERE NOT granted"))
    assert read(pictures.load, 3, "d") == A


def test_a_server_from_before_pictures_is_sent_nothing(database, tmp_path):
    (tmp_path / "a.png").write_bytes(A)
    (tmp_path / "r.csv").write_text("question,answer,image,model,reply\nWho is it?,Marinsky,a.png,m,Marinsky")
    server = Server("127.0.0.1:0", [route for route in routes(database, None) if route.rpc.name != "GetPicture"])
    try:
        with assay.Client(f"127.0.0.1:{server.port}") as client:
            with pytest.raises(AssayError, match="older than this client"):
                client.judge(tmp_path / "r.csv", wait=False)
            assert not list(client.runs())
    finally:
        server.stop(0)


@pytest.mark.parametrize("provider_json", ["", "[]"])
def test_what_follows_a_question_is_checked_too(live, provider_json):
    finish(live.client, "theirs", [A])
    item = shown("a")
    called = item.after_question.add(role="assistant")
    called.parts.add(tool_call={"id": "c", "name": "f", "provider_json": provider_json})
    item.after_question.add(role="tool").parts.add(tool_result={"call_id": "c"})
    if not provider_json:
        called.parts.add(picture={"digest": picture_digest(A)})
    with pytest.raises(InputError, match="provider_json" if provider_json else "a picture that was not sent"):
        finish(live.client, "ours", [], [item])
