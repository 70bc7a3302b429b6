"""Finds the weights with the highest expected BLEU on n-best lists (Smith and Eisner 2006).

The objective is smooth and has the corpus's own brevity penalty, so it neither chases noise as a
line search does nor misjudges length as sentence-level margins do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from translation.engine.kernels.arrays import Flags, Floats, offsets
from translation.engine.tuning.bleu import log_bleu

SHARPNESS = 8.0  # scales scores into log probabilities
PRIOR = 4.0  # pulls weights toward where they began; the data outweighs it as it grows
STEP = 0.02  # pulls them toward the last weights, which are all that the lists speak for
_SOFTNESS = 0.005


class Candidates(NamedTuple):
    """The translations found so far for one sentence."""

    values: Floats
    statistics: Floats

    def plus(self, other: "Candidates") -> "Candidates":
        values = np.concatenate((self.values, other.values))
        _, rows = np.unique(values @ np.sqrt(np.arange(2, values.shape[1] + 2)), return_index=True)
        return Candidates(values[rows], np.concatenate((self.statistics, other.statistics))[rows])


def optimise(lists: Sequence[Candidates], start: Floats, last: Floats, free: Flags) -> Floats:
    """Return the best weights, starting from `last`. Only the `free` ones change."""
    sizes = np.array([len(candidates.values) for candidates in lists])
    firsts = offsets(sizes)[:-1]
    values = np.concatenate([own.values - own.values.mean(axis=0) for own in lists])
    statistics = np.concatenate([candidates.statistics for candidates in lists])
    fixed = values[:, ~free] @ last[~free].astype(np.float32)
    values = np.ascontiguousarray(values[:, free])
    pulls = (PRIOR / len(lists), start[free]), (STEP, last[free])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = np.float32(SHARPNESS) * (values @ weights.astype(np.float32) + fixed)
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
        chances = odds / np.repeat(np.add.reduceat(odds, firsts), sizes)
        expected = np.add.reduceat(chances[:, None] * statistics, firsts).sum(axis=0, dtype=float)
        value, slopes = log_bleu(expected, _SOFTNESS)
        gains = statistics @ slopes.astype(np.float32)
        gains -= np.repeat(np.add.reduceat(chances * gains, firsts), sizes)
        gradient = SHARPNESS * ((chances * gains) @ values).astype(float)
        for strength, anchor in pulls:
            value -= strength * float(np.square(weights - anchor).sum())
            gradient -= 2 * strength * (weights - anchor)
        return -value, -gradient

    weights = last.copy()
    weights[free] = minimize(
        loss, last[free], jac=True, method="L-BFGS-B", options={"maxiter": 30, "maxfun": 40}
    ).x
    return weights
