"""Adapts a model to in-domain text, and writes the result as a new model folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from translation.engine.adaptation import layer
from translation.engine.adaptation.baseline import Baseline
from translation.engine.adaptation.build_memory import memory_of, thresholds_of, tuned_memory
from translation.engine.adaptation.components import AdaptationData, usable_examples
from translation.engine.adaptation.inputs import Inputs
from translation.engine.adaptation.jackknife import Tuned, tuned
from translation.engine.adaptation.recipes import (
    BUILDERS,
    LEARNING_NOTHING,
    NEEDING_NO_PAIRS,
    TUNED,
    data_for,
)
from translation.engine.decoder.features import Feature
from translation.engine.examples import Example
from translation.engine.memory.hybrid import ALWAYS, Thresholds
from translation.engine.model import Stages
from translation.engine.recipe_names import EBMT, LAYER, check_recipe
from translation.engine.storage import folders
from translation.engine.storage.checksums import verify
from translation.engine.storage.json_files import write_json
from translation.engine.storage.manifest import (
    BASELINE,
    DOMAIN,
    FeatureEntry,
    Manifest,
    read_manifest,
    require_decoder,
)
from translation.engine.text.pipeline import NAMES_FILE
from translation.engine.training.train import Progress, silent
from translation.errors import InputError


def adapt(
    model: Path,
    examples: Sequence[Example],
    out: Path,
    *,
    recipe: str = "auto",
    tune: bool = False,
    weights_from: Path | None = None,
    source_text: Sequence[str] = (),
    target_text: Sequence[str] = (),
    tagged_text: Sequence[str] = (),
    held_out: Sequence[Example] | None = None,
    progress: Progress = silent,
) -> None:
    """Write the adapted model to `out`. What `model` was adapted on before is used too.

    `tune` tunes a recipe that is not tuned by default. `weights_from` names a model whose tuned
    weights and thresholds are to be used again, and nothing is tuned. Given `held_out` examples
    with drafts, a layer keeps only the post-editing rules that measure better on them.
    """
    check_recipe(recipe)
    with folders.new_folder(out) as folder:
        given = Inputs(examples, source_text, target_text, tagged_text)
        inputs = Inputs.of_model(model).followed_by(given)
        progress(f"Learning from {len(inputs.examples):,} pairs")
        verify(model)
        manifest = read_manifest(model / BASELINE)
        folders.share(model / BASELINE, folder / BASELINE)
        if manifest.outside or recipe == LAYER:
            made = _layer(inputs, manifest, folder, weights_from, held_out)
        elif recipe == EBMT:
            made = _lin_ebmt(inputs, open_baseline(model), folder)
        else:
            data = _data(inputs, open_baseline(model), recipe)
            result = _weighted(data, recipe, tune, weights_from, progress)
            made = _decoder(inputs, data, recipe, result, folder, weights_from)
        progress(made.note)
        inputs._replace(examples=_remembered(inputs, made.examples)).save(folder)
        synthetic = sum(example.synthetic for example in made.examples)
        trained_on = manifest.trained_on | {
            "recipe": LAYER if manifest.outside else recipe,
            "corrections": len(made.examples) - synthetic,
            "corrections_left_out": len(inputs.examples) - len(made.examples),
            "synthetic": synthetic,
            "tuned": made.tuned,
            "tuning": made.note,
        }
        replace(manifest, stages=made.stages, trained_on=trained_on).save(folder)


class _Made(NamedTuple):
    examples: Sequence[Example]  # those that it learnt from
    stages: list[list[FeatureEntry]]
    note: str
    tuned: bool = False


def _layer(
    inputs: Inputs,
    manifest: Manifest,
    folder: Path,
    like: Path | None,
    held_out: Sequence[Example] | None,
) -> _Made:
    examples = list(filter(layer.credible, inputs.examples))
    if not examples:
        raise _nothing_to_learn(inputs, manifest)
    note = layer.build(examples, manifest.langs[1], folder, like, held_out)
    return _Made(examples, manifest.stages, note)


def _lin_ebmt(inputs: Inputs, baseline: Baseline, folder: Path) -> _Made:
    examples = _remembered(inputs, usable_examples(baseline, inputs.examples))
    memory = memory_of(baseline, examples, Thresholds(lin_ebmt=ALWAYS))
    if not len(memory.index):
        raise _nothing_to_learn(inputs, baseline.manifest)
    memory.save(folder)
    return _Made(examples, baseline.manifest.stages, "Lin-EBMT translates everything.")


def _data(inputs: Inputs, baseline: Baseline, recipe: str) -> AdaptationData:
    usable = usable_examples(baseline, inputs.examples)
    data = AdaptationData(baseline, usable, *inputs[1:])
    has_prose = len(data.prose.words) > 0
    has_source = recipe == "self-training" and data.source_text
    has_other = has_prose or has_source or _remembered(inputs, usable)
    if not usable and not (has_other and recipe in NEEDING_NO_PAIRS):
        raise _nothing_to_learn(inputs, baseline.manifest)
    if not has_prose and recipe in {"L2", "L3", "atlas", "factored"}:
        raise InputError(f"Recipe {recipe} has no text of enough weight for its language model.")
    return data


def _weighted(
    data: AdaptationData, recipe: str, tune: bool, like: Path | None, progress: Progress
) -> Tuned:
    if like:
        return _with_weights_of(like, BUILDERS[recipe](data))
    if tune or recipe in TUNED:
        return tuned(BUILDERS[recipe], data, progress)
    return Tuned(BUILDERS[recipe](data), False, "Not tuned.")


def _decoder(
    inputs: Inputs,
    data: AdaptationData,
    recipe: str,
    result: Tuned,
    folder: Path,
    like: Path | None,
) -> _Made:
    examples, note = _remembered(inputs, data.examples), result.note
    if recipe not in LEARNING_NOTHING:
        if like:
            memory = memory_of(data.baseline, examples, thresholds_of(like))
        else:
            memory = tuned_memory(data.baseline, examples, result.folds)
        memory.save(folder)
        note += f" {memory.thresholds.described()}" if result.folds else ""
    entries = _save(folder, data_for(recipe, data), result.stages)
    return _Made(data.examples, entries, note, result.changed)


def _remembered(inputs: Inputs, usable: Sequence[Example]) -> list[Example]:
    """Pick the examples for the index: the usable ones, and any that people have vouched for."""
    fit = set(usable)
    return [example for example in inputs.examples if example in fit or example.vouched_for]


def _nothing_to_learn(inputs: Inputs, manifest: Manifest) -> InputError:
    return InputError(
        f"None of the {len(inputs.examples):,} pairs can be learnt from: each is empty, very long, "
        f"or plainly no translation from {' to '.join(manifest.langs)}."
    )


def open_baseline(model: Path) -> Baseline:
    """Open a model's baseline, or reuse it if this process has it open and it is unchanged."""
    require_decoder(model)
    return _open_baseline(model.resolve(), verify(model))


@lru_cache(maxsize=4)
def _open_baseline(model: Path, stamp: int) -> Baseline:
    return Baseline(model)


def _with_weights_of(model: Path, stages: Stages) -> Tuned:
    manifest = read_manifest(model)
    theirs = manifest.stages[-1]
    alike = [(f.name, len(f.weights)) for f in stages[-1]] == [
        (e.name, len(e.weights)) for e in theirs
    ]
    if not (alike and manifest.trained_on.get("tuned")):
        return Tuned(stages, False, "Not tuned.")
    pairs = zip(stages[-1], theirs, strict=True)
    last = [replace(feature, weights=tuple(entry.weights)) for feature, entry in pairs]
    return Tuned([*stages[:-1], last], True, "It has the weights of an earlier tuning.")


def _save(folder: Path, data: AdaptationData, stages: Stages) -> list[list[FeatureEntry]]:
    baseline = data.baseline
    data.casing.save(folder / DOMAIN)
    write_json(folder / DOMAIN / NAMES_FILE, data.names)
    shared = zip(baseline.features, baseline.manifest.stages[0], strict=True)
    places = {id(feature.part): entry.folder for feature, entry in shared}

    def entry(feature: Feature) -> FeatureEntry:
        if feature.part and id(feature.part) not in places:
            places[id(feature.part)] = f"{DOMAIN}/{feature.name}"
            feature.part.save(folder / DOMAIN / feature.name)
        return FeatureEntry(
            feature.kind, feature.name, list(feature.weights), places[id(feature.part)]
        )

    return [[entry(feature) for feature in features] for features in stages]
