"""Near-duplicate questions, found in near-linear time.

MinHash proposes a few earlier items for each item, and `wording.likeness` decides. So a pair can be missed, but none is
reported on a hash's word alone.
"""

import marshal
import weakref
from array import array
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from tempfile import SpooledTemporaryFile
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from assay.domain.limits import MB
from assay.readers.wording import Wording, decisive, likeness, same_answer, same_question, wording_of
from assay.v1.domain_pb2 import Item

# A pair with 70% in common shares one of 16 bands of 3 hashes 999 times in 1000.
_BANDS, _BAND = 16, 3
_HASHES = _BANDS * _BAND
_LEAST_AGREEMENT = _HASHES // 2
_CANDIDATES = 3
_BATCH = 1 << 16
_MULTIPLIERS = np.random.default_rng(0).integers(1 << 63, size=_HASHES, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
_HALF = np.uint64(32)


class Twin(NamedTuple):
    """An item that repeats an earlier one. Both are positions, from 0, in the order given."""

    later: int
    earlier: int
    similarity: float
    # Equal but for width, case, punctuation and the order of the options.
    identical: bool
    same_answer: bool


def near_duplicates(items: Iterable[Item]) -> list[Twin]:
    """At most one twin for each item, in order. Dropping every `later` keeps the first of each kind."""
    questions = Questions()
    for item in items:
        questions.add(item)
    return list(questions.twins())


class Questions:
    """Keeps about 120 bytes of each item in memory, and its words in a temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(8 * MB)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends = array("Q", [0])
        self._digests = bytearray()
        self._decisive = array("I")
        self._signatures = bytearray()
        self._words = array("I")
        self._starts: list[int] = []

    def add(self, item: Item) -> None:
        wording = wording_of(item)
        self._ends.append(self._ends[-1] + self._file.write(marshal.dumps(tuple(wording))))
        texts = (wording.stem, *wording.options)
        self._digests += blake2b("\n".join(map(" ".join, texts)).encode(), digest_size=8).digest()
        self._decisive.append(crc32(" ".join(decisive(wording.stem)).encode()))
        self._starts.append(len(self._words))
        for words in texts:
            self._words.extend(map(crc32, map(str.encode, words)))
            self._words.append(0)
        if len(self._words) >= _BATCH:
            self._sign()

    def twins(self) -> Iterator[Twin]:
        """Call it once, after the last `add`."""
        self._sign()
        if not self._digests:
            return
        _, firsts, kinds = np.unique(np.frombuffer(self._digests, np.uint64), return_index=True, return_inverse=True)
        candidates = self._candidates(np.sort(firsts))
        copies = np.flatnonzero(firsts[kinds] != np.arange(len(kinds)))
        candidates[copies, 0] = firsts[kinds[copies]]
        for later in map(int, np.flatnonzero(candidates.max(axis=1) >= 0)):
            mine = self._wording(later)
            for earlier in sorted(other for other in candidates[later].tolist() if other >= 0):
                theirs = self._wording(earlier)
                if similarity := likeness(mine, theirs):
                    yield Twin(later, earlier, similarity, same_question(mine, theirs), same_answer(mine, theirs))
                    break

    def _wording(self, position: int) -> Wording:
        self._file.seek(self._ends[position])
        return Wording(*marshal.loads(self._file.read(self._ends[position + 1] - self._ends[position])))

    def _sign(self) -> None:
        if not self._starts:
            return
        words = np.array(self._words, np.uint64)
        following = np.roll(words, -1)
        # The zero that ends a text pairs with nothing, or an item's signature would depend on its neighbour.
        pairs = np.where((words != 0) & (following != 0), words << _HALF | following, words)
        shingles = np.stack([words, pairs], axis=1).ravel()
        starts = np.array(self._starts) * 2
        signatures = np.empty((len(starts), _HASHES), np.uint16)
        for column, multiplier in enumerate(_MULTIPLIERS):
            # Less one, so that the zeros become the largest value and never the least.
            least = np.minimum.reduceat(shingles * multiplier - np.uint64(1), starts)
            signatures[:, column] = (least >> _HALF).astype(np.uint16)
        self._signatures += signatures.tobytes()
        self._words, self._starts = array("I"), []

    def _candidates(self, distinct: NDArray[np.intp]) -> NDArray[np.int32]:
        """For each item, the earlier ones whose signatures agree most, or -1."""
        signatures = np.frombuffer(self._signatures, np.uint16).reshape(-1, _HASHES)
        best = np.full((len(signatures), _CANDIDATES), -1, np.int32)
        agreements = np.full(best.shape, _LEAST_AGREEMENT - 1, np.int8)
        # With the numbers in the key, the sums of one template never meet.
        salt = np.array(self._decisive, np.uint64)[distinct]
        for band in range(0, _HASHES, _BAND):
            keys = salt
            for column in range(band, band + _BAND):
                keys = keys * _MULTIPLIERS[0] + signatures[distinct, column]
            for later, earlier in _neighbours(keys, distinct):
                agreement = (signatures[later] == signatures[earlier]).sum(axis=1)
                worst = agreements[later].argmin(axis=1)
                better = (agreement > agreements[later, worst]) & (best[later] != earlier[:, None]).all(axis=1)
                best[later[better], worst[better]] = earlier[better]
                agreements[later[better], worst[better]] = agreement[better]
        return best


def _neighbours(
    keys: NDArray[np.uint64], positions: NDArray[np.intp]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Pairs each member of a bucket with the two before it only, which keeps a crowded bucket linear."""
    order = np.argsort(keys, kind="stable")
    keys, positions = keys[order], positions[order]
    for step in (1, 2):
        met = np.flatnonzero(keys[step:] == keys[:-step])
        for start in range(0, len(met), _BATCH):
            some = met[start : start + _BATCH]
            yield positions[some + step], positions[some]
