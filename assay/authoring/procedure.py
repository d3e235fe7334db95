"""CREA-Eval's procedure, in rounds that go on until the targets are met or the text runs out.

A round's calls are made together, but their results are taken in a fixed order. So the items depend on the documents,
the settings, the replies and a person's decisions, and never on timing.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from assay.authoring.documents import Passage
from assay.authoring.drafting import Draft, Drafter, Source
from assay.authoring.model_calls import ModelCalls, Unanswered
from assay.authoring.quotas import Cell
from assay.authoring.quotes import length_of, sentences_in, wording
from assay.authoring.review.decisions import Choice, Decision, Record
from assay.domain.json_values import RowError
from assay.domain.vocabulary import OBJECTIVE_TYPES, ItemType
from assay.readers.build import build_item
from assay.readers.draft import draft_of
from assay.readers.rows import Row
from assay.readers.similar import near_duplicates
from assay.v1.domain_pb2 import Item

ROUND = 64
"""The most items of one theme and type that a round attempts."""

_SHORT = ItemType.SHORT_ANSWER
_CONTENT = ("type", "question", "options", "reference", "blanks")
_SAME_SENTENCE = "another item rests on the same sentence, so one would give the other's answer away"

Given = TypeVar("Given")
Made = TypeVar("Made")


@dataclass
class Sentence:
    draft: Draft
    first_for: ItemType
    """Other types get it only once the text has run out, so that a higher target mostly adds to the same items."""
    keys: set[str]
    tried: set[ItemType] = field(default_factory=set)


@dataclass
class Theme:
    name: str
    types: list[ItemType]
    """Those made from lifted sentences that have a target."""
    unlifted: deque[Source]
    unquestioned: deque[Source]
    sentences: list[Sentence] = field(default_factory=list)
    questions: deque[Draft] = field(default_factory=deque)


class Procedure:
    def __init__(
        self,
        calls: ModelCalls,
        drafter: Drafter,
        passages: Mapping[str, Sequence[Passage]],
        targets: Mapping[Cell, int],
    ) -> None:
        self._calls, self._drafter, self.targets = calls, drafter, targets
        self.themes = [self._theme(name, among) for name, among in passages.items()]
        self.kept: list[Draft] = []
        self.rejected: list[Draft] = []
        self.counts: Counter[Cell] = Counter()
        self.passing = 0
        """Items of this round that the filter has passed, before near-duplicates are removed."""
        self._awaited: Counter[Cell] = Counter()
        self._items: list[Item] = []
        self._taken: set[str] = set()

    def count_reviewed(self, decisions: Iterable[Decision]) -> None:
        """Items kept in review count towards the targets, and no reviewed sentence is used again."""
        for decision in decisions:
            self._taken |= _keys(decision.item.get("quote", ""))
            if decision.decision != Choice.REJECTED:
                self.counts[decision.item["theme"], decision.item["type"]] += 1
                self._items.append(_item_of(decision.item))

    def carry_over(self, rows: Iterable[Record]) -> list[Record]:
        """Those of the earlier items that still await a decision and that the targets have room for."""
        carried = []
        for row in rows:
            try:
                cell, item = (row["theme"], row["type"]), _item_of(row)
                wanted = self.counts[cell] < self.targets.get(cell, 0) and self._take(_keys(row["quote"]))
            except (KeyError, TypeError, RowError):
                continue
            if wanted:
                self.counts[cell] += 1
                self._items.append(item)
                carried.append(row)
        return carried

    async def run(self) -> None:
        while not self._calls.ended:
            to_question = [source for theme in self.themes for source in self._to_question(theme)]
            to_lift = [source for theme in self.themes for source in self._to_lift(theme)]
            await self._read(to_question, to_lift)
            drafts = [draft for theme in self.themes for draft in (*self._questions(theme), *self._sentences(theme))]
            if not (to_question or to_lift or drafts):
                return
            self._settle(drafts, await self._each(self._finish, drafts))
            self.passing = 0

    async def _finish(self, draft: Draft) -> Draft:
        draft = await self._drafter.finish(draft)
        self.passing += not draft.reason
        return draft

    def _theme(self, name: str, among: Sequence[Passage]) -> Theme:
        # Shuffled, so that a small target is met from the whole text and not from its first page.
        sources = [Source(name, passage, among, position) for position, passage in enumerate(among)]
        sources.sort(key=lambda source: self._drafter.draw("order", source.passage.text))
        types: list[ItemType] = [kind for kind in OBJECTIVE_TYPES if self.targets[name, kind]]
        return Theme(name, types, deque(sources), deque(sources))

    def _need(self, theme: Theme, kind: ItemType) -> int:
        cell = theme.name, kind
        return max(0, min(ROUND, self.targets[cell] - self.counts[cell] - self._awaited[cell]))

    def _free(self, theme: Theme, kind: ItemType) -> list[Sentence]:
        return [one for one in theme.sentences if kind not in one.tried and self._taken.isdisjoint(one.keys)]

    def _to_question(self, theme: Theme) -> list[Source]:
        lacking = self._need(theme, _SHORT) - len(theme.questions)
        return _enough(theme.unquestioned, lacking, lambda source: source.most_questions)

    def _to_lift(self, theme: Theme) -> list[Source]:
        lacking = [
            self._need(theme, kind) - sum(one.first_for == kind for one in self._free(theme, kind))
            for kind in theme.types
        ]
        return _enough(theme.unlifted, max(lacking, default=0) * len(lacking), lambda source: source.most_sentences)

    async def _read(self, to_question: list[Source], to_lift: list[Source]) -> None:
        themes = {theme.name: theme for theme in self.themes}
        questions, sentences = await asyncio.gather(
            self._each(self._drafter.questions, to_question), self._each(self._drafter.sentences, to_lift)
        )
        for drafts in filter(None, (*questions, *sentences)):
            source = drafts[0].source
            theme = themes[source.theme]
            self.rejected += [draft for draft in drafts if draft.reason]
            usable = [draft for draft in drafts if not draft.reason]
            for turn, draft in enumerate(usable, self._drafter.draw("type", source.passage.text)):
                if draft.type:
                    theme.questions.append(draft)
                else:
                    theme.sentences.append(Sentence(draft, theme.types[turn % len(theme.types)], _keys(draft.quote)))

    def _questions(self, theme: Theme) -> list[Draft]:
        chosen: list[Draft] = []
        while theme.questions and len(chosen) < self._need(theme, _SHORT):
            draft = theme.questions.popleft()
            if self._take(_keys(draft.quote)):
                chosen.append(draft)
            else:
                self.rejected.append(replace(draft, reason=_SAME_SENTENCE))
        return chosen

    def _sentences(self, theme: Theme) -> list[Draft]:
        chosen: list[Draft] = []
        need = {kind: self._need(theme, kind) for kind in theme.types}
        for borrowing in (False,) if theme.unlifted else (False, True):
            offers = {
                kind: deque(one for one in self._free(theme, kind) if borrowing or one.first_for == kind)
                for kind in theme.types
            }
            while kinds := [kind for kind in theme.types if need[kind] and offers[kind]]:
                kind = max(kinds, key=need.__getitem__)
                sentence = offers[kind].popleft()
                if self._take(sentence.keys):
                    sentence.tried.add(kind)
                    chosen.append(replace(sentence.draft, type=kind))
                    need[kind] -= 1
        return chosen

    def _take(self, keys: set[str]) -> bool:
        if free := self._taken.isdisjoint(keys):
            self._taken |= keys
        return free

    def _settle(self, begun: list[Draft], finished: list[Draft | None]) -> None:
        passed: list[tuple[Draft, Item]] = []
        for first, draft in zip(begun, finished, strict=True):
            if draft is None:
                # It keeps its place, or the next invocation would pay for it and for its substitute.
                self._awaited[_cell(first)] += 1
            elif draft.reason:
                self.rejected.append(draft)
                if not draft.content or draft.type == _SHORT:
                    self._taken -= _keys(draft.quote)
            else:
                try:
                    passed.append((draft, _item_of(draft.row(""))))
                except RowError as error:
                    self.rejected.append(replace(draft, reason=f"it is no valid item: {error}"))
        items = [*self._items, *(item for _, item in passed)]
        twins = {twin.later: items[twin.earlier] for twin in near_duplicates(items)} if passed else {}
        for position, (draft, item) in enumerate(passed, len(self._items)):
            if position in twins:
                self.rejected.append(replace(draft, reason=f"a near-duplicate of {twins[position].id}"))
            else:
                self.kept.append(draft)
                self._items.append(item)
                self.counts[_cell(draft)] += 1

    async def _each(self, work: Callable[[Given], Awaitable[Made]], given: Sequence[Given]) -> list[Made | None]:
        async def job(one: Given) -> Made | None:
            async with self._calls.job():
                try:
                    return await work(one)
                except Unanswered:
                    return None

        return await asyncio.gather(*map(job, given))


def _enough(sources: deque[Source], lacking: int, yield_of: Callable[[Source], int]) -> list[Source]:
    taken = []
    while sources and lacking > 0:
        taken.append(sources.popleft())
        lacking -= yield_of(taken[-1])
    return taken


def _keys(quote: str) -> set[str]:
    """The quote's sentences. A scrap that an abbreviation's stop has cut off is none."""
    sentences = [quote[start:end] for start, end in sentences_in(quote)]
    return {wording(one) for one in sentences if length_of(one) > 2} or {wording(quote)}


def _cell(draft: Draft) -> Cell:
    return draft.source.theme, draft.type or _SHORT


def _item_of(row: Record) -> Item:
    item = build_item(draft_of(Row("", {name: row[name] for name in _CONTENT if name in row})), row["theme"])
    item.id = row["id"]
    return item
