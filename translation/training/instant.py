"""The instant update, which adds trusted corrections to a model and removes withdrawn ones.

It works out what should serve from the present state alone, so it does not matter what asked for
it, or how often.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from django.db import transaction

from translation.engine.examples import Example
from translation.engine.recipe_names import LAYER
from translation.errors import DamagedModel, InputError
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, System
from translation.systems import raw_output
from translation.training import erasure, held_out, synthesis
from translation.training.training_set import CAUTIOUS, Correction, TrainingSet, synthetic_of
from translation.versions import damage, registry

WARM_UP_SENTENCES = 10
_warm: set[str] = set()  # the folders of the baselines that this process has adapted


def update(run: Run, corrections: Sequence[Correction], deleted: erasure.Deleted) -> str:
    """Have a version serve that knows just the corrections that are trusted or were checked."""
    erasure.mark(run.system, {correction.id for correction in corrections}, deleted)
    basis = registry.basis(run.system)
    current = registry.current(run.system) or basis
    if not run.system.learns():
        if basis.erased:
            erasure.replace(run, basis, TrainingSet(CAUTIOUS, [], []))
        _switch(run, basis.origin)
        _forget(run, [])
        return "The system is not to learn from corrections, so its baseline serves."

    checked, backend = registry.cleared(basis), run.system.backend.ready(run)
    recipe = (basis.recipe or CAUTIOUS) if backend.trainable else LAYER
    split = held_out.Split(run.system, corrections, layered=recipe == LAYER, baseline=basis.origin)
    synthetic = _synthetic_left(basis) if backend.trainable else []
    training_set = split.training_set(recipe, lambda c: c.trusted or c.id in checked, synthetic)
    wanted, had = {correction.id for correction in training_set.corrections}, set(current.learned)
    version = _serve(run, basis, current, training_set)
    if basis.erased:
        own = training_set.only(checked)
        erasure.replace(run, basis, own.with_drafts(run.system) if recipe == LAYER else own)
    split.mark_trained_on()
    _catch_up(run.system, split.training, basis)
    if advice := damage.to_restore(run.system):
        raise DamagedModel(advice)  # so the job stays in the admin's sight, and says what to do
    if backend.warms_up and not basis.outside:
        _warm_up(run, basis.origin, split)
    return (
        f"{version} is up to date. Corrections: {len(wanted):,} learned, {len(wanted - had):,} "
        f"just added, {len(had - wanted):,} just withdrawn, {len(split.training) - len(wanted):,} "
        f"waiting for the periodic run, {len(corrections) - len(split.training):,} held out."
    )


def _serve(run: Run, basis: ModelVersion, current: ModelVersion, due: TrainingSet) -> ModelVersion:
    """Switch to a version that has learned just what is due, and build one if there is none."""
    ready = [basis, basis.origin, *([current] if current.parent_id == basis.pk else [])]
    version = next((each for each in ready if not each.damage and _has_learned(each, due)), None)
    try:
        return _switch(run, version) if version else _build(run, basis, due)
    except Exception:
        # What is withdrawn or damaged goes, even if the rest cannot be learnt.
        if current.damage or not _is_within(current, due):
            _switch(run, basis if _is_within(basis, due) else basis.origin)
        raise
    finally:
        _forget(run, due.corrections)


def _synthetic_left(basis: ModelVersion) -> list[Example]:
    """List the synthetic pairs that a version was checked with, less those deleted since."""
    checked = set(synthetic_of(basis))
    offered = synthesis.examples(basis.system.project) if checked else ()
    return [example for example in offered if example in checked]


def _has_learned(version: ModelVersion, due: TrainingSet) -> bool:
    neither = not (due.corrections or version.corrections)
    same = neither or version.fingerprint == due.fingerprint()
    return same and (due.recipe == LAYER or version.synthetic == len(due.synthetic))


def _is_within(version: ModelVersion, training_set: TrainingSet) -> bool:
    """Say whether all that a version has learned is in the training set, and unchanged."""
    learned = set(version.learned)
    still = training_set.only(learned)
    return not learned or version.fingerprint == still.fingerprint()


def _catch_up(system: System, usable: Sequence[Correction], basis: ModelVersion) -> None:
    """Ask for a periodic run if the last one missed older corrections that have come to count.

    New ones bring a run about by their number, but these would wait for good.
    """
    last = system.jobs.filter(kind=Job.Kind.RETRAIN).order_by("pk").last()
    if last is None or last.state != Job.State.DONE or last.started_at is None:
        return
    newest = system.versions.filter(parent=None).latest("number")
    tried = registry.cleared(basis).union(newest.learned)
    waiting = (each for each in usable if not each.trusted and each.id not in tried)
    if any(each.at is None or each.at < last.started_at for each in waiting):
        lifecycle.request(system, Job.Kind.RETRAIN)


def _forget(run: Run, counting: Sequence[Correction]) -> None:
    if dropped := raw_output.forget_prompted(run.system, (each.example for each in counting)):
        run.log(f"Dropped {dropped:,} drafts whose prompt had a correction that is withdrawn.")
        lifecycle.request(run.system, Job.Kind.TRANSLATE)


def _build(run: Run, basis: ModelVersion, training_set: TrainingSet) -> ModelVersion:
    baseline = basis.origin
    damage.require_whole(baseline)
    damage.require_whole(basis)
    if training_set.recipe == LAYER:
        run.system.backend.top_up_raw_output(run, baseline, training_set.sources())
        training_set = training_set.with_drafts(run.system)
    with training_set.learn(baseline, weights_from=basis.path if basis.baseline else None) as new:
        _warm.add(baseline.folder)
        reason = f"Version {basis.number}, plus trusted and less withdrawn corrections."
        fields = {"verdict": ModelVersion.Verdict.INSTANT, "reason": reason, "parent": basis}
        with transaction.atomic():
            version = training_set.record(baseline, new, **fields)
            _retrain_if_weights_are_lost(basis, version)
            return _switch(run, version)


def _retrain_if_weights_are_lost(basis: ModelVersion, new: ModelVersion) -> None:
    """Ask for a periodic run, once, when fine-tuned weights go with a withdrawn correction."""
    last = registry.current(basis.system)
    before = last if last and last.parent_id == basis.pk else basis
    if before.trained_on.get("fine_tuned") and not new.trained_on.get("fine_tuned"):
        lifecycle.request(basis.system, Job.Kind.RETRAIN)


@transaction.atomic
def _switch(run: Run, version: ModelVersion) -> ModelVersion:
    """Make a version current. If another was promoted meanwhile, the next update sees to it."""
    run.system.lock()
    if registry.current(run.system) != version:
        run.log(f"Switching to version {version.number}.")
        registry.make_current(version)
    return version


def _warm_up(run: Run, baseline: ModelVersion, split: held_out.Split) -> None:
    """Load the engine and the baseline while nobody waits, by making a model to throw away."""
    if baseline.folder in _warm:
        return
    with suppress(InputError):
        training_set = split.training_set(CAUTIOUS)
        if not training_set.corrections:
            texts = list(islice(split.uncorrected(), WARM_UP_SENTENCES))
            outputs = run.system.backend.translator(run, baseline.path).outputs(texts)
            for text, output in zip(texts, outputs, strict=True):
                training_set.corrections.append(Correction(0, Example(text, output.text)))
        with training_set.learn(baseline) as folder:
            shutil.rmtree(folder)
        _warm.add(baseline.folder)
