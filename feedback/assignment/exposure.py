"""Who has been shown which source. Nobody can judge a translation of one of those blind.

Every page that shows a source outside its own review gets it through `reveal`.
"""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from feedback.models import Exposure, Review, Volunteer
from translation.models import Sentence


class OfASentence(Protocol):
    @property
    def sentence(self) -> Sentence: ...


Row = TypeVar("Row", bound=OfASentence)


def is_new_to(volunteer_id: int) -> Q:
    """Select the rows whose `sentence` has a source that the volunteer has not been shown."""
    digest = OuterRef("sentence__digest")
    return ~Q(Exists(Exposure.objects.filter(volunteer=volunteer_id, digest=digest)))


def record(volunteer_id: int, sentences: Iterable[Sentence]) -> None:
    Exposure.objects.bulk_create(
        [Exposure(volunteer_id=volunteer_id, digest=sentence.digest) for sentence in sentences],
        ignore_conflicts=True,
    )


@transaction.atomic
def reveal(volunteer: Volunteer, sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that may be shown, and keep them out of the volunteer's rounds.

    That leaves out what is held out or retired, and what they are in the middle of.
    """
    # The lock that a claim takes too, so that one in another tab comes wholly before or after.
    list(Volunteer.objects.select_for_update(no_key=True).filter(pk=volunteer.pk).values("pk"))
    open_reviews = Review.objects.filter(
        round__in=volunteer.rounds.filter(finished_at=None), finished_at=None
    )
    under_way = set(open_reviews.values_list("sentence__digest", flat=True))
    shown = [
        each
        for each in sentences
        if each.status == Sentence.Status.ACTIVE
        and not each.held_out
        and each.digest not in under_way
    ]
    record(volunteer.pk, shown)
    return shown


def reveal_rows(volunteer: Volunteer, rows: Iterable[Row]) -> list[Row]:
    if not (rows := list(rows)):
        return []  # without waiting for a lock
    shown = set(reveal(volunteer, [row.sentence for row in rows]))
    return [row for row in rows if row.sentence in shown]
