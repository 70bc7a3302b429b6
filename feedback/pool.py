"""The shared pool of translations, and volunteers' claims on them.

`Translation.claims` counts reviews that stand or are under way. A review is under way while it
has a `claim_expires_at`. This module is the only writer of both.
"""

import random
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from feedback.models import STANDING, Review, Round
from translation.models import Translation

CLAIM_LASTS = timedelta(hours=1)


def claim(round: Round) -> Review | None:
    """Begin a review of the least-reviewed translation whose source is new to the volunteer."""
    known = Review.objects.filter(volunteer=round.volunteer_id, sentence=OuterRef("sentence"))
    available = Translation.objects.select_for_update(skip_locked=True, no_key=True)
    first = (
        available.filter(
            ~Exists(known),
            project=round.project_id,
            in_pool=True,
            claims__lt=round.project.reviews_wanted,
        )
        .order_by("claims", "-goes_first", "sentence")
        .first()
    )
    if first is None:
        return None
    equals = available.filter(
        sentence=first.sentence_id, claims=first.claims, goes_first=first.goes_first
    )
    translation = _balancing(round, list(equals))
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


def _balancing(round: Round, translations: list[Translation]) -> Translation:
    """The one whose maker this round has had least of, so that a strict rater weighs on all alike.

    Ties are broken at random, so that no order gives the maker away.
    """
    if len(translations) == 1:
        return translations[0]

    def maker(translation: Translation) -> tuple[int, int | None]:
        return translation.system_id, translation.second_round_id and translation.version_id

    had = Counter(map(maker, Translation.objects.filter(reviews__round=round)))
    return min(translations, key=lambda each: (had[maker(each)], random.random()))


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


def recount(reviews: QuerySet[Review]) -> None:
    """Count their translations' claims afresh, after a curator has changed which reviews stand."""
    translations = Translation.objects.filter(pk__in=reviews.values("translation"))
    # Locked first, so that the count below sees every claim that got in before it.
    list(translations.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    holding = Review.objects.filter(
        STANDING | ~Q(claim_expires_at=None), translation=OuterRef("pk")
    )
    claims = holding.values("translation").annotate(count=Count("pk")).values("count")
    translations.update(claims=Coalesce(Subquery(claims), 0))


def _count(review: Review, change: int) -> None:
    Translation.objects.filter(pk=review.translation_id).update(claims=F("claims") + change)
