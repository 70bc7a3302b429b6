"""When a second round ends, and what it then says.

It ends once none of its translations is waiting for a rating. That does not depend on what the
ratings are, and there is no verdict before, so nobody can end a round when it looks right.
"""

from django.db.models import Avg, Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone

from feedback import steps
from feedback.models import Review
from feedback.results import significance
from feedback.results.significance import Contest, Side
from translation.models import Job, SecondRound, Sentence, Translation
from translation.projects import changes

_ITS_REVIEWS = Review.objects.filter(translation=OuterRef("pk"))


def offered(second_round: SecondRound) -> QuerySet[Translation]:
    return second_round.translations.filter(sentence__status=Sentence.Status.ACTIVE)


def waiting(second_round: SecondRound) -> QuerySet[Translation]:
    """Find those with no rating that counts, less those of a sentence that two people have had.

    Nobody gets a sentence twice, so one skip would otherwise keep two volunteers from the end.
    """
    reviews = Review.objects.filter(
        sentence=OuterRef("sentence"), translation__second_round=second_round
    )
    had = significance.counted(reviews, but_for=["one_rating", "flagged"]).values("sentence")
    twice = had.annotate(people=Count("pk")).filter(people__gte=2)
    return offered(second_round).filter(~Exists(significance.counted(_ITS_REVIEWS)), ~Exists(twice))


def advance() -> None:
    """End the second rounds that are complete, and offer again what got no rating that counts."""
    running = SecondRound.objects.filter(ended_at=None, job__state=Job.State.DONE)
    for second_round in running.select_related("job"):
        unrated = waiting(second_round)
        claimed = Exists(_ITS_REVIEWS.exclude(claim_expires_at=None))
        passed_over = unrated.filter(~claimed, claims__gte=F("quota"))
        if unrated.exists() and not passed_over.exists():
            continue
        with changes.changing([second_round.job.project_id]):
            if not (still := running.filter(pk=second_round.pk)).exists():
                continue
            if unrated.exists():
                passed_over.update(quota=F("claims") + 1)
            else:
                still.update(ended_at=timezone.now())
                second_round.translations.update(quota=0)


def of(second_round: SecondRound) -> list[Contest]:
    """Test the two versions on each scale, if the round has run to its end."""
    if second_round.ended_at is None or second_round.stopped:
        return []
    reviews = significance.counted(
        Review.objects.filter(
            translation__second_round=second_round, finished_at__lte=second_round.ended_at
        )
    )

    def sides(scale: str) -> list[Side]:
        means = reviews.values("translation").annotate(mean=Avg(scale))
        return [
            Side(str(each), [row["mean"] for row in means.filter(translation__version=each)])
            for each in (second_round.old, second_round.new)
        ]

    scales = steps.scales(second_round.job.project)
    return [significance.contest(scale, *sides(scale)) for scale in scales]
