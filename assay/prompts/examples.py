"""Few-shot prompts: which examples a question gets, and how they are shown answering."""

import re
import unicodedata
from collections.abc import Sequence
from copy import copy
from itertools import islice, takewhile
from threading import Lock

from cachetools import LRUCache, cached

from assay.domain.conversations import before_question, has_conversation, text_of, transcript
from assay.domain.ids import short_digest
from assay.domain.language import language_of
from assay.errors import InputError
from assay.kinds import kind_named
from assay.prompts.pictures import unplaced, with_pictures
from assay.prompts.templates import Templates, asks_for_format, fill, prompt_for, template_for, template_name
from assay.prompts.tools import without_offered_tools
from assay.v1.domain_pb2 import Asking, ChatMessage, Item

REPLY_SUFFIX = "_reply"
"""After a template's name, it names the template of its examples' replies."""

_CONFIDENCES = (90, 65, 100, 75, 95, 55, 85, 70, 98, 60, 80)
_NOT_WORDING = re.compile(r"[\s?.。_]+")
_KEPT_POOLS = 16


def messages_for(item: Item, templates: Templates, asking: Asking) -> list[ChatMessage]:
    """The item's system message, the examples as turns of a chat, the item's earlier messages, and then its question.

    Of an item with `turns`, the first stands in the question's place. The endpoint adds its own system prompt.
    """
    item = without_offered_tools(item, asking)
    messages = [ChatMessage(role="system", content=item.system)] if item.system else []
    if examples := examples_for(item, asking):
        # Models copy what they see, so the confidences differ between examples and between questions.
        for turn, example in enumerate(examples, short_digest(kind_named(item.type).asked(item))):
            reply = _reply_of(example, templates, _CONFIDENCES[turn % len(_CONFIDENCES)])
            prompt = _example_prompt(example, item, templates)
            messages.append(with_pictures(ChatMessage(role="user", content=prompt), example, unplaced(example, prompt)))
            messages.append(ChatMessage(role="assistant", content=reply))
    asked = ChatMessage(role="user", content=item.turns[0] if item.turns else prompt_for(item, templates))
    earlier = item.messages[:]
    if item.pictures:
        said = [*(text_of(message) for message in earlier if message.role == "user"), *item.turns]
        asked = with_pictures(asked, item, unplaced(item, *said, prompt_for(item, templates)))
        earlier = [with_pictures(message, item) if message.role == "user" else message for message in earlier]
    return [*messages, *earlier, asked, *item.after_question[:]]


def later_turns(item: Item, templates: Templates) -> list[ChatMessage]:
    """Only the last is graded, so only that one asks for a format."""
    texts = [*item.turns[1:], prompt_for(item, templates)] if item.turns else []
    return [with_pictures(ChatMessage(role="user", content=text), item) for text in texts]


def _example_prompt(example: Item, item: Item, templates: Templates) -> str:
    """An example's conversation is quoted in its one turn, or the model would take it for part of its own."""
    prompt = prompt_for(example, templates)
    if not has_conversation(example):
        return prompt
    earlier = before_question(example)[bool(item.system) and example.system == item.system :]
    return "\n\n".join(filter(None, [transcript(earlier), prompt, transcript(example.after_question)]))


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


# Kept by identity, since a message has no hash and a run's `Asking` does not change once it is loaded.
_pool_of = cached(LRUCache(_KEPT_POOLS), key=id, lock=Lock())(_Pool)


def _wording(item: Item) -> str:
    if item.system:
        # Under another system message, the same question would still give its answer away.
        item = copy(item)
        item.system = ""
    return _NOT_WORDING.sub("", unicodedata.normalize("NFKC", kind_named(item.type).asked(item)).casefold())


def _reply_of(example: Item, templates: Templates, confidence: int) -> str:
    kind, language, name = kind_named(example.type), language_of(example), template_name(example)
    template = templates[language].get(name + REPLY_SUFFIX)
    if not template and not asks_for_format(example, templates):
        raise InputError(
            f"The prompt {language}.{name} asks for a format of its own, so its examples cannot be shown answering. "
            f'Add {name}{REPLY_SUFFIX} = "… {{answer}} …" under [{language}] in the --prompts file.'
        )
    answer = kind.example_answer(example, language)
    values = {"answer": answer, "confidence": str(confidence), "solution": example.solution}
    return fill(template or kind.example_reply(template_for(example, templates), language), values).strip()
