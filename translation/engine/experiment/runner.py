"""Runs an experiment: cross-validates recipes on a model and examples, and writes the report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from translation.engine.examples import Example
from translation.engine.experiment.analysis import analyse, best
from translation.engine.experiment.cross_validation import CrossValidation
from translation.engine.experiment.parts import MAX_FOLDS, Spread
from translation.engine.experiment.report import Report, write_report
from translation.engine.metrics.scores import BLEU
from translation.engine.recipe_names import check_recipe
from translation.engine.registry import engine_of
from translation.engine.storage import folders
from translation.engine.storage.manifest import read_manifest
from translation.engine.training.train import Progress, silent
from translation.errors import InputError


def run_experiment(
    model: Path,
    examples: Sequence[Example],
    out: Path,
    *,
    recipes: Sequence[str],
    folds: int = 10,
    seed: int = 0,
    tune: bool = False,
    progress: Progress = silent,
    spread: Spread | None = None,
) -> None:
    """Write a report to `out` that compares the recipes with B2, or else with the first.

    `spread` has the parts done elsewhere, by `CrossValidation.translate`.
    """
    recipes, described = list(dict.fromkeys(recipes)), engine_of(model).recipes
    for recipe in recipes:
        check_recipe(recipe, described)
    if not recipes or not 2 <= folds <= MAX_FOLDS or seed < 0:
        raise InputError(
            f"An experiment takes a recipe, 2 to {MAX_FOLDS} folds and a seed of 0 or more."
        )
    with folders.new_folder(out) as folder:
        validation = CrossValidation(model, examples, folds, seed, tune)
        usable = validation.learner.examples
        spread = spread or partial(validation.on_threads, progress=progress)
        sentences = validation.sentences
        progress(f"Running {len(recipes)} recipes in {folds} folds of {len(usable):,} pairs")
        testing, training = validation.run(recipes, spread)
        progress("Scoring")
        results = analyse(sentences, testing, training, seed)
        reference = next((result for result in results if result.recipe == "B2"), results[0])

        progress("Drawing the learning curve")
        chosen = validation.curve_sentences

        def bleu(lines: Sequence[str]) -> float:
            return BLEU.score(BLEU.statistics(lines, [sentences.references[i] for i in chosen]))

        points = validation.learning_curve(best(results).recipe, testing, spread)
        curve = [(size, bleu(lines)) for size, lines in points]
        flat = bleu([testing[reference.recipe][i] for i in chosen])
        langs = "–".join(read_manifest(model).langs)
        summary = (
            f"{len(usable):,} {langs} pairs of {len(sentences.sources):,} sentences, in {folds} "
            f"folds with seed {seed}{', every recipe tuned' * tune}. "
            f"Pairs left out as unusable: {len(examples) - len(usable):,}. "
            f"{validation.learner.origin}"
        )
        report = Report(summary, described, sentences, testing, results, reference, curve, flat)
        write_report(report, folder)
