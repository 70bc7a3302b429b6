"""The job that does what is too slow for the results page: TER, and comparing corpora."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from feedback.models import HAS_CORRECTION, Measurement, Review
from feedback.results.significance import OWN_CORRECTION
from translation.analysis.sentence_scores import scores
from translation.domains import corpus_statistics
from translation.jobs import lifecycle
from translation.jobs.lifecycle import Run
from translation.models import Job, Project, Reference
from translation.projects import changes

BATCH = 200
_REFERENCES = Reference.objects.filter(is_correction=False)
_FIELDS = [field.name for field in Measurement._meta.fields if not field.primary_key]


def request(project: Project) -> None:
    """Have the project measured, unless that is already under way."""
    if not project.jobs.filter(kind=Job.Kind.MEASURE, state__in=Job.ACTIVE).exists():
        lifecycle.request(project, Job.Kind.MEASURE)


def unmeasured(project: Project) -> QuerySet[Review]:
    """Return the finished reviews that have no scores, or whose sentence has new references."""
    own = _REFERENCES.filter(sentence=OuterRef("sentence")).values("sentence")
    count = Subquery(own.annotate(count=Count("pk")).values("count"))
    stale = Q(measurement=None) | Q(measurement__references__lt=count)
    return project.reviews.filter(stale, HAS_CORRECTION, kind=Review.Kind.ORDINARY)


def measure(run: Run) -> str:
    project = run.project
    ids = list(unmeasured(project).values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        run.progress(f"Scored {start:,} of {len(ids):,} reviews.")
        _measure(project, Review.objects.filter(pk__in=ids[start : start + BATCH]))
    corpus_statistics.compare(project)
    return f"Scored {len(ids):,} reviews."


def _measure(project: Project, reviews: QuerySet[Review]) -> None:
    references = defaultdict(list)
    for reference in _REFERENCES.filter(sentence__in=reviews.values("sentence")):
        references[reference.sentence_id].append(reference.text)
    made = {}
    rows = reviews.values_list("pk", "sentence", "translation__text", OWN_CORRECTION)
    for pk, sentence, output, correction in rows:
        others = references[sentence]
        against = scores(output, others) if others else (None, None, None)
        values = *scores(output, [correction]), len(others), *against
        made[pk] = Measurement(review_id=pk, **dict(zip(_FIELDS, values, strict=True)))
    with transaction.atomic():
        changes.hold(project.pk)
        present = reviews.values_list("pk", flat=True)  # an author may have deleted theirs
        Measurement.objects.bulk_create(
            [made[pk] for pk in present if pk in made],
            update_conflicts=True,
            unique_fields=["review"],
            update_fields=_FIELDS,
        )
