"""A board as one HTML file to publish."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from assay.redaction import redacted_name, redacted_text, without_secrets
from assay.reporting.board_view_model import board_view_model
from assay.reporting.standalone.document import document
from assay.reporting.standalone.preview import board_preview
from assay.rpc.methods import Call


def board_file(call: Call, board: str, language: str) -> bytes:
    data = board_view_model(call, board, for_file=True)
    data["written"] = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    data = _Redaction()(data)
    name, tables = data["board"]["name"], data.pop("page_tables")
    return document("board", name, board_preview(name, tables, language), data, language).encode()


class _Redaction:
    """Names and labels are free text, and a model is often named after its address or the path of its weights."""

    def __init__(self) -> None:
        self._shown: dict[str, str] = {}
        self._changed = Counter[str]()

    def __call__(self, value: Any, is_label: bool = False) -> Any:
        if isinstance(value, dict):
            return {self(name): self(one, is_label or name in ("meta", "label")) for name, one in value.items()}
        if isinstance(value, list | tuple):
            return [self(one) for one in value]
        return self._text(value, is_label) if isinstance(value, str) else value

    def _text(self, text: str, is_label: bool) -> str:
        if text not in self._shown:
            shown = (without_secrets if is_label else redacted_text)(redacted_name(text))
            # Two models that came to share a name would share a history.
            if shown != text:
                self._changed[shown] += 1
                shown += f" ({self._changed[shown]})" if self._changed[shown] > 1 else ""
            self._shown[text] = shown
        return self._shown[text]
