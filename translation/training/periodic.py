"""The periodic run: adapt the baseline, check the result, and promote it if it is no worse."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from translation.engine.recipe_names import EBMT, LAYER
from translation.errors import DamagedModel
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, ModelVersion, System
from translation.training import synthesis
from translation.training.held_out import MINIMUM, Split
from translation.training.training_set import CAUTIOUS, Correction, TrainingSet
from translation.training.validation import Check, Verdict, check
from translation.versions import damage, registry


def retrain(run: Run, corrections: Sequence[Correction]) -> str:
    system = run.system
    basis = registry.basis(system)
    if not system.learns():
        return "The system is not to learn from corrections. Its page in the admin changes that."
    if advice := damage.to_restore(system):
        raise DamagedModel(advice)  # what stands in for the baseline must not replace it for good
    baseline, backend = registry.on_trial(system) or basis.origin, system.backend.ready(run)
    layered = not backend.trainable or system.recipe == LAYER
    split = Split(system, corrections, layered=layered, baseline=baseline)
    if layered and split.training:
        to_learn = split.training_set(LAYER).sources()
        if waiting := backend.gather_raw_output(run, baseline, to_learn, split.sources()):
            return f"The service is to translate {waiting:,} sentences first. Then this runs again."
        # Again, since a correction of raw output can judge a layer, and that output is now known.
        split = Split(system, corrections, layered=layered, baseline=baseline)
    training_set = _training_set(system, split, layered)
    if not (training_set.corrections or training_set.synthetic):
        return f"Nothing to learn from: 0 of {len(corrections):,} corrections are not held out."
    taught = f"{len(training_set.corrections):,} of {len(corrections):,} corrections"
    if training_set.synthetic:
        taught += f" and {len(training_set.synthetic):,} synthetic pairs"
    run.log(f"Learning from {taught}, with the {training_set.recipe} recipe.")
    return _try(run, basis, baseline, training_set, split)


def _training_set(system: System, split: Split, layered: bool) -> TrainingSet:
    if layered:
        return split.training_set(LAYER).with_drafts(system)
    if len(split.references()) < MINIMUM:
        return split.training_set(CAUTIOUS)
    return split.training_set(system.recipe, synthetic=synthesis.examples(system.project))


def _try(
    run: Run, basis: ModelVersion, baseline: ModelVersion, training_set: TrainingSet, split: Split
) -> str:
    """Build a candidate, check it, record it, and promote it if it passes."""
    system, on_trial, note = run.system, baseline != basis.origin, ""
    if not (system.backend.trainable or basis.outside or system.recipe in {LAYER, EBMT}):
        note = _adapt_for_export(run, baseline, split.training_set(system.recipe))
    best = _best(basis, training_set)
    rivals, references = _versions_to_match(split, [registry.current(system) or basis, best])
    with training_set.learn(baseline, progress=run.log) as folder:
        if len(references) < MINIMUM:
            result = _too_few(system, training_set.recipe, len(references))
        else:
            result = check(run, folder, rivals, references)
        fields = {"best": None if result.matches(best) else best, **asdict(result)}
        dormant = training_set.lacking(basis)
        with transaction.atomic():
            version = training_set.record(baseline, folder, dormant=dormant, **fields)
            run.log(f"Recorded version {version.number}.")
            unchecked = result.verdict == Verdict.UNCHECKED
            passed = result.verdict == Verdict.NO_WORSE or (unchecked and not on_trial)
            # If an admin chose another version meanwhile, the check was against the wrong one.
            if promote := passed and registry.basis(system) == basis:
                registry.promote(version)
            lifecycle.request(system, Job.Kind.UPDATE)  # for whatever changed during the run
            verdict = f"{version} is {'promoted' if promote else 'not promoted'}."
            if on_trial and not promote:
                verdict += " It has the new baseline, so the old one stays unless you promote it."
            return run.conclude(f"{verdict} {result.reason} {note}".rstrip())


def _versions_to_match(
    split: Split, rivals: Sequence[ModelVersion]
) -> tuple[list[ModelVersion], dict[str, list[str]]]:
    """Choose the versions to match, and sentences to match them on that none of them has learned.

    Where too few are left, a version that has learned some gives way to its baseline.
    """
    references = split.references()
    learned = {rival: split.learned_by(rival) for rival in rivals}
    spoilt = set().union(*learned.values())
    unspoilt = {source: own for source, own in references.items() if source not in spoilt}
    if len(unspoilt) >= MINIMUM:
        return list(learned), unspoilt
    return list(dict.fromkeys(r.origin if learned[r] else r for r in rivals)), references


def _best(basis: ModelVersion, training_set: TrainingSet) -> ModelVersion:
    """Find the best version so far. Matching it keeps losses within noise from adding up.

    One that learned withdrawn corrections may be out of reach, so the baseline stands in for it.
    """
    best = basis.best or basis
    still_count = set(best.learned) <= {correction.id for correction in training_set.corrections}
    return best if still_count and best.folder and not best.damage else basis.origin


def _too_few(system: System, recipe: str, count: int) -> Check:
    own = "" if system.backend.translates_new_text else ", which must have this system's output"
    reason = (
        f"A check takes {MINIMUM} held-out sentences{own}, and the project has {count} to judge "
        f"by, so this version has the {recipe} recipe, unchecked. More come with more corrections, "
        "or from `mtreview import_sentences --held-out`."
    )
    return Check(Verdict.UNCHECKED, reason, count)


def _adapt_for_export(run: Run, baseline: ModelVersion, training_set: TrainingSet) -> str:
    with training_set.learn(baseline, progress=run.log) as folder, transaction.atomic():
        reason = (
            "The system's decoder serves one fixed model. To use this version, run "
            f"`mtreview export_model --model {folder} --out DIR` and start Moses on the result."
        )
        version = training_set.record(baseline, folder, verdict=Verdict.UNCHECKED, reason=reason)
        run.log(f"Recorded version {version.number}.")
    return f"{version} has adapted tables. {reason}"
