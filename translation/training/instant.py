"""The instant update: the promoted version, plus what is trusted and less what is withdrawn.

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
from translation.training.training_set import (
    CAUTIOUS,
    Correction,
    CorrectionId,
    TrainingSet,
    fingerprint,
    synthetic_of,
)
from translation.versions import damage, registry

REHEARSED_SENTENCES = 10
_warm: set[str] = set()  # the folders of the baselines that this process has adapted


def update(run: Run, corrections: Sequence[Correction], deleted: erasure.Deleted) -> str:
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
    fixed = not backend.trainable
    recipe = LAYER if fixed else basis.recipe or CAUTIOUS
    split = held_out.Split(run.system, corrections, layered=recipe == LAYER, baseline=basis.origin)
    training_set = split.training_set(
        recipe,
        lambda correction: correction.trusted or correction.id in checked,
        () if fixed else _synthetic_left(basis),
    )
    wanted, had = {correction.id for correction in training_set.corrections}, set(current.learned)
    ready = [basis, basis.origin, *([current] if current.parent_id == basis.pk else [])]
    whole = (each for each in ready if not each.damage)
    version = next((each for each in whole if _teaches_nothing(training_set, each)), None)
    try:
        if version:
            _switch(run, version)
        else:
            version = _build(run, basis, training_set)
    except Exception:
        # What is withdrawn or damaged goes, even if the rest cannot be learnt.
        if current.damage or not _is_within(current, training_set):
            _switch(run, basis if _is_within(basis, training_set) else basis.origin)
        raise
    finally:
        _forget(run, training_set.corrections)
    if basis.erased:
        own = training_set._replace(
            corrections=[c for c in training_set.corrections if c.id in checked]
        )
        erasure.replace(run, basis, own.with_drafts(run.system) if recipe == LAYER else own)
    split.mark_trained_on()
    _catch_up(run.system, split.training, checked)
    if advice := damage.to_restore(run.system):
        raise DamagedModel(advice)  # so the job stays in the admin's sight, and says what to do
    if backend.warms_up and not basis.outside:
        _rehearse(run, basis.origin, split)
    return (
        f"{version} is up to date. Corrections: {len(wanted):,} learned, {len(wanted - had):,} "
        f"just added, {len(had - wanted):,} just withdrawn, {len(split.training) - len(wanted):,} "
        f"waiting for the periodic run, {len(corrections) - len(split.training):,} held out."
    )


def _synthetic_left(basis: ModelVersion) -> list[Example]:
    """Those that it was checked with, unless they have been deleted since."""
    checked = set(synthetic_of(basis))
    offered = synthesis.examples(basis.system.project) if checked else ()
    return [example for example in offered if example in checked]


def _teaches_nothing(training_set: TrainingSet, version: ModelVersion) -> bool:
    same = version.fingerprint == fingerprint(training_set.corrections) or not (
        training_set.corrections or version.corrections
    )
    return same and (
        training_set.recipe == LAYER or version.synthetic == len(training_set.synthetic)
    )


def _is_within(version: ModelVersion, training_set: TrainingSet) -> bool:
    """Whether all that it has learned is still to be learned, and as it was."""
    learned = set(version.learned)
    still = [correction for correction in training_set.corrections if correction.id in learned]
    return not learned or version.fingerprint == fingerprint(still)


def _catch_up(
    system: System, corrections: Sequence[Correction], cleared: set[CorrectionId]
) -> None:
    """Ask for a periodic run if the last one missed older corrections that have come to count.

    New ones bring a run about by their number, but these would wait for good.
    """
    last = system.jobs.filter(kind=Job.Kind.RETRAIN).order_by("pk").last()
    if last is None or last.state != Job.State.DONE or last.started_at is None:
        return
    tried = cleared.union(system.versions.filter(parent=None).latest("number").learned)
    waiting = (each for each in corrections if not each.trusted and each.id not in tried)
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
    with registry.new_folder(run.system) as folder:
        training_set.learn(baseline, folder, weights_from=None if basis == baseline else basis.path)
        _warm.add(baseline.folder)
        with transaction.atomic():
            version = registry.record(
                run.system,
                folder,
                verdict=ModelVersion.Verdict.INSTANT,
                reason=f"Version {basis.number}, plus trusted and less withdrawn corrections.",
                baseline=baseline,
                parent=basis,
                **training_set.fields(),
            )
            _switch(run, version)
    return version


@transaction.atomic
def _switch(run: Run, version: ModelVersion) -> None:
    """Even if another version was promoted meanwhile: that has asked for the next update."""
    run.system.lock()
    if registry.current(run.system) != version:
        run.log(f"Switching to version {version.number}.")
        registry.make_current(version)


def _rehearse(run: Run, baseline: ModelVersion, split: held_out.Split) -> None:
    """Load the engine and the baseline while nobody waits, by making a model to throw away."""
    if baseline.folder in _warm:
        return
    with suppress(InputError), registry.new_folder(run.system) as folder:
        training_set = split.training_set(CAUTIOUS)
        if not training_set.corrections:
            texts = list(islice(split.uncorrected(), REHEARSED_SENTENCES))
            outputs = run.system.backend.translator(run, baseline.path).outputs(texts)
            for text, output in zip(texts, outputs, strict=True):
                training_set.corrections.append(Correction(0, Example(text, output.text)))
        training_set.learn(baseline, folder)
        shutil.rmtree(folder)
        _warm.add(baseline.folder)
