"""The calls that make one item, from a passage to the filter's verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import orjson

from assay.authoring import checks
from assay.authoring.checks import Content, Rejected
from assay.authoring.documents import Passage
from assay.authoring.model_calls import ModelCalls
from assay.authoring.prompts import Step
from assay.authoring.quotes import Span, length_of, sentences_in, squeezed
from assay.authoring.review.decisions import Record
from assay.domain.ids import digest
from assay.domain.language import Language, language_of
from assay.domain.vocabulary import ItemType
from assay.v1.domain_pb2 import Item

WORDS_PER_QUESTION, MOST_QUESTIONS = 60, 4
MOST_SENTENCES = 12
CONTEXT_CHARACTERS = 2000
"""The text in which distractors are sought grows by whole passages until it is this long."""


@dataclass(frozen=True, slots=True)
class Source:
    theme: str
    passage: Passage
    among: Sequence[Passage]
    """The theme's passages in the order of their documents."""
    position: int

    @property
    def language(self) -> Language:
        return language_of(Item(question=self.passage.text))

    @property
    def most_questions(self) -> int:
        return min(MOST_QUESTIONS, 1 + int(length_of(self.passage.text) // WORDS_PER_QUESTION))

    @property
    def most_sentences(self) -> int:
        return min(MOST_SENTENCES, len(sentences_in(self.passage.text)))

    def context(self) -> str:
        first, last, size = self.position, self.position, len(self.passage.text)
        while (size < CONTEXT_CHARACTERS or first == last) and (first > 0 or last + 1 < len(self.among)):
            if first > 0 and (self.position - first <= last - self.position or last + 1 == len(self.among)):
                added = first = first - 1
            else:
                added = last = last + 1
            size += len(self.among[added].text)
        return "\n".join(one.text for one in self.among[first : last + 1])


@dataclass(frozen=True, slots=True)
class Draft:
    """A quoted sentence on its way to being an item. With a `reason`, it was rejected."""

    source: Source
    span: Span = (0, 0)
    type: ItemType | None = None
    content: Content | None = None
    reason: str = ""
    reply: str = ""
    """What the model wrote, where it could not be used."""

    @property
    def quote(self) -> str:
        return self.source.passage.text[slice(*self.span)]

    def row(self, author_model: str) -> Record:
        passage = self.source.passage
        row: Record = {"type": self.type and self.type.value, "theme": self.source.theme, **(self.content or {})}
        if self.content:
            row = {"id": digest(orjson.dumps(row).decode())[:12], **row}
        row |= {"source": f"{passage.document}, {passage.place}", "source_passage": passage.text, "quote": self.quote}
        row |= {"origin": "model-written", "author_model": author_model, "audit": "unaudited"}
        row |= {"reason": self.reason, "reply": self.reply[: checks.MAX_FIELD]}
        return {name: value for name, value in row.items() if value}


class Drafter:
    """Each method raises `Unanswered` if one of its calls has no reply."""

    def __init__(self, calls: ModelCalls, seed: int, domain: str) -> None:
        self._calls, self._seed, self._domain = calls, seed, domain

    def draw(self, purpose: str, text: str) -> int:
        """A seeded number that depends on the text alone, so that no other item or timing can change it."""
        return int(digest(self._seed, purpose, squeezed(text)), 16)

    async def sentences(self, source: Source) -> list[Draft]:
        return await self._listed(Step.LIFT, "sentences", source.most_sentences, Draft(source))

    async def questions(self, source: Source) -> list[Draft]:
        """Short-answer items that have yet to be filtered."""
        empty = Draft(source, type=ItemType.SHORT_ANSWER)
        return await self._listed(Step.QUESTIONS, "questions", source.most_questions, empty)

    async def _listed(self, step: Step, name: str, most: int, empty: Draft) -> list[Draft]:
        text = empty.source.passage.text
        reply = await self._calls.ask(step, empty.source.language, {"passage": text, "most": most})
        try:
            entries = checks.list_in(checks.object_in(reply), name)
        except Rejected as error:
            return [replace(empty, reason=str(error), reply=reply.text)]
        drafts = []
        for entry in entries[:most]:
            draft, fields = empty, entry if isinstance(entry, Mapping) else {}
            try:
                if step == Step.LIFT:
                    draft = replace(empty, span=checks.quoted_span(entry, text))
                    checks.check_sentence(draft.quote)
                else:
                    content = checks.short_answer(fields)
                    draft = replace(empty, span=checks.quoted_span(fields.get("quote"), text), content=content)
            except Rejected as error:
                draft = replace(draft, reason=str(error), reply=_as_text(entry))
            drafts.append(draft)
        if entries[most:]:
            reason = f"past the cap of {most} for a passage of this length"
            drafts.append(replace(empty, reason=reason, reply=_as_text(entries[most:])))
        return drafts

    async def finish(self, draft: Draft) -> Draft:
        """Write the item, if only its sentence and type are settled, and put it to the filter."""
        if not draft.content and (draft := await self._write(draft)).reason:
            return draft
        item = {"type": draft.type, **(draft.content or {})}
        given = {"domain": self._domain, "passage": draft.source.passage.text, "item": item}
        reply = await self._calls.ask(Step.FILTER, draft.source.language, given)
        try:
            checks.check_verdict(reply)
        except Rejected as error:
            return replace(draft, reason=str(error), reply=reply.text)
        return draft

    async def _write(self, draft: Draft) -> Draft:
        sentence, source = draft.quote, draft.source
        if draft.type == ItemType.TRUE_FALSE and not self.draw("negation", sentence) % 2:
            return replace(draft, content={"question": sentence, "reference": "true"})
        given, text = {"sentence": sentence}, source.context()
        try:
            if draft.type == ItemType.TRUE_FALSE:
                reply = await self._calls.ask(Step.NEGATE, source.language, given)
                content = checks.negated(checks.object_in(reply), sentence, text)
            elif draft.type == ItemType.CHOICE:
                reply = await self._calls.ask(Step.CHOICE, source.language, given | {"text": text})
                position = self.draw("key", sentence) % len(checks.LETTERS)
                content = checks.choice(checks.object_in(reply), sentence, text, position)
            else:
                reply = await self._calls.ask(Step.BLANK, source.language, given)
                content = checks.blanked(checks.object_in(reply), sentence)
        except Rejected as error:
            return replace(draft, reason=str(error), reply=reply.text)
        return replace(draft, content=content)


def _as_text(value: object) -> str:
    try:
        return value if isinstance(value, str) else orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        return "(nested too deeply to show)"
