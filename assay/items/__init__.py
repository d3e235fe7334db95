"""Items and replies, read from files or from rows given in Python.

A file becomes rows (`sources`), a row's columns become fields (`columns`), and the fields an item (`build`).
"""

from assay.items.hints import Hints
from assay.items.reading import read_items
from assay.items.replies import read_replies
from assay.items.sources import Source
from assay.items.writing import item_as_row, reference_text

__all__ = ["Hints", "Source", "item_as_row", "read_items", "read_replies", "reference_text"]
