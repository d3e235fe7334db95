"""Notes on where the answers behind a score came from: copied from other runs, or part of an unfinished one."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from assay.messages import Topic, about, msg
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.frame import Frame


def reused_by(frame: Frame, model: int) -> int:
    return sum(part.replies for part in frame.reused if part.model == model)


def unreached_by(frame: Frame, model: str) -> int:
    return frame.unfinished.unreached.get(model, 0) if frame.unfinished else 0


def provenance_notes(frame: Frame, models: Collection[str] = (), sizes: Mapping[int, int] = {}) -> Iterator[str]:
    """Of those models, or of all. `sizes` counts each model's answers, for a frame that is only an outline."""
    shown = {number: name for number, name in enumerate(frame.models) if not models or name in models}
    if copied := sum(reused_by(frame, number) for number in shown):
        yield about(
            Topic.BASIS,
            msg(
                'Copied: {copied:,} of the replies in "{run}" were not asked for, but copied from other runs. They '
                "show the models as they were then.",
                copied=copied,
                run=frame.run,
            ),
        )
    if estimated := [number for number, name in shown.items() if unreached_by(frame, name)]:
        size = sum(map(sizes.__getitem__, estimated)) if sizes else int(np.isin(frame.model, estimated).sum())
        needed = size + sum(unreached_by(frame, shown[number]) for number in estimated)
        yield about(
            Topic.BASIS,
            msg(
                'Estimate: "{run}" has not finished, so the scores of {models} are estimates from a fair sample, '
                "{size:,} of {needed:,} answers. Counts and the settled share are the sample's.",
                run=frame.run,
                models=listed([shown[n] for n in estimated]),
                size=size,
                needed=needed,
            ),
        )
    if frame.unfinished and (unfair := [name for name in frame.unfinished.unfair if name in shown.values()]):
        yield about(
            Topic.BASIS,
            msg(
                'No estimate: what "{run}" has scored of {models} is not a fair sample of its items. Finish the run.',
                run=frame.run,
                models=listed(unfair),
            ),
        )


def notes_of_all(frames: Iterable[Frame]) -> list[str]:
    return list(dict.fromkeys(note for frame in frames for note in provenance_notes(frame)))
