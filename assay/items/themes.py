"""One spelling for each theme."""

from assay.items.ledger import Ledger
from assay.items.values import theme_key


class Themes:
    """Of themes that differ only in case or width, the first one met stands for all."""

    def __init__(self) -> None:
        self._spellings = Ledger()

    def spelling(self, theme: str) -> str:
        return self._spellings.add(theme_key(theme), theme) or theme
