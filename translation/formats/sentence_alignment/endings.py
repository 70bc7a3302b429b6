"""Scores a bead by whether both sides end alike: in a question, say, or with a paragraph."""

from collections.abc import Sequence

import numpy as np

from translation.engine.kernels.arrays import Floats
from translation.formats.sentence_alignment.lattice import Band, Bead

_MARKS = ".…。।॥۔", "?？؟", "!！", ":："
_CLOSING = "\"'”’»›“«)]」』） "
_ALIKE = 4  # how much likelier than by chance, before the documents have a say
_PRIOR_PAIRS = 20


def final_mark(sentence: str) -> int:
    last = sentence.rstrip(_CLOSING)[-1:]
    return next((kind for kind, marks in enumerate(_MARKS) if last in marks), len(_MARKS))


class Endings:
    """Scores beads from the kind of each sentence's end, which is given as a small number."""

    def __init__(self, source: Sequence[int], target: Sequence[int]) -> None:
        self._kinds = [np.array([0, *side]) for side in (source, target)]
        size = max(*source, *target) + 1
        ours, theirs = (np.bincount(side, minlength=size) + 0.1 for side in (source, target))
        prior = np.outer(ours, theirs) * (1 + (_ALIKE - 1) * np.eye(size))
        self._counts = self._prior = prior * _PRIOR_PAIRS / prior.sum()

    def learn(self, beads: Sequence[Bead]) -> None:
        self._counts = self._prior.copy()
        rows, columns = [bead.source.stop for bead in beads], [bead.target.stop for bead in beads]
        np.add.at(self._counts, (self._kinds[0][rows], self._kinds[1][columns]), 1)

    def scores(self, band: Band) -> Floats:
        joint = self._counts / self._counts.sum()
        table = np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))
        return np.asarray(table[self._kinds[0][band.rows], self._kinds[1][band.columns]])
