"""A curator's decisions on flags, corrections and volunteers. Each can be undone."""

from collections.abc import Collection
from typing import Any

from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.db.models import F, QuerySet

from feedback.models import (
    HAS_CORRECTION,
    Change,
    CheckItem,
    Effect,
    Flag,
    Participant,
    Review,
    Suggestion,
    Volunteer,
)
from feedback.moderation import consequences
from feedback.steps import LACKS_A_RATING, SCALES
from translation.db import sqlite_log
from translation.imports.importer import BATCH
from translation.models import Experiment, Job, Project, Sentence
from translation.projects import curation

UPHELD = "A flag was upheld."


def uphold(flags: QuerySet[Flag]) -> int:
    """Retire the flagged sentences, which settles their other open flags too."""
    with consequences.changing(_projects(flags, "sentence__project")):
        sentences = _sentences(flags)
        flags.update(state=Flag.State.UPHELD)
        others = Flag.objects.filter(sentence__in=sentences, state=Flag.State.OPEN)
        others.update(state=Flag.State.UPHELD)
        return curation.set_status(sentences, Sentence.Status.RETIRED, UPHELD)


def dismiss(flags: QuerySet[Flag]) -> int:
    """Keep the flagged sentences. One that was retired comes back once no flag on it is upheld."""
    with consequences.changing(_projects(flags, "sentence__project")):
        sentences = _sentences(flags)
        dismissed = flags.exclude(state=Flag.State.DISMISSED).update(state=Flag.State.DISMISSED)
        cleared = sentences.filter(status_reason=UPHELD).exclude(flags__state=Flag.State.UPHELD)
        curation.set_status(cleared, Sentence.Status.ACTIVE)
    return dismissed


def edit(review: Review, text: str) -> None:
    """Put a curator's text in a correction's place, which accepts it. The original is kept."""
    row = Review.objects.filter(HAS_CORRECTION, pk=review.pk)
    with consequences.changing([review.project_id]) as touched:
        if stored := row.first():
            original = stored.original_correction or stored.correction
            row.update(
                correction=text,
                original_correction="" if text == original else original,
                decision=Review.Decision.ACCEPTED,
            )
            touched.authors.add(stored.volunteer_id)
            touched.reviews.append(stored.pk)


def decide(reviews: QuerySet[Review], decision: str, by: Volunteer | None = None) -> int:
    """Accept or reject finished corrections. An empty decision takes back either, and any edit."""
    with consequences.changing(_projects(reviews)) as touched:
        rows = list(reviews.filter(HAS_CORRECTION).values_list("pk", "volunteer"))
        touched.reviews = [pk for pk, _ in rows]
        touched.authors = {author for _, author in rows}
        for start in range(0, len(rows), BATCH):
            batch = Review.objects.filter(pk__in=touched.reviews[start : start + BATCH])
            _log(batch, decision, by)
            batch.update(decision=decision)
            if not decision:
                edited = batch.exclude(original_correction="")
                edited.update(correction=F("original_correction"), original_correction="")
    return len(rows)


def decide_suggestions(
    suggestions: QuerySet[Suggestion], decision: str, by: Volunteer | None = None
) -> int:
    with consequences.changing(_projects(suggestions)):
        _log(suggestions, decision, by)
        return suggestions.update(decision=decision)


def _log(rows: QuerySet[Any], decision: str, by: Volunteer | None) -> None:
    """Put a decision in the History of the rows that it changes."""
    if by:
        changed = list(rows.exclude(decision=decision).select_related(None).only("pk"))
        message = f"{decision.capitalize()}." if decision else "Took the decision back."
        LogEntry.objects.log_actions(by.pk, changed, CHANGE, message)


@transaction.atomic
def make_check_items(reviews: QuerySet[Review]) -> int:
    """Take these reviews' ratings for the right ones."""
    rated = reviews.filter(~LACKS_A_RATING, step=Review.Step.DONE, kind=Review.Kind.ORDINARY)
    for translation, *ratings in rated.order_by("translation", "pk").values_list(
        "translation", *SCALES
    ):
        known = dict(zip(SCALES, ratings, strict=True))
        CheckItem.objects.update_or_create(translation_id=translation, defaults=known)
    return rated.values("translation").distinct().count()


def set_trusted(
    volunteers: QuerySet[Volunteer], trusted: bool, projects: Collection[int] | None = None
) -> int:
    """Trust or distrust these volunteers in some projects, or else on the whole site."""
    return _set(volunteers, projects, trusted=trusted)


def set_excluded(
    volunteers: QuerySet[Volunteer], excluded: bool, projects: Collection[int] | None = None
) -> int:
    """Exclude or readmit volunteers. An excluded one's work is kept, but stops counting."""
    return _set(volunteers, projects, excluded=excluded)


def _set(
    volunteers: QuerySet[Volunteer], projects: Collection[int] | None, **decision: bool
) -> int:
    reach = every_project() if projects is None else projects
    with consequences.changing(reach) as touched:
        # Fixed first, because the query may select by what is about to change.
        people = touched.people = set(volunteers.values_list("pk", flat=True))
        if projects is None:
            Volunteer.objects.filter(pk__in=people).update(**decision)
        if not all(decision.values()):
            Participant.objects.filter(project__in=reach, volunteer__in=people).update(**decision)
        elif projects is not None:
            Participant.objects.bulk_create(
                [
                    Participant(project_id=project, volunteer_id=person, **decision)
                    for project in projects
                    for person in people
                ],
                update_conflicts=True,
                unique_fields=["project", "volunteer"],
                update_fields=list(decision),
            )
        if decision.get("excluded"):
            under_way = Review.objects.filter(volunteer__in=people, finished_at=None)
            under_way.filter(project__in=reach).update(claim_expires_at=None)
    return len(people)


def mute(project: Project, people: Collection[int | None]) -> None:
    """Stop hearing these strangers' votes and flags, until a curator trusts them."""
    unmuted = Participant.objects.filter(project=project, volunteer__in=people, muted=False)
    if unmuted.exists():
        with consequences.changing([project.pk]) as touched:
            touched.people = set(unmuted.values_list("volunteer", flat=True))
            unmuted.update(muted=True)


def erase_work(volunteer: Volunteer) -> None:
    """Delete all that they have done. The models unlearn it, and no copy of it is kept."""
    with consequences.changing(every_project()) as touched:
        # Which frees their places in the pool, while there are still reviews to find those by.
        set_excluded(Volunteer.objects.filter(pk=volunteer.pk), True)
        touched.authors = set(volunteer.votes.values_list("review__volunteer", flat=True))
        for work in (volunteer.votes, volunteer.flags, volunteer.suggestions, volunteer.rounds):
            work.all().delete()
        Change.objects.all().delete()  # other people's effects can quote it, and are traced again
        Effect.objects.update(version=None)
        stopped = Experiment.objects.exclude(job__state__in=Job.ACTIVE).filter(folder="")
        stopped.update(examples=[], baseline=None)  # a retry takes the corrections afresh
        transaction.on_commit(sqlite_log.empty)


def every_project() -> list[int]:
    return list(Project.objects.values_list("pk", flat=True))


def _projects(rows: QuerySet[Any], path: str = "project") -> set[int]:
    return set(rows.order_by().values_list(path, flat=True).distinct())


def _sentences(flags: QuerySet[Flag]) -> QuerySet[Sentence]:
    return Sentence.objects.filter(pk__in=list(flags.values_list("sentence", flat=True)))
