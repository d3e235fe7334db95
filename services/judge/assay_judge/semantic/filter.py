"""The semantic filter: passes an answer that rewords the reference, and hands everything else to the judge."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.models.embeddings import EmbeddingClient
from assay.models.faults import EndpointDown
from assay.v1.domain_pb2 import SemanticFilter, Verdict
from assay_judge.case import Case
from assay_judge.rules import blank_by_blank
from assay_judge.semantic.rewording import HAN, Pair, pairs_to_compare

if TYPE_CHECKING:
    from assay_judge.semantic.vectors import Vectors

DEFAULT_THRESHOLD = 0.95

# Models spread their similarities differently, and some rate all texts above 0.8. One that passes these is not used.
_UNLIKE = (("expands", "shrinks"), ("red", "blue"), ("liver", "kidney"), ("piano", "violin"))
_UNLIKE_IN_CHINESE = (("膨胀", "收缩"), ("红色", "蓝色"), ("肝脏", "肾脏"), ("钢琴", "吉他"))


class Semantic:
    def __init__(self) -> None:
        self._client = EmbeddingClient()
        self._models: dict[bytes, Vectors] = {}

    async def verdict(self, case: Case, settings: SemanticFilter) -> Verdict | None:
        """`correct`, or None to hand the case over. Raises `EndpointDown` if the model cannot be used."""
        if case.cut_off:
            return None
        blanks = await asyncio.to_thread(_rewordings, case)
        threshold = settings.threshold if settings.HasField("threshold") else DEFAULT_THRESHOLD
        vectors = self._vectors(settings)
        chinese = any(HAN.search(text) for ways in blanks for pairs in ways for text in pairs[0])
        # Even for a case that cannot pass, so that a bad setting shows at once and not late in a run.
        await _check(vectors, threshold, _UNLIKE_IN_CHINESE if chinese else _UNLIKE)
        if not blanks or not all(blanks):
            return None
        best = [max([await _least_alike(vectors, pairs) for pairs in ways]) for ways in blanks]
        if min(best) < threshold:
            return None
        reason = msg(
            "The answer rewords the reference: {vectors} rates them {best:.2f} alike.",
            vectors=vectors.name,
            best=min(best),
        )
        return case.verdict(Outcome.CORRECT, DecidedBy.SEMANTIC, reason)

    def forget(self) -> None:
        for vectors in self._models.values():
            vectors.forget()

    async def close(self) -> None:
        models, self._models = self._models, {}
        for vectors in models.values():
            await vectors.close()
        await self._client.close()

    def _vectors(self, settings: SemanticFilter) -> "Vectors":
        from assay_judge.semantic.vectors import Vectors  # NumPy would slow the start of every judge.

        identity = settings.local_model.encode() or settings.endpoint.SerializeToString()
        if identity not in self._models:
            self._models[identity] = Vectors(settings, self._client)
        return self._models[identity]


def _rewordings(case: Case) -> list[list[list[Pair]]]:
    """For each blank, and each of its references that the answer may reword, the pairs to compare."""
    return [
        [pairs for reference in references if (pairs := pairs_to_compare(part, reference, case.item.question))]
        for part, references in blank_by_blank(case, case.stated_answer or case.answer_text) or []
    ]


async def _least_alike(vectors: "Vectors", pairs: Sequence[Pair]) -> float:
    return min(-1.0 if similarity is None else similarity for similarity in await vectors.similarities(pairs))


async def _check(vectors: "Vectors", threshold: float, unlike: Sequence[Pair]) -> None:
    for (one, other), similarity in zip(unlike, await vectors.similarities(unlike), strict=True):
        if similarity is None:
            cause = vectors.last_error or "they are not in its vocabulary"
            raise EndpointDown(
                f'{vectors.name} cannot embed "{one}" and "{other}" ({cause}). '
                "Give the semantic filter an embedding model that knows the items' language, then run again."
            )
        if similarity >= threshold:
            vectors.forget()
            raise EndpointDown(
                f'{vectors.name} rates "{one}" and "{other}" {similarity:.2f} alike, so a threshold of {threshold:g} '
                "would pass wrong answers. Raise the semantic filter's threshold or choose another model."
            )
