"""Cross-validates the rules, and fits the model that says what to expect from a rule's features.

Reviewers differ. Some rewrite whatever they see, and others mend errors only. A rule learnt from
the first kind would spoil text that the second accepts, so the model is fitted to predict the gain
in sentences that were otherwise left nearly as they were.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from translation.engine.kernels.arrays import Floats, heaviest
from translation.engine.post_editing.editor import Calibration, PostEditor
from translation.engine.post_editing.evidence import Candidate, Trial, trial_of
from translation.engine.post_editing.extraction import Correction
from translation.engine.post_editing.features import Features, Judge

# What holds until there is evidence: an edit made twice and never declined is made again, unless
# it only pads, or those sentences were mostly rewritten anyway.
PRIOR = Features(
    constant=-0.6,
    gain=1.0,
    unopposed=0.1,
    rewritten=-0.4,
    pads=-0.15,
    name=0.0,
    unwritten=0.45,
    term=0.0,
    unknown=0.0,
    cognate=0.0,
    human=0.0,
    machine=0.0,
)
_THRESHOLDS = np.linspace(0.1, 1, 19)
UNTRIED = Calibration(tuple(PRIOR), float(_THRESHOLDS[0]))
_COST = 0.3  # of any change: one that mends nothing is likely to read worse
_STRENGTH = 1.0  # of the prior, in trials
_LIGHT = 0.05  # a trial counts e times less for each such share of the other words changed


class _Outcome(NamedTuple):
    """What a rule did at one place in a sentence that it was not learnt from."""

    features: Features
    trial: Trial
    start: int


def expected_gain(features: Features, calibration: Calibration) -> float | None:
    """Predict a rule's gain from its features. Return None if the rule is not to be used."""
    expected = float(np.tanh(np.dot(features, calibration.coefficients)))
    return expected if expected > calibration.threshold or _is_settled(features) else None


def _is_settled(features: Features) -> bool:
    """Tell whether an edit was made often enough to be used whatever the model predicts. That takes
    two sentences in which nothing else was changed, or three if the edit only pads. If much else
    was changed it takes eight, or three for a word that nobody has ever let stand."""
    two, three, eight = 0.44, 0.55, 0.78  # just under the gain of so many successes
    least, most = three if features.pads else two, three if features.term else eight
    return features.gain >= min(least + 2 * features.rewritten, most)


def calibrate(
    corrections: Sequence[Correction], candidates: Sequence[Candidate], folds: Sequence[int]
) -> Calibration:
    outcomes = [
        outcome
        for fold in sorted(set(folds))
        for outcome in _outcomes(corrections, candidates, [its == fold for its in folds])
    ]
    if not outcomes:
        return UNTRIED
    features = np.array([outcome.features for outcome in outcomes], float)
    indices, gains, _, rewritten = np.array([outcome.trial for outcome in outcomes], float).T
    places = [(outcome.trial.correction, outcome.start) for outcome in outcomes]
    _, place, rules_here = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    weights = np.array([corrections[int(index)].weight for index in indices])
    lightness = np.exp(-rewritten / _LIGHT)
    fitted = _fit(features, gains, weights * lightness / rules_here[place])
    expected = np.tanh(features @ fitted)
    best = heaviest(place, expected)
    threshold = _best_threshold(expected[best], (weights * (gains - _COST))[best])
    return Calibration(tuple(fitted.tolist()), threshold)


def _outcomes(
    corrections: Sequence[Correction], candidates: Sequence[Candidate], held_out: Sequence[bool]
) -> list[_Outcome]:
    pairs = list(zip(corrections, held_out, strict=True))
    judge = Judge(corrections, [0.0 if out else correction.weight for correction, out in pairs])
    features = dict(judge.rules(candidates))
    editor = PostEditor(list(features), UNTRIED, (), english=False)
    return [
        _Outcome(features[rule], trial_of(corrections, index, rule.edit, [start]), start)
        for index, (correction, out) in enumerate(pairs)
        if out
        for start, rule in editor.matches(correction.draft, correction.stems)
    ]


def _fit(features: Floats, gains: Floats, weights: Floats) -> Floats:
    """Logistic regression for outcomes from -1 to 1, drawn towards the prior."""
    prior = np.array(PRIOR)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        scores, away = features @ coefficients, coefficients - prior
        misfit = weights @ (np.logaddexp(scores, -scores) - gains * scores)
        slope = features.T @ (weights * (np.tanh(scores) - gains))
        return float(misfit + _STRENGTH * away @ away / 2), slope + _STRENGTH * away

    fitted: Floats = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return fitted


def _best_threshold(expected: Floats, profits: Floats) -> float:
    """Choose the threshold with the greatest total profit, and of equals the lowest."""
    return float(max(_THRESHOLDS, key=lambda threshold: profits[expected > threshold].sum()))
