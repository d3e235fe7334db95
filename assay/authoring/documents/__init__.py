"""Documents, read into the passages that items are written from.

A file becomes blocks (`text`, `markdown`, `pdf`, `word`), and the blocks passages of a workable size (`passages`).
"""

from assay.authoring.documents.blocks import GAPS
from assay.authoring.documents.files import read_documents
from assay.authoring.documents.passages import Passage

__all__ = ["GAPS", "Passage", "read_documents"]
