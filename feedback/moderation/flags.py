"""Which flags count, and the sentences that are retired because of them."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, Q

from feedback import standing
from feedback.corrections import selection
from feedback.models import HAS_CORRECTION, Flag, Review, Suggestion, Volunteer
from translation.imports.importer import BATCH
from translation.models import Project, Sentence
from translation.projects import curation

FREE = 5  # flags that anyone may raise before their rate matters
TIMES_THE_OTHERS, LEAST_SHARE, MOST_SHARE = 4, 0.1, 0.5  # of the sentences that they have had


def recount(project: Project) -> None:
    """Work out afresh whose open flags count, and retire or bring back sentences to match."""
    flags = Flag.objects.filter(_in(project))
    counting = Q(state=Flag.State.OPEN, volunteer__in=_heard(project))
    flags.filter(counting, counts=False).update(counts=True)
    flags.filter(~counting, counts=True).update(counts=False)

    tally = flags.filter(counts=True).values("sentence").annotate(number=Count("pk"))
    enough = tally.filter(number__gte=project.flags_to_retire).values_list("sentence", flat=True)
    due = Sentence.objects.filter(~_has_trusted_correction(), pk__in=enough)
    active = due.filter(status=Sentence.Status.ACTIVE).exclude(status_reason=curation.RESTORED)
    retired = project.sentences.filter(
        status=Sentence.Status.RETIRED, status_reason=curation.OVERFLAGGED
    )
    for sentences, status, reason in (
        (active, Sentence.Status.RETIRED, curation.OVERFLAGGED),
        (retired.exclude(pk__in=due), Sentence.Status.ACTIVE, ""),
    ):
        ids = list(sentences.values_list("pk", flat=True))
        for start in range(0, len(ids), BATCH):
            batch = Sentence.objects.filter(pk__in=ids[start : start + BATCH])
            curation.set_status(batch, status, reason)


def _in(project: Project) -> Q:
    """Select a project's flags. It begins from the few flags, not from the many sentences."""
    return Q(Exists(project.sentences.filter(pk=OuterRef("sentence"))))


def _heard(project: Project) -> list[int]:
    """The flaggers with standing, less any who flag far more than the others do."""
    flags = Flag.objects.filter(_in(project))
    people = Volunteer.objects.filter(standing.counts(project.pk, "pk"))
    flaggers = people.filter(pk__in=flags.values("volunteer"))
    unproven = flags.filter(volunteer__in=flaggers).exclude(state=Flag.State.UPHELD)
    raised = Counter(dict(unproven.values_list("volunteer").annotate(Count("pk"))))
    if not raised:
        return []
    points = project.scores.filter(volunteer__in=people).values_list("volunteer", "points")
    had = raised + Counter(dict(points))
    trusted = set(flaggers.filter(standing.trusted(project.pk, "pk")).values_list("pk", flat=True))
    all_raised, all_had = raised.total(), had.total()

    def allowed(person: int) -> float:
        usual = (all_raised - raised[person]) / max(1, all_had - had[person])
        share = min(max(TIMES_THE_OTHERS * usual, LEAST_SHARE), MOST_SHARE)
        return FREE + share * had[person]

    return [each for each, number in raised.items() if each in trusted or number <= allowed(each)]


def _has_trusted_correction() -> Q:
    live = selection.TRUSTED & ~standing.excluded() & ~Q(decision=Review.Decision.REJECTED)
    reviews = Review.objects.filter(live, HAS_CORRECTION, sentence=OuterRef("pk"))
    suggestions = Suggestion.objects.filter(
        live, ~selection.REPLACED, project=OuterRef("project"), source_digest=OuterRef("digest")
    )
    return Q(Exists(reviews)) | Q(Exists(suggestions))
