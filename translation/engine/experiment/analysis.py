"""Scores each recipe's translations, bootstraps the scores, and tests their differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # loads the slow scipy.stats only on first use

from translation.engine.experiment.cross_validation import Sentences
from translation.engine.experiment.parts import Outputs
from translation.engine.kernels.arrays import Floats
from translation.engine.metrics.bootstrap import resampled_scores
from translation.engine.metrics.scores import BLEU, CHRF, TER, WER, Metric

METRICS = BLEU, CHRF, TER, WER
LEVEL = 0.05


@dataclass(frozen=True)
class Result:
    recipe: str
    scores: dict[str, float]  # by metric, on all the test sentences together
    training: float  # BLEU, like everything below
    by_fold: Floats
    pooled_resamples: Floats
    fold_resamples: Floats  # of each fold's test sentences alone, as in the thesis
    sentence_chrf: Floats

    @property
    def relative_deviation(self) -> float:
        mean = self.fold_resamples.mean()
        return float(100 * self.fold_resamples.std() / mean) if mean else 0.0


class Ranking(NamedTuple):
    """P-values for the difference in BLEU between two recipes."""

    bootstrap: float  # one-sided: the share of resamples in which the leader does not lead
    wilcoxon: float  # two-sided, on the folds' scores
    t_test: float


def analyse(sentences: Sentences, testing: Outputs, training: Outputs, seed: int) -> list[Result]:
    rows = {metric.name: _statistics(metric, sentences, testing) for metric in METRICS}
    results = []
    for recipe in testing:
        bleu = rows[BLEU.name][recipe]
        folds = [bleu[sentences.folds == fold] for fold in np.unique(sentences.folds)]
        results.append(
            Result(
                recipe,
                {metric.name: metric.score(rows[metric.name][recipe]) for metric in METRICS},
                BLEU.score(BLEU.statistics(training[recipe], sentences.references)),
                np.array([BLEU.score(fold) for fold in folds]),
                resampled_scores(BLEU, bleu, seed),
                np.concatenate(
                    [resampled_scores(BLEU, f, seed + i) for i, f in enumerate(folds, 1)]
                ),
                np.array([CHRF.score(row[None]) for row in rows[CHRF.name][recipe]]),
            )
        )
    return results


def _statistics(metric: Metric, sentences: Sentences, outputs: Outputs) -> dict[str, Floats]:
    """Compute each recipe's sentence statistics. TER is slow, so each wording is scored once."""
    ids: dict[tuple[int, str], int] = {}
    places = {
        recipe: [ids.setdefault(numbered, len(ids)) for numbered in enumerate(lines)]
        for recipe, lines in outputs.items()
    }
    rows = metric.statistics([line for _, line in ids], [sentences.references[i] for i, _ in ids])
    return {recipe: rows[own] for recipe, own in places.items()}


def rank(leader: Result, other: Result) -> Ranking:
    bootstrap = float(np.mean(leader.pooled_resamples <= other.pooled_resamples))
    differences = leader.by_fold - other.by_fold
    if not differences.any():
        return Ranking(bootstrap, 1.0, 1.0)
    t_test = float(scipy.stats.ttest_1samp(differences, 0).pvalue) if differences.std() else 0.0
    return Ranking(bootstrap, float(scipy.stats.wilcoxon(differences).pvalue), t_test)


def best(results: Sequence[Result]) -> Result:
    return max(results, key=lambda result: result.scores[BLEU.name])
