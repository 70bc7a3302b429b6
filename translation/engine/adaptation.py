"""A model and in-domain text in, an adapted model folder out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from translation.engine import storage
from translation.engine.decoder.features import Feature
from translation.engine.domain.baseline import Baseline
from translation.engine.domain.jackknife import tuned
from translation.engine.domain.materials import Materials, usable_examples
from translation.engine.domain.recipes import BUILDERS, NEEDING_NO_PAIRS, TUNED, materials_for
from translation.engine.errors import InputError
from translation.engine.examples import Example
from translation.engine.json_files import read_json, write_json
from translation.engine.manifest import BASELINE, DOMAIN, FeatureEntry, read_manifest
from translation.engine.model import Stages
from translation.engine.recipe_names import check_recipe
from translation.engine.text.pipeline import NAMES_FILE
from translation.engine.training import Progress, silent

_INPUTS_FILE = "inputs.json"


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
    progress: Progress = silent,
) -> None:
    """If `model` is adapted already, what it was adapted on is used too.

    `tune` tunes a recipe that is not tuned by default. `weights_from` names a model whose tuned
    weights are to be used again, and nothing is tuned.
    """
    check_recipe(recipe)
    with storage.new_folder(out) as folder:
        baseline = open_baseline(model)
        earlier, earlier_source, earlier_target = _earlier_inputs(model)
        known = set(earlier)
        examples = [*earlier, *(example for example in examples if example not in known)]
        progress(f"Learning from {len(examples):,} pairs")
        materials = Materials(
            baseline,
            usable_examples(baseline, examples),
            _joined(earlier_source, source_text),
            _joined(earlier_target, target_text),
        )
        _require_enough(materials, recipe, len(examples))
        if weights_from:
            stages, is_tuned, note = _with_weights_of(weights_from, BUILDERS[recipe](materials))
        elif tune or recipe in TUNED:
            stages, is_tuned, note = tuned(BUILDERS[recipe], materials, progress)
        else:
            stages, is_tuned, note = BUILDERS[recipe](materials), False, "Not tuned."
        progress(note)
        trained_on = baseline.manifest.trained_on | {
            "recipe": recipe,
            "corrections": len(materials.examples),
            "corrections_left_out": len(examples) - len(materials.examples),
            "tuned": is_tuned,
            "tuning": note,
        }
        entries = _save(folder, materials, materials_for(recipe, materials), stages)
        replace(baseline.manifest, stages=entries, trained_on=trained_on).save(folder)


def open_baseline(model: Path) -> Baseline:
    """A worker that adapts again and again keeps its baselines open."""
    read_manifest(model)
    return _open_baseline(model.resolve(), (model / BASELINE).stat().st_ctime_ns)


@lru_cache(maxsize=4)
def _open_baseline(model: Path, changed: int) -> Baseline:
    return Baseline(model)


def _earlier_inputs(model: Path) -> tuple[list[Example], list[str], list[str]]:
    if not (model / DOMAIN).exists():
        return [], [], []
    examples, source_text, target_text = read_json(model / DOMAIN / _INPUTS_FILE, tuple)
    return [Example(*fields) for fields in examples], source_text, target_text


def _joined(earlier: Sequence[str], lines: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(line for line in (*earlier, *lines) if line.strip()))


def _require_enough(materials: Materials, recipe: str, given: int) -> None:
    has_prose = len(materials.prose.words) > 0
    has_text = has_prose or (recipe == "self-training" and materials.source_text)
    if not materials.examples and not (has_text and recipe in NEEDING_NO_PAIRS):
        raise InputError(
            f"None of the {given:,} pairs can be learnt from: each is empty, very long, or "
            f"plainly no translation from {' to '.join(materials.baseline.manifest.langs)}."
        )
    if not has_prose and recipe in {"L2", "L3", "atlas"}:
        raise InputError(f"Recipe {recipe} has no text of enough weight for its language model.")


def _with_weights_of(model: Path, stages: Stages) -> tuple[Stages, bool, str]:
    manifest = read_manifest(model)
    theirs = manifest.stages[-1]
    alike = [(f.name, len(f.weights)) for f in stages[-1]] == [
        (e.name, len(e.weights)) for e in theirs
    ]
    if not (alike and manifest.trained_on.get("tuned")):
        return stages, False, "Not tuned."
    pairs = zip(stages[-1], theirs, strict=True)
    last = [replace(feature, weights=tuple(entry.weights)) for feature, entry in pairs]
    return [*stages[:-1], last], True, "It has the weights of an earlier tuning."


def _save(
    folder: Path, given: Materials, materials: Materials, stages: Stages
) -> list[list[FeatureEntry]]:
    baseline = materials.baseline
    storage.share(baseline.folder, folder / BASELINE)
    materials.casing.save(folder / DOMAIN)
    write_json(folder / DOMAIN / NAMES_FILE, materials.names)
    inputs = given.examples, given.source_text, given.target_text
    write_json(folder / DOMAIN / _INPUTS_FILE, inputs)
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
