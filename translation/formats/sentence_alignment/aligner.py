"""Aligns a document with its translation, as beads: groups of sentences that match.

Each pass aligns with what the one before has learnt from its sure beads: the ratio of lengths,
how often sentences are joined, which words go together, and where the path runs.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.kernels.arrays import Floats
from translation.formats.sentence_alignment import anchors
from translation.formats.sentence_alignment.endings import Endings, final_mark
from translation.formats.sentence_alignment.lattice import SHAPES, Bead, likely_beads
from translation.formats.sentence_alignment.lengths import Lengths
from translation.formats.sentence_alignment.words import Words

PASSES = 3
_LEAST_RELATED = 0.5
_MANY_PAIRS, _MANY_SHARE = 50, 0.25
_SHARES = np.array([0.89, 0.045, 0.045, 0.011, 0.003, 0.003])  # the first four are the paper's
_PRIOR_PAIRS = 50
_LEARNT_FROM, _LEAST = 0.7, 0.2  # confidences
_RUN = 4  # sure beads in a row, which chance seldom brings


class Document(NamedTuple):
    sentences: Sequence[str]
    paragraph_ends: frozenset[int] = frozenset()  # the indexes of paragraphs' last sentences


def align(source: Document, target: Document, passes: int = PASSES) -> list[Bead]:
    """Find the beads in order, or none for unrelated text. A sentence may be in no bead."""
    texts = source.sentences, target.sentences
    lengths, words, shares = Lengths(*texts), Words(*texts), _SHARES
    endings = [
        Endings(*([final_mark(sentence) for sentence in side] for side in texts)),
        Endings(*map(_paragraph_marks, (source, target))),
    ]
    points = anchors.chain([*words.anchors(), *anchors.by_rhythm(*lengths.sides)])
    odds = []
    for remaining in reversed(range(passes)):
        band = anchors.band_around(points, *map(len, texts))
        alike = sum(each.scores(band) for each in endings)
        scores = np.empty((len(SHAPES), len(band)), np.float32)
        for row, shape, share in zip(scores, SHAPES, shares, strict=True):
            row[:] = np.log(share) + alike + lengths.scores(band, shape) + words.scores(band, shape)
        candidates, log_odds = likely_beads(band, scores)
        beads = _consistent(candidates)
        odds.append(log_odds)
        sure = [bead for bead in beads if bead.confidence >= _LEARNT_FROM]
        if not (sure and remaining):
            break
        lengths.learn(sure)
        words.learn(sure)
        for each in endings:
            each.learn(sure)
        shares, points = _shares(beads), _in_runs(sure) or points
    # Later passes have fitted themselves to the text, so their odds flatter it.
    related = _related(odds[0], len(sure), min(map(len, texts)))
    if related < _LEAST_RELATED:
        return []
    return [bead._replace(confidence=bead.confidence * related) for bead in beads]


def _related(log_odds: float, sure: int, sentences: int) -> float:
    """The probability that the documents are translations at all."""
    if sure >= max(_MANY_PAIRS, _MANY_SHARE * sentences):
        return 1.0  # the odds may be against it only because much is missing on both sides
    # Fitted to news articles: with more sentences, chance has more matches to pick from.
    return float(1 + np.tanh((log_odds + 2 - min(sentences, 12) / 2) / 2)) / 2


def _paragraph_marks(document: Document) -> list[int]:
    return [int(index in document.paragraph_ends) for index in range(len(document.sentences))]


def _consistent(candidates: list[Bead]) -> list[Bead]:
    """Take the beads from the likeliest down, skipping any that overlaps or crosses one taken."""
    # No path holds two beads that conflict, so those above one half cannot.
    taken = sorted((b for b in candidates if b.confidence > 0.51), key=_start)
    rest = (b for b in candidates if _LEAST <= b.confidence <= 0.51)
    for bead in sorted(rest, key=lambda bead: -bead.confidence):
        place = bisect(taken, _start(bead), key=_start)
        after = all(_precedes(other, bead) for other in taken[max(place - 1, 0) : place])
        if after and all(_precedes(bead, other) for other in taken[place : place + 1]):
            taken.insert(place, bead)
    return taken


def _start(bead: Bead) -> int:
    return bead.source.start


def _precedes(one: Bead, other: Bead) -> bool:
    return one.source.stop <= other.source.start and one.target.stop <= other.target.start


def _shares(beads: Sequence[Bead]) -> Floats:
    seen = Counter((len(bead.source), len(bead.target)) for bead in beads)
    counts = np.array([seen[shape] for shape in SHAPES]) + _PRIOR_PAIRS * _SHARES
    return np.asarray(counts / counts.sum())


def _in_runs(beads: Sequence[Bead]) -> list[anchors.Point]:
    """Take anchors from the middles of tight runs of beads, since a lone bead may be luck."""
    return [
        (middle.source.start, middle.target.start)
        for first, middle, last in zip(beads, beads[_RUN // 2 :], beads[_RUN:], strict=False)
        if max(last.source.start - first.source.start, last.target.start - first.target.start)
        <= _RUN + 2
    ]
