"""The shared pool of translations, and volunteers' claims on them.

`Translation.claims` counts reviews that are done or under way. A review is under way while it
has a `claim_expires_at`. This module is the only writer of both.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from feedback.models import Review, Round
from translation.models import Translation

CLAIM_LASTS = timedelta(hours=1)


def claim(round: Round) -> Review | None:
    """Begin a review of the least-reviewed translation whose source is new to the volunteer."""
    known = Review.objects.filter(volunteer=round.volunteer_id, sentence=OuterRef("sentence"))
    translation = (
        Translation.objects.filter(
            ~Exists(known),
            project=round.project_id,
            in_pool=True,
            claims__lt=round.project.reviews_wanted,
        )
        .order_by("claims", "pk")
        .select_for_update(skip_locked=True, no_key=True)
        .first()
    )
    if translation is None:
        return None
    Translation.objects.filter(pk=translation.pk).update(claims=F("claims") + 1, seen=True)
    now = timezone.now()
    return round.reviews.create(
        translation=translation,
        project_id=round.project_id,
        volunteer_id=round.volunteer_id,
        sentence_id=translation.sentence_id,
        step_started_at=now,
        claim_expires_at=now + CLAIM_LASTS,
    )


def renew(review: Review) -> None:
    """Work counts even after its claim has lapsed, so this takes the claim again if need be."""
    if review.claim_expires_at is None:
        _count(review, +1)
    review.claim_expires_at = timezone.now() + CLAIM_LASTS


def keep(review: Review) -> None:
    """Make the claim permanent."""
    renew(review)
    review.claim_expires_at = None


def release(review: Review) -> None:
    if review.claim_expires_at is not None:
        _count(review, -1)
    review.claim_expires_at = None


def release_expired() -> None:
    expired = Review.objects.filter(claim_expires_at__lt=timezone.now())
    for pk in list(expired.values_list("pk", flat=True)):
        with transaction.atomic():
            if review := expired.select_for_update(no_key=True).filter(pk=pk).first():
                release(review)
                review.save(update_fields=["claim_expires_at"])


def _count(review: Review, change: int) -> None:
    Translation.objects.filter(pk=review.translation_id).update(claims=F("claims") + change)
