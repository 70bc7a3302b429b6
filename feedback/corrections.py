"""Which corrections count. Training and exports take the same ones."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from feedback.models import Flag, Review
from translation.engine.examples import Example
from translation.models import Project, Sentence

_ACTIVE = Q(sentence__status=Sentence.Status.ACTIVE)
_FLAGGED = Q(Exists(Flag.objects.filter(sentence=OuterRef("sentence"), state=Flag.State.OPEN)))


def usable(project: Project) -> QuerySet[Review]:
    return _finished(project).filter(_ACTIVE & ~_FLAGGED)


def left_out(project: Project) -> dict[str, int]:
    """How many corrections are not usable, by reason."""
    counts = _finished(project).aggregate(
        retired=Count("pk", filter=~_ACTIVE), flagged=Count("pk", filter=_ACTIVE & _FLAGGED)
    )
    return {reason: count for reason, count in counts.items() if count}


def examples(project: Project) -> list[Example]:
    rows = usable(project).order_by("pk")
    return [
        Example(source, target, document=document)
        for source, target, document in rows.values_list(
            "sentence__text", "correction", "sentence__document"
        )
    ]


def _finished(project: Project) -> QuerySet[Review]:
    return project.reviews.filter(step=Review.Step.DONE)
