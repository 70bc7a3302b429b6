"""Gets deleted corrections off the disk. A model folder holds the text of all that it learned.

Versions that learned one are marked here, and pruning removes them as soon as they do not serve.
"""

from collections.abc import Callable

from django.db import transaction

from translation.jobs.lifecycle import Run
from translation.models import ModelVersion, System
from translation.training.training_set import Lesson
from translation.versions import registry

Deleted = Callable[[set[int]], set[int]]  # picks the corrections that no longer exist, by id


def mark(system: System, counting: set[int], deleted: Deleted) -> None:
    kept = system.versions.filter(erased=False, corrections__gt=0).exclude(folder="")
    learned = {pk: set(ids) - counting for pk, ids in kept.values_list("pk", "learned")}
    gone = deleted(set().union(*learned.values()))
    kept.filter(pk__in=[pk for pk, ids in learned.items() if ids & gone]).update(erased=True)


def replace(run: Run, promoted: ModelVersion, lesson: Lesson) -> None:
    """Promote a copy of a version that has only this lesson, which is what is left of its own."""
    system, baseline = run.system, promoted.origin
    dormant = sorted(registry.cleared(promoted) - {each.id for each in lesson.corrections})
    if not (lesson.corrections or lesson.synthetic):
        with transaction.atomic():
            if _still_chosen(promoted):
                system.versions.filter(pk=baseline.pk).update(dormant=dormant)
                registry.promote(baseline)
        return
    with registry.new_folder(system) as folder:
        lesson.learn(baseline, folder, weights_from=promoted.path)
        with transaction.atomic():
            version = registry.record(
                system,
                folder,
                verdict=ModelVersion.Verdict.UNCHECKED,
                reason=f"Version {promoted.number}, less corrections that have been deleted.",
                baseline=baseline,
                dormant=dormant,
                **lesson.fields(),
            )
            run.log(f"Recorded version {version.number}.")
            if _still_chosen(promoted):
                registry.promote(version)


def _still_chosen(version: ModelVersion) -> bool:
    version.system.lock()
    return registry.chosen(version.system) == version
