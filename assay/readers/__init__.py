"""Items and replies, read from files or from rows given in Python.

A file becomes `Row`s (`sources`), a row becomes a `Draft` (`draft`), and the draft an `Item` (`build`).
`items` and `replies` take each file through these steps.
"""

from assay.domain.items import reference_text
from assay.readers.hints import Hints
from assay.readers.items import read_items
from assay.readers.replies import read_replies
from assay.readers.sources import Source
from assay.readers.writing import item_as_row

__all__ = ["Hints", "Source", "item_as_row", "read_items", "read_replies", "reference_text"]
