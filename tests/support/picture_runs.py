"""Runs with pictures, submitted as a client of the API would."""

import random
from io import BytesIO

from PIL import Image

from assay.client.uploads import parts_of
from assay.domain.pictures import checked_picture
from assay.rpc.pictures import PictureSpool
from assay.store.database import scalar
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import GivenReply, RunSettings
from tests.support.judges import PROSE


def png(seed, side=8):
    """Noise, so that it takes three bytes for each pixel."""
    file = BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(3 * side * side)).save(file, "PNG")
    return file.getvalue()


def shown(id, *pictures, question="Who is it?"):
    parts = map(checked_picture, pictures)
    return Item(id=id, type="short_answer", theme="t", question=question, references=["Marinsky"], pictures=parts)


def parts(name, pictures, items=None, **settings):
    """By default, an item for each picture. Without `models`, each has a reply that only a judge can settle."""
    spool = PictureSpool()
    for data in pictures:
        spool.add(checked_picture(data), data)
    items = [shown(f"q{n}", data) for n, data in enumerate(pictures)] if items is None else items
    given = [
        None if "models" in settings else GivenReply(model="m", item_key=i.id, reply={"text": PROSE}) for i in items
    ]
    return parts_of(RunSettings(name=name, **settings), zip(items, given, strict=True), spool)


def finish(client, name, *arguments, **settings):
    client._api.runs.SubmitRun(parts(name, *arguments, **settings))
    return list(client.follow(name))[-1]


def stored(database):
    with database.reading() as connection:
        return scalar(connection, "SELECT count(*) FROM pictures")
