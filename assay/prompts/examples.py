"""Few-shot prompts: which examples a question gets, and how they are shown answering."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice, takewhile

from assay.domain.ids import short_digest
from assay.domain.language import language_of
from assay.domain.vocabulary import ItemType
from assay.errors import InputError
from assay.prompts.templates import Templates, asks_for_format, fill, prompt_for, template_for, template_name
from assay.v1.domain_pb2 import Asking, ChatMessage, Item

REPLY_SUFFIX = "_reply"
"""After a template's name, it names the template of its examples' replies."""

_WORDS = {
    "en": {"answer": "Answer: ", "confidence": "Confidence: ", "between": "; ", "true": "true", "false": "false"},
    "zh": {"answer": "答案：", "confidence": "置信度：", "between": "；", "true": "正确", "false": "错误"},
}
_CONFIDENCES = (90, 65, 100, 75, 95, 55, 85, 70, 98, 60, 80)
_ASKS_CONFIDENCE = re.compile("confidence|置信度", re.IGNORECASE)
_NOT_WORDING = re.compile(r"[\s?.。_]+")
_KEPT_POOLS = 16


def messages_for(item: Item, templates: Templates, asking: Asking) -> list[ChatMessage]:
    """The examples as turns of a chat, and then the question. The endpoint adds its own system prompt."""
    messages = []
    if examples := examples_for(item, asking):
        # Models copy what they see, so the confidences differ between examples and between questions.
        for turn, example in enumerate(examples, short_digest(item.question)):
            reply = _reply_of(example, templates, _CONFIDENCES[turn % len(_CONFIDENCES)])
            messages.append(ChatMessage(role="user", content=prompt_for(example, templates)))
            messages.append(ChatMessage(role="assistant", content=reply))
    return [*messages, ChatMessage(role="user", content=prompt_for(item, templates))]


def examples_for(item: Item, asking: Asking) -> list[Item]:
    """At most `shots`, of the item's type and language. Its own question is never among them."""
    if not asking.shots:
        return []
    own = _wording(item)
    return list(islice((one for wording, one in _pool_of(asking).nearest(item) if wording != own), asking.shots))


class _Pool:
    def __init__(self, asking: Asking) -> None:
        self._asking = asking  # Held, so that no other object can take its id.
        self._nearest: dict[tuple[str, str, str], list[tuple[str, Item]]] = {}
        self._by_kind: dict[tuple[str, str], list[tuple[str, Item]]] = {}
        for one in asking.examples:
            self._by_kind.setdefault((language_of(one), one.type), []).append((_wording(one), one))

    def nearest(self, item: Item) -> Sequence[tuple[str, Item]]:
        """By template, then by theme, then in the files' order."""
        language, name, theme = key = language_of(item), template_name(item), item.theme

        def distance(entry: tuple[str, Item]) -> tuple[bool, bool, int]:
            # Themes are often file names, as in physics_dev and physics_test.
            other = entry[1]
            shared = takewhile(bool, map(str.__eq__, other.theme, theme))
            return template_name(other) != name, other.theme != theme, -sum(shared)

        if key not in self._nearest:
            self._nearest[key] = sorted(self._by_kind.get((language, item.type), ()), key=distance)
        return self._nearest[key]


_pools: dict[int, _Pool] = {}


def _pool_of(asking: Asking) -> _Pool:
    """Kept by identity, since a message has no hash and a run's `Asking` does not change once it is loaded."""
    if (pool := _pools.get(id(asking))) is None:
        if len(_pools) >= _KEPT_POOLS:
            _pools.clear()
        pool = _pools[id(asking)] = _Pool(asking)
    return pool


def _wording(item: Item) -> str:
    return _NOT_WORDING.sub("", unicodedata.normalize("NFKC", item.question).casefold())


def _reply_of(example: Item, templates: Templates, confidence: int) -> str:
    language = language_of(example)
    words = _WORDS[language]
    answer = words["between"].join([blank.references[0] for blank in example.blanks]) or example.references[0]
    if example.type == ItemType.TRUE_FALSE:
        answer = words[answer]
    elif example.type == ItemType.TOOL_CALL:
        answer = _as_asked(answer)
    values = {"answer": answer, "confidence": str(confidence), "solution": example.solution}
    own = templates[language].get(template_name(example) + REPLY_SUFFIX)
    return fill(own or _usual_reply(example, templates), values).strip()


def _as_asked(reference: str) -> str:
    """A reference may spell its calls in any provider's way, and the prompt asks for one."""
    from assay.domain.json_values import RowError, json_text, parse_json
    from assay.domain.tool_calls import calls_in

    try:
        calls = [call._asdict() for call in calls_in(parse_json(reference))]
        return json_text(calls[0] if len(calls) == 1 else calls) if calls else reference
    except (RowError, TypeError):
        return reference


def _usual_reply(example: Item, templates: Templates) -> str:
    language, name = language_of(example), template_name(example)
    if not asks_for_format(example, templates):
        raise InputError(
            f"The prompt {language}.{name} asks for a format of its own, so its examples cannot be shown answering. "
            f'Add {name}{REPLY_SUFFIX} = "… {{answer}} …" under [{language}] in the --prompts file.'
        )
    if example.type == ItemType.TOOL_CALL:
        return "{answer}"
    words = _WORDS[language]
    lines = ["{solution}\n"] * (example.type == ItemType.REASONING) + [words["answer"] + "{answer}"]
    if _ASKS_CONFIDENCE.search(template_for(example, templates)):
        lines.append(words["confidence"] + "{confidence}")
    return "\n".join(lines)
