"""Tunes a recipe on its own examples. Each is translated by a model that was built without it, or
else the in-domain parts would look perfect and take all the weight."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from translation.engine.adaptation.components import AdaptationData
from translation.engine.adaptation.recipes import Recipe
from translation.engine.decoder.features import with_weights
from translation.engine.examples import Example
from translation.engine.kernels.arrays import Ints, Keys
from translation.engine.kernels.hashing import word_keys
from translation.engine.metrics.folds import FOLDS, assign_folds
from translation.engine.model import Stages
from translation.engine.tuning.tuner import Sentence, tune

FEWEST_SENTENCES, MOST_SENTENCES = 200, 2000
_FEW, _RUNS = 6000, 10


class Fold(NamedTuple):
    training: AdaptationData
    stages: Stages
    held_out: list[Example]


class Tuned(NamedTuple):
    stages: Stages
    changed: bool  # whether the weights were
    note: str  # a sentence that says how tuning went
    folds: Sequence[Fold] = ()  # with the final weights


def tuned(recipe: Recipe, data: AdaptationData, progress: Callable[[str], None]) -> Tuned:
    stages = recipe(data)
    references: dict[str, list[Keys]] = defaultdict(list)
    for example, words in zip(data.examples, data.target, strict=True):
        if not example.synthetic:
            references[example.source].append(word_keys(words))
    if len(references) < FEWEST_SENTENCES:
        return Tuned(stages, False, f"Not tuned: that takes {FEWEST_SENTENCES} sentences.")

    progress("Building models to tune on")
    folds = _folds(recipe, data)
    systems = [fold.stages[-1] for fold in folds]
    if not systems or any(len(own) != len(stages[-1]) for own in systems):
        return Tuned(stages, False, "Not tuned: the sentences are too much alike to be split.")
    fold_of = {example.source: i for i, fold in enumerate(folds) for example in fold.held_out}
    sources, sentences = [source for source in references if source in fold_of], []
    for source in sources[:: (len(sources) - 1) // MOST_SENTENCES + 1]:
        tokens = folds[fold_of[source]].training.source_side.tokens(source)
        tokens = data.baseline.translate(tokens) if len(stages) > 1 else tokens
        sentences.append(Sentence(tokens, references[source], fold_of[source]))

    weights, before, after = tune(systems, sentences, progress)
    if after <= before:
        return Tuned(stages, False, "Tuning found nothing better on its check sentences.", folds)
    for own in (stages, *(fold.stages for fold in folds)):
        own[-1] = with_weights(own[-1], weights)
    note = f"Tuning raised BLEU on its check sentences from {before:.2f} to {after:.2f}."
    return Tuned(stages, True, note, folds)


def _folds(recipe: Recipe, data: AdaptationData) -> list[Fold]:
    """Build a model without each fold. Synthetic pairs are in no fold, so they train them all."""
    human = np.array([not example.synthetic for example in data.examples])
    numbers = np.full(len(human), -1)
    numbers[human] = _fold_numbers(data.keeping(human).examples)
    if (numbers[human] == 0).all():
        return []

    def fold(number: int) -> Fold:
        training = data.keeping(numbers != number)
        held_out = data.keeping(numbers == number).examples
        return Fold(training, recipe(training), list(held_out))

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(fold, range(numbers.max() + 1)))


def _fold_numbers(examples: Sequence[Example]) -> Ints:
    """Give each example its fold, or -1 for none. Of many examples one fold is enough to tune on,
    and it is made of runs from all through them."""
    if len(examples) <= _FEW:
        return assign_folds(examples, FOLDS)
    step = max(FOLDS, len(examples) // MOST_SENTENCES + 1)
    return np.where(assign_folds(examples, _RUNS * step) % step, -1, 0)
