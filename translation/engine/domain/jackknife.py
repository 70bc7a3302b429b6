"""Tunes a recipe on its own examples. Each is translated by a model that was built without it, or
else the in-domain parts would look perfect and take all the weight."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from translation.engine.arrays import Keys
from translation.engine.decoder.features import with_weights
from translation.engine.domain.materials import Materials
from translation.engine.domain.recipes import Recipe
from translation.engine.folds import assign_folds
from translation.engine.hashing import word_keys
from translation.engine.model import Stages
from translation.engine.tuning.tuner import Sentence, tune

FOLDS = 5
FEWEST_SENTENCES, MOST_SENTENCES = 200, 2000


def tuned(
    recipe: Recipe, materials: Materials, progress: Callable[[str], None]
) -> tuple[Stages, bool, str]:
    """The model, whether its weights were changed, and a sentence that says how tuning went."""
    stages = recipe(materials)
    references: dict[str, list[Keys]] = defaultdict(list)
    for example, words in zip(materials.examples, materials.target, strict=True):
        references[example.source].append(word_keys(words))
    if len(references) < FEWEST_SENTENCES:
        return stages, False, f"Not tuned: that takes {FEWEST_SENTENCES} sentences."

    progress(f"Building {FOLDS} models to tune on")
    folds = assign_folds(materials.examples, FOLDS)
    subsets = [materials.keeping(folds != fold) for fold in range(folds.max() + 1)]
    with ThreadPoolExecutor(2) as pool:
        systems = [own[-1] for own in pool.map(recipe, subsets)]
    if len(systems) < 2 or any(len(own) != len(stages[-1]) for own in systems):
        return stages, False, "Not tuned: the sentences are too much alike to be split."
    fold_of = {
        example.source: fold for example, fold in zip(materials.examples, folds, strict=True)
    }
    sentences = []
    for source in list(references)[:: (len(references) - 1) // MOST_SENTENCES + 1]:
        tokens = subsets[fold_of[source]].source_side.tokens(source)
        tokens = materials.baseline.translate(tokens) if len(stages) > 1 else tokens
        sentences.append(Sentence(tokens, references[source], fold_of[source]))

    weights, before, after = tune(systems, sentences, progress)
    if after <= before:
        return stages, False, "Tuning found nothing better on its check sentences."
    stages[-1] = with_weights(stages[-1], weights)
    return (
        stages,
        True,
        f"Tuning raised BLEU on its check sentences from {before:.2f} to {after:.2f}.",
    )
