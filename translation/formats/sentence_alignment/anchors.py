"""Points that the alignment probably goes through, and the band around them."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from translation.engine.kernels.arrays import Floats, Ints
from translation.formats.sentence_alignment.lattice import Band

Point = tuple[int, int]
WHOLE = 40_000  # cells; a smaller matrix is searched whole
_MOST_CELLS = 2_000_000  # beyond the margins
_MARGIN = 6  # sentences
_WINDOW, _STRIDE, _LEAST_CORRELATION = 12, 4, 0.9
_BLOCK = 128


def by_rhythm(source: Floats, target: Floats) -> list[Point]:
    """Find anchors where a run of sentence lengths recurs, which needs no letter in common."""
    if min(len(source), len(target)) < _WINDOW:
        return []
    ours, theirs = _rhythms(source)[::_STRIDE], _rhythms(target).T
    points = []
    for first in range(0, len(ours), _BLOCK):
        correlations = ours[first : first + _BLOCK] @ theirs
        for row, column in enumerate(correlations.argmax(axis=1).tolist()):
            if correlations[row, column] >= _LEAST_CORRELATION:
                points.append(((first + row) * _STRIDE + _WINDOW // 2, column + _WINDOW // 2))
    return points


def _rhythms(lengths: Floats) -> Floats:
    windows = sliding_window_view(np.sqrt(lengths), _WINDOW)
    centred = windows - windows.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.asarray(centred / (norms + 1e-6), np.float32)


def chain(points: Iterable[Point]) -> list[Point]:
    """The longest run of points that rises on both sides, by patience sorting."""
    ordered = sorted(set(points), key=lambda point: (point[0], -point[1]))
    tops: list[int] = []
    piles = []
    for _, column in ordered:
        piles.append(pile := bisect_left(tops, column))
        tops[pile : pile + 1] = [column]
    found: list[Point] = []
    for point, pile in zip(reversed(ordered), reversed(piles), strict=True):
        if pile == len(tops) - len(found) - 1:
            found.append(point)
    return found[::-1]


def band_around(points: list[Point], rows: int, columns: int) -> Band:
    """Make the band to search. Between two points, one side's surplus may lie anywhere."""
    if rows * columns <= WHOLE:
        return Band(np.zeros(rows + 1, np.int64), np.full(rows + 1, columns + 1))
    ys, xs = np.array([(0, 0), *(p for p in points if 0 < p[0] < rows), (rows, columns)]).T
    row = np.arange(rows + 1)
    part = np.minimum(np.searchsorted(ys, row, side="right"), len(ys) - 1) - 1
    early, late = xs[part] + row - ys[part], xs[part + 1] + row - ys[part + 1]
    slack = 2 * np.sqrt(np.minimum(row - ys[part], ys[part + 1] - row))
    low = np.maximum(np.minimum(early, late) - slack, xs[part])
    high = np.minimum(np.maximum(early, late) + slack, xs[part + 1])
    if (cells := (high - low).sum()) > _MOST_CELLS:
        line, share = np.interp(row, ys, xs), _MOST_CELLS / cells
        low, high = line + (low - line) * share, line + (high - line) * share
    return _widened(low.astype(np.int64), high.astype(np.int64), columns)


def _widened(low: Ints, high: Ints, columns: int) -> Band:
    """Widen each row of the band to what its neighbours span, which also joins it to the next."""
    span = 2 * _MARGIN + 1
    lows = sliding_window_view(np.pad(low, _MARGIN), span).min(axis=1)
    highs = sliding_window_view(np.pad(high, _MARGIN, constant_values=columns), span).max(axis=1)
    return Band(np.maximum(lows - 1, 0), np.minimum(highs + 1, columns) + 1)
