"""One spelling for each theme."""

from assay.domain.text import theme_key
from assay.readers.ledger import Ledger


class Themes:
    """Of themes that differ only in case or width, the first one met stands for all."""

    def __init__(self) -> None:
        self._spellings = Ledger()

    def spelling(self, theme: str) -> str:
        return self._spellings.add(theme_key(theme), theme) or theme
