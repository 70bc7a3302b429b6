"""Reading other people's corrections, and voting on them."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery

from feedback import standing
from feedback.assignment import exposure
from feedback.corrections import selection
from feedback.models import Review, Volunteer, Vote
from feedback.moderation import consequences
from translation.models import Project
from translation.projects import changes

BALLOT = 5
RECENT = 500  # how many of their own sentences are searched for other people's corrections
MOST_CONSIDERED = 10_000


def by_author(project: Project, author: Volunteer) -> QuerySet[Review]:
    return selection.usable(project).filter(volunteer=author).order_by("-finished_at")


def ballot(project: Project, voter: Volunteer, passed: Collection[int] = ()) -> list[Review]:
    """Choose corrections for a voter, of those neither voted on nor `passed` over.

    What the model has from one author alone comes first. Then come sentences that the voter has
    had, as those cost them none, and then the newest.
    """
    others = selection.usable(project).filter(~standing.failed())
    others = others.exclude(volunteer=voter).exclude(votes__voter=voter).exclude(pk__in=passed)
    own = project.reviews.filter(volunteer=voter).exclude(finished_at=None)
    had = own.order_by("-finished_at").values("sentence")[:RECENT]
    ids: list[int] = []
    for first in (project.reviews.exclude(novelty=""), Review.objects.filter(sentence__in=had)):
        # Apart from the other conditions, by whose index SQLite would read all of the reviews.
        chosen = others.filter(pk__in=list(first.values_list("pk", flat=True)[:MOST_CONSIDERED]))
        ids += sorted(chosen.exclude(pk__in=ids).values_list("pk", flat=True))[: BALLOT - len(ids)]
    newest = others.exclude(pk__in=ids).order_by("-finished_at").values_list("pk", flat=True)
    return shown_to(voter, [*ids, *newest[: BALLOT - len(ids)]])


def shown_to(viewer: Volunteer, ids: list[int]) -> list[Review]:
    """These reviews in order, each with its `praise` and the viewer's `own_vote`."""
    own_vote = Vote.objects.filter(review=OuterRef("pk"), voter=viewer).values("value")
    heard = standing.counts(OuterRef("review__project"), "voter")
    praise = Vote.objects.filter(heard, review=OuterRef("pk"), value=1).values("review")
    reviews = (
        Review.objects.select_related("sentence", "translation")
        .annotate(
            own_vote=Subquery(own_vote),
            praise=Subquery(praise.annotate(number=Count("pk")).values("number")),
        )
        .in_bulk(ids)
    )
    return list(exposure.reveal_rows(viewer, (reviews[pk] for pk in ids if pk in reviews)))


def can_vote(voter: Volunteer, review: Review) -> bool:
    """Say whether it is someone else's correction that counts, of a source shown to the voter."""
    votable = selection.usable(review.project).exclude(volunteer=voter)
    shown = votable.filter(~exposure.is_new_to(voter.pk), pk=review.pk)
    return not standing.of(review.project_id, voter.pk).excluded and shown.exists()


def cast(voter: Volunteer, review: Review, value: int) -> bool:
    """Store a vote if it still can be, and say so. 1 is for, -1 against, and 0 takes it back."""
    with transaction.atomic():
        changes.hold(review.project_id)
        status = standing.of(review.project_id, voter.pk, lock=True)
        if status.excluded or not can_vote(voter, review):
            return False
        if value:
            Vote.objects.update_or_create(review=review, voter=voter, defaults={"value": value})
        else:
            review.votes.filter(voter=voter).delete()
        author = standing.of(review.project_id, review.volunteer_id)
    if status.has_standing and (review.novelty or not author.vouched_for):
        consequences.follow(review.project_id, review.volunteer_id)
    return True
