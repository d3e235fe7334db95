"""The items on which two models scored differently."""

import numpy as np
from sqlalchemy import Connection

from assay.store import items
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing.pairing import Pairing

_QUESTION_LENGTH = 200


def flip_page(connection: Connection, pairing: Pairing, names: pb.ModelPair, page: slice) -> pb.ListFlipsResponse:
    pair = pairing.pair(names.model, names.other_model)
    flipped = np.flatnonzero(np.abs(pair.differences) > 0)
    gaps = pair.differences[flipped]
    shown = flipped[np.lexsort((-np.abs(gaps), gaps > 0))][page]
    numbers, other_numbers = pair.items[:, shown].tolist()
    loaded = items.load(connection, pairing.side.run.id, numbers) if numbers else {}
    scores = zip(numbers, other_numbers, pair.ours.mean[shown], pair.theirs.mean[shown], strict=True)
    return pb.ListFlipsResponse(
        flips=[
            pb.Flip(
                item_id=loaded[number].id,
                other_item_id=pairing.other.frame.items.ids[other_number],
                theme=loaded[number].theme,
                type=loaded[number].type,
                question=loaded[number].question[:_QUESTION_LENGTH],
                score=score,
                other_score=other_score,
            )
            for number, other_number, score, other_score in scores
        ],
        next_page_token=str(page.stop) if page.stop < len(flipped) else "",
    )
