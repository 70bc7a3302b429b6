"""Scores a bead by the words that its sides share, as a log likelihood ratio.

A link is a stem of each side that tend to come together. At first links are numbers, names and
cognates, and later also the pairs that sure beads have in common. A link that one side of a bead
has speaks for the bead if the other side has it too, and against it if not.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np
import regex
from scipy.sparse import csr_array, eye_array

from translation.engine.kernels.arrays import Floats, Ints, offsets
from translation.formats.sentence_alignment.anchors import Point
from translation.formats.sentence_alignment.lattice import Band, Bead

_WORD = regex.compile(
    r"\d+|[\p{Han}\p{Hiragana}\p{Katakana}]|\p{Thai}{2}|[\p{Latin}\p{M}]+|[\p{L}\p{M}]+|[%(]"
)
_FOLDED = regex.compile(r"\p{Mn}|(?<=[ckpt])h|(\p{L})(?=\1)")
_SPELLING = str.maketrans("cqwyz", "kkvis")
_STEM, _SHORTEST_COGNATE = 4, 4  # letters
_KEPT = 0.8  # how often a translation keeps a number, name or cognate
_PRIOR_PAIRS = 2
_LEAST_TOGETHER, _LEAST_NATS = 3, 8  # for a link to be learnt
_MOST_STEMS = 100  # of a sentence that links are learnt from
_RARE = 3  # sentences
_BURST = 0.1  # neighbours that share a link, before the document has a say
_LEAST_DICE = 0.15
_BLOCK = 128  # rows


class Words:
    def __init__(self, source: Sequence[str], target: Sequence[str]) -> None:
        ids: defaultdict[str, int] = defaultdict(lambda: len(ids))
        id_of = cache(lambda word: ids[_stem(word)])
        sides = [[set(map(id_of, _WORD.findall(s))) for s in side] for side in (source, target)]
        self._stems = [_matrix(side, len(ids)) for side in sides]
        ours, theirs = (stems.sum(axis=0) for stems in self._stems)
        numbers = np.array([stem.isdecimal() for stem in ids], bool)
        telling = np.array([len(s) >= _SHORTEST_COGNATE or not s.isalpha() for s in ids], bool)
        # A number that the other document lacks altogether still speaks against a bead.
        self._alike = np.flatnonzero(numbers | (telling & (ours > 0) & (theirs > 0)))
        self._link(self._alike, self._alike)
        counts = ours[self._alike], theirs[self._alike]
        self._kept = [_KEPT * np.minimum((b + 1) / (a + 1), 1) for a, b in (counts, counts[::-1])]

    def anchors(self) -> Iterator[Point]:
        """Where a rare link occurs for the first time on each side, for the second, and so on."""
        ours, theirs = (side.tocsc() for side in self._links)
        counts = np.diff(ours.indptr)
        rare = np.flatnonzero((counts == np.diff(theirs.indptr)) & (counts <= _RARE))
        return zip(*(side[:, rare].indices.tolist() for side in (ours, theirs)), strict=True)

    def learn(self, beads: Sequence[Bead]) -> None:
        ours, theirs = (
            _present(_matrix(spans, stems.shape[0]) @ stems)
            for stems, spans in zip(self._stems, zip(*beads, strict=True), strict=False)
        )
        learnt = _associated(ours, theirs)
        alike = self._alike[~np.isin(self._alike, learnt[0]) & ~np.isin(self._alike, learnt[1])]
        first, second = (np.append(alike, stems) for stems in learnt)
        self._link(first, second)
        ours, theirs = ours[:, first], theirs[:, second]
        together = (ours * theirs).sum(axis=0)
        # A learnt link was chosen for its luck, so it starts from nothing.
        prior = _PRIOR_PAIRS * _KEPT * (first == second)
        self._kept = [(together + prior) / (s.sum(axis=0) + _PRIOR_PAIRS) for s in (ours, theirs)]

    def _link(self, first: Ints, second: Ints) -> None:
        self._links = self._stems[0][:, first], self._stems[1][:, second]
        self._chance = [_chance(side) for side in self._links]

    def scores(self, band: Band, shape: tuple[int, int]) -> Floats:
        """The mean of what the source says of the target, and the target of the source."""
        groups = list(map(_grouped, self._links, shape))
        shared, missed = 0.0, []
        for side, other in (0, 1), (1, 0):
            chance = 1 - (1 - self._chance[other]) ** shape[other]
            kept = np.maximum(self._kept[side], chance)
            miss = np.log((1 - kept) / (1 - chance))
            shared += np.log(kept / chance) - miss
            missed.append(groups[side] @ miss)
        hits = _products(band, (groups[0] * shared).tocsr(), groups[1])
        return np.asarray((hits + missed[0][band.rows] + missed[1][band.columns]) / 2)


def _stem(word: str) -> str:
    """Cut and respell a word so that cognates meet: "Catholic" and "katolinen" are both "kato"."""
    if word.isdecimal():
        return "".join(str(int(digit)) for digit in word[:20]).lstrip("0") or "0"
    plain = _FOLDED.sub("", unicodedata.normalize("NFD", word.casefold()))
    return str(plain).translate(_SPELLING)[:_STEM]


def _matrix(rows: Sequence[set[int] | range], width: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = offsets(np.array([len(row) for row in rows]))
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def _present(counts: csr_array) -> csr_array:
    counts.data[:] = 1
    return counts


def _grouped(links: csr_array, size: int) -> csr_array:
    """The links of `size` sentences up to each point."""
    count = links.shape[0]
    steps = (
        eye_array(count + 1, count, k=-k, format="csr") for k in range(1, min(size, count) + 1)
    )
    return _present(sum(steps) @ links)


def _chance(links: csr_array) -> Floats:
    """How often a sentence near one with the link has it too. Names come in bursts."""
    counts = links.sum(axis=0)
    overall = (counts + 0.5) / (links.shape[0] + 10)
    near = sum((links[gap:] * links[:-gap]).sum(axis=0) for gap in (1, 2))
    local = (near + _BURST) / (2 * counts + 10)
    return np.asarray(np.clip(local, overall, 0.9), float)


def _associated(ours: csr_array, theirs: csr_array) -> tuple[Ints, Ints]:
    """Stems that share beads far more than by chance, each with its best partner still free."""
    short = np.flatnonzero(np.maximum(ours.sum(axis=1), theirs.sum(axis=1)) <= _MOST_STEMS)
    ours, theirs = ours[short], theirs[short]
    joint = (ours.T @ theirs).tocoo()
    first, second, count = (a[joint.data >= _LEAST_TOGETHER] for a in (*joint.coords, joint.data))
    margins = ours.sum(axis=0)[first], theirs.sum(axis=0)[second]
    nats = count * np.log(count * len(short) / (margins[0] * margins[1]))
    dice = 2 * count / (margins[0] + margins[1] + _PRIOR_PAIRS)
    strong = np.flatnonzero((nats >= _LEAST_NATS) & (dice >= _LEAST_DICE))
    strong = strong[np.argsort(-dice[strong], kind="stable")]
    partners: dict[int, int] = {}
    taken = set()
    for one, other in zip(first[strong].tolist(), second[strong].tolist(), strict=True):
        if one not in partners and other not in taken:
            partners[one] = other
            taken.add(other)
    return np.array(list(partners), int), np.array(list(partners.values()), int)


def _products(band: Band, ours: csr_array, theirs: csr_array) -> Floats:
    """Those entries of ours @ theirs.T that lie in the band."""
    products = np.zeros(len(band), np.float32)
    for first, last in pairwise([*range(0, len(band.low), _BLOCK), len(band.low)]):
        left, right = band.low[first:last].min(), band.high[first:last].max()
        block = (ours[first:last] @ theirs[left:right].T).toarray()
        cells = slice(band.starts[first], band.starts[last])
        products[cells] = block[band.rows[cells] - first, band.columns[cells] - left]
    return products
