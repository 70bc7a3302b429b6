"""Translates each sentence with every recipe, by a model that never saw that sentence."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from translation.engine.examples import Example
from translation.engine.experiment.parts import Outputs, Part, Spread, Trial
from translation.engine.kernels.arrays import Flags, Ints
from translation.engine.metrics.folds import assign_folds
from translation.engine.registry import engine_of
from translation.engine.text.normalise import normalise
from translation.engine.training.train import Progress, silent
from translation.errors import InputError

_CURVE_SHARES = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0
CURVE_FOLDS = 3


class Learner(Protocol):
    """Does an engine's part: it learns from some of the examples, and then translates."""

    examples: Sequence[Example]  # those that it can use
    origin: str  # a sentence about its baseline

    def trial(self, chosen: Flags, sources: Sequence[str]) -> Trial: ...


class Sentences(NamedTuple):
    """The distinct source sentences."""

    sources: list[str]
    references: list[list[str]]
    folds: Ints


class CrossValidation:
    def __init__(
        self, model: Path, examples: Sequence[Example], folds: int, seed: int, tune: bool = False
    ) -> None:
        self.learner: Learner = engine_of(model)["learner"](model, examples, tune)
        examples, self._seed = self.learner.examples, seed
        self._folds = assign_folds(examples, folds, seed) if examples else np.zeros(0, np.int64)
        if len(np.unique(self._folds)) < folds:
            raise InputError(
                f"{len(examples):,} pairs have too few different sentences for {folds} folds."
            )
        references: dict[tuple[str, int], list[str]] = {}
        for example, fold in zip(examples, self._folds.tolist(), strict=True):
            references.setdefault((normalise(example.source), fold), []).append(
                normalise(example.target)
            )
        sources, sentence_folds = zip(*references, strict=True)
        self.sentences = Sentences(
            list(sources), list(references.values()), np.array(sentence_folds)
        )
        self.fold_count = folds

    def run(self, recipes: Sequence[str], spread: Spread) -> tuple[Outputs, Outputs]:
        """Translate each sentence by models that never saw it, and by models that saw them all."""
        testing: Outputs = {recipe: [""] * len(self.sentences.sources) for recipe in recipes}
        *folds, training = spread([Part(recipes, fold) for fold in (*range(self.fold_count), None)])
        for fold, outputs in enumerate(folds):
            tested = np.flatnonzero(self.sentences.folds == fold)
            for recipe in recipes:
                for sentence, line in zip(tested, outputs[recipe], strict=True):
                    testing[recipe][sentence] = line
        return testing, training

    def learning_curve(
        self, recipe: str, tested: Outputs, spread: Spread
    ) -> list[tuple[int, list[str]]]:
        """Train on nested random shares of the pairs. For each share, return the mean number of
        pairs in a fold, and the translations of the first folds' sentences, fold by fold."""
        folds = range(min(CURVE_FOLDS, self.fold_count))
        *smaller, whole = ([Part([recipe], f, share) for f in folds] for share in _CURVE_SHARES)
        smaller = [parts for parts in smaller if all(self._training(p).any() for p in parts)]
        outputs = iter(spread([part for parts in smaller for part in parts]))
        lines = [[line for _ in parts for line in next(outputs)[recipe]] for parts in smaller]
        lines.append([tested[recipe][i] for i in self.curve_sentences])
        sizes = [np.mean([self._training(p).sum() for p in parts]) for parts in (*smaller, whole)]
        return [(round(float(size)), own) for size, own in zip(sizes, lines, strict=True)]

    @property
    def curve_sentences(self) -> list[int]:
        order = np.argsort(self.sentences.folds, kind="stable")
        return list(order[self.sentences.folds[order] < CURVE_FOLDS].tolist())

    def on_threads(self, parts: Sequence[Part], progress: Progress) -> list[Outputs]:
        pool, done = ThreadPoolExecutor(2), []
        try:
            for part, outputs in zip(parts, pool.map(self.translate, parts), strict=True):
                done.append(outputs)
                progress(f"{part} is done")
            return done
        finally:
            pool.shutdown(cancel_futures=True)

    def _training(self, part: Part) -> Flags:
        ranks = np.random.default_rng(self._seed).permutation(len(self._folds))
        chosen: Flags = (self._folds != part.fold) & (ranks < part.share * len(ranks))
        return chosen

    def translate(self, part: Part, progress: Progress = silent) -> Outputs:
        placed = zip(self.sentences.sources, self.sentences.folds.tolist(), strict=True)
        sources = [source for source, fold in placed if part.fold in (fold, None)]
        trial, outputs = self.learner.trial(self._training(part), sources), {}
        for recipe in part.recipes:
            progress(f"{part} is at recipe {recipe}")
            outputs[recipe] = trial(recipe)
        return outputs
