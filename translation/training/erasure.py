"""Removes deleted corrections from the disk, where model folders hold their text.

Versions that learned one are marked here, and pruning removes them as soon as they do not serve.
"""

from collections.abc import Callable

from django.db import transaction

from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, System
from translation.training.training_set import CorrectionId, TrainingSet
from translation.versions import registry

Deleted = Callable[[set[CorrectionId]], set[CorrectionId]]  # picks those that no longer exist


def mark(system: System, counting: set[CorrectionId], deleted: Deleted) -> None:
    kept = system.versions.filter(erased=False, corrections__gt=0).exclude(folder="")
    learned = {pk: set(ids) - counting for pk, ids in kept.values_list("pk", "learned")}
    gone = deleted(set().union(*learned.values()))
    kept.filter(pk__in=[pk for pk, ids in learned.items() if ids & gone]).update(erased=True)


def replace(run: Run, basis: ModelVersion, training_set: TrainingSet) -> None:
    """Promote a copy of a version that has learned only what is left of its training set."""
    system, baseline = run.system, basis.origin
    dormant = training_set.lacking(basis)
    if not (training_set.corrections or training_set.synthetic):
        with transaction.atomic():
            if _still_promoted(basis):
                system.versions.filter(pk=baseline.pk).update(dormant=dormant)
                registry.promote(baseline)
        return
    verdict = ModelVersion.Verdict.UNCHECKED
    reason = f"Version {basis.number}, less corrections that have been deleted."
    with training_set.learn(baseline, weights_from=basis.path) as folder, transaction.atomic():
        new = training_set.record(baseline, folder, verdict=verdict, reason=reason, dormant=dormant)
        run.log(f"Recorded version {new.number}.")
        if _still_promoted(basis):
            registry.promote(new)


def _still_promoted(version: ModelVersion) -> bool:
    version.system.lock()
    return registry.promoted(version.system) == version
