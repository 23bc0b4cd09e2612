"""For each name, the few of another shop that are worth a closer look. Never all pairs."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from desdl_scrapy.prices.matching.names import Name

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]

_FETCHED = 20
_KEPT = 8
# The search may multiply this many weights for each name. Past that, the commonest terms go.
_WORK_PER_NAME = 10_000
_PAIRS_AT_ONCE = 50_000
# Rarity is judged as if among at least this many names, or in a list of three every shared word
# would count as common.
_BACKGROUND = 200
_LEAST_SURE = 0.3
_ENOUGH_SURE = 10_000


def rarity(uses: Floats, names: int) -> Floats:
    """The inverse document frequency of terms that are used by so many of the names."""
    return np.log((names + _BACKGROUND) / (uses + 1))


class Index:
    """Names as TF-IDF vectors: one to search by, and one to measure likeness by."""

    def __init__(self, names: Sequence[Name]) -> None:
        self._search = _vectors(names, _search_terms)
        self._likeness = _vectors(names, _trigrams)

    def pairs(self, these: Indices, those: Indices) -> tuple[Indices, Indices, Floats]:
        """Pairs of one of these and one of those, and the likeness of each."""
        ours, theirs = _affordable(self._search[these], self._search[those])
        found = _nearest(ours, theirs) + _nearest(theirs, ours).T
        rows, columns = found.nonzero()
        left, right = these[rows], those[columns]
        likeness = self.likeness(left, right)
        searched = _cosines(self._search, left, right)
        kept = np.zeros(len(left), dtype=bool)
        for side in (left, right):
            kept |= ranks(side, likeness + searched) < _KEPT
        return left[kept], right[kept], likeness[kept]

    def likeness(self, left: Indices, right: Indices) -> Floats:
        return _cosines(self._likeness, left, right)


def _trigrams(name: Name) -> Iterator[str]:
    solid = name.solid
    yield from (solid[start : start + 3] for start in range(max(1, len(solid) - 2)))
    # One ideograph says as much as three letters do.
    if not solid.isascii():
        yield from (character for character in solid if character >= "\u2e80")
        yield from (word for word in name.words if word >= "\u2e80")


def _search_terms(name: Name) -> Iterator[str]:
    """Longer terms than trigrams, as those stay rare in a large catalogue."""
    solid = name.solid
    yield from (solid[start : start + 5] for start in range(len(solid) - 4))
    yield from name.words
    yield from (f"{one} {other}" for one, other in pairwise(name.words))
    yield " ".join(sorted(name.words))


def _vectors(names: Sequence[Name], terms_of: Callable[[Name], Iterable[str]]) -> sparse.csr_matrix:
    numbers: dict[str, int] = defaultdict(count().__next__)
    terms, ends = array("i"), array("i", [0])
    for name in names:
        terms.extend(map(numbers.__getitem__, dict.fromkeys(filter(None, terms_of(name)))))
        ends.append(len(terms))
    columns = np.asarray(terms)
    weights = rarity(np.bincount(columns).astype(float), len(names)).astype(np.float32)[columns]
    vectors = sparse.csr_matrix((weights, columns, ends), shape=(len(names), len(numbers) + 1))
    vectors.sort_indices()
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1).A1)
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _affordable(
    ours: sparse.csr_matrix, theirs: sparse.csr_matrix
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Both with only their shared terms, from the rarest up to what the budget allows."""
    work = ours.getnnz(axis=0).astype(np.int64) * theirs.getnnz(axis=0)
    shared = np.flatnonzero(work)
    shared = shared[np.argsort(work[shared], kind="stable")]
    budget = _WORK_PER_NAME * (ours.shape[0] + theirs.shape[0])
    kept = np.sort(shared[np.cumsum(work[shared]) <= budget])
    return ours[:, kept], theirs[:, kept]


def _nearest(ours: sparse.csr_matrix, theirs: sparse.csr_matrix) -> sparse.csr_matrix:
    return sp_matmul_topn(ours, theirs.T.tocsr(), top_n=_FETCHED)


def _cosines(vectors: sparse.csr_matrix, left: Indices, right: Indices) -> Floats:
    cosines = np.zeros(len(left))
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        cosines[part] = vectors[left[part]].multiply(vectors[right[part]]).sum(axis=1).A1
    return cosines


def surest(left: Indices, right: Indices, likeness: Floats) -> Indices:
    """The places of the pairs whose ends are each other's best, and by the widest margins."""
    margin = np.full(len(likeness), np.inf)
    for ends in (left, right):
        second = np.bincount(ends, likeness * (ranks(ends, likeness) == 1))
        margin = np.minimum(margin, likeness - second[ends])
    # A pair with no rivals may still be unlike, and would teach that nothing is repeated.
    best = np.flatnonzero((margin > 0) & (likeness >= _LEAST_SURE))
    best = best[np.argsort(-margin[best], stable=True)][: len(best) // 2]
    return best[:: len(best) // _ENOUGH_SURE + 1]


def ranks(owners: Indices, scores: Floats) -> Indices:
    """Each pair's place among its owner's pairs, the best being 0."""
    order = np.lexsort((-scores, owners))
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return places
