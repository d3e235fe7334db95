"""How many of the answers drawn for labelling have a label."""

from sqlalchemy import Connection

from assay.store.runs import Run
from assay.v1 import audit_pb2 as pb
from assay_analytics.store import draws, labels


def load_draw_progress(connection: Connection, run: Run) -> pb.Sample:
    return draw_progress(draws.load(connection, run.id), labels.stored(connection, run.id))


def draw_progress(draw: draws.Draw, stored: labels.Stored) -> pb.Sample:
    return pb.Sample(size=len(draw.slots), labelled=len(stored.by_slot.keys() & draw.slots), seed=draw.seed)
