"""Lists the themes, or one tag's values, that a filter can choose from."""

from collections.abc import Callable

from assay.messages import msg
from assay.v1.answers_pb2 import ListValuesResponse
from assay_analytics.analysis.answers.names import run_lacks, unknown
from assay_analytics.analysis.answers.tags import TagIndex
from assay_analytics.analysis.frame import Frame

MAX_VALUES = 1000
_MAX_CHARACTERS = 500
"""Of one value, so that the response fits a message."""


def values_of(frame: Frame, tag: str, tags: Callable[[], TagIndex]) -> ListValuesResponse:
    items = frame.items
    named = {name: grouping.names for name, grouping in items.groupings.items()}
    if not tag or tag in named:
        known = named.get(tag, items.themes)
        values = [value for value in known[:MAX_VALUES] if len(value) <= _MAX_CHARACTERS]
        return ListValuesResponse(values=values, more=len(values) < len(known))
    index = tags()
    if tag not in index.names:
        raise unknown(tag, sorted({*index.names, *named}), run_lacks(frame, msg("tag")))
    values, more = index.some_values(tag)
    return ListValuesResponse(values=values, more=more)
