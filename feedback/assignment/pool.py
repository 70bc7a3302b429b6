"""The shared pool of translations, and volunteers' claims on them.

`Translation.claims` counts reviews that are under way, and those that earn a point unless their
author has failed their trial. A review is under way while it has a `claim_expires_at`. This module
is the only writer of both.
"""

import random
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from feedback import standing, steps
from feedback.assignment import exposure
from feedback.models import CheckItem, Review, Round
from translation.models import Project, Translation, Turn
from translation.projects import changes

CLAIM_LASTS = timedelta(hours=1)
# Has no factor in common with 100, so any share is exact in each hundred sentences, and spread out.
_STRIDE = 61


def claim(round: Round) -> Review | None:
    """Begin a review of the translation whose turn it is, of those with a source new to them."""
    project = round.project
    # A row that is locked is being claimed, so passing it over is right as well as quick.
    free = Translation.objects.select_for_update(skip_locked=True, no_key=True, of=["self"])
    free = free.filter(in_pool=True)
    limit = Turn.FURTHER + project.reviews_wanted
    due = free.filter(exposure.is_new_to(round.volunteer_id), project=project.pk, turn__lt=limit)
    first = due.order_by("turn", "place").values_list("sentence", "turn").first()
    if first is None:
        return None
    sentence_id, turn = first
    outputs = list(free.filter(sentence=sentence_id).select_related("sentence"))
    chosen = _balancing(round, [each for each in outputs if each.turn == turn])
    chosen.quota = _quota(project, chosen)
    Translation.objects.filter(pk=chosen.pk).update(
        claims=F("claims") + 1, seen=True, covered=True, quota=chosen.quota
    )
    if uncovered := [each.pk for each in outputs if each != chosen and not each.covered]:
        Translation.objects.filter(pk__in=uncovered).update(covered=True)
    return _begin(round, chosen)


def claim_check(round: Round) -> Review | None:
    """Begin a review of a check item. It takes none of its translation's places."""
    items = check_items(round.project, round.volunteer_id).select_related("translation__sentence")
    item = items.order_by("?").first()
    return _begin(round, item.translation, item) if item else None


def check_items(project: Project, volunteer_id: int) -> QuerySet[CheckItem]:
    """Return the check items that they can be given. One takes a rating on every scale."""
    if len(steps.scales(project)) < len(steps.SCALES):
        return CheckItem.objects.none()
    # Begins from the few items, which a planner without statistics would not think of.
    own = Translation.objects.filter(
        exposure.is_new_to(volunteer_id), pk=OuterRef("translation"), project=project, in_pool=True
    )
    return CheckItem.objects.filter(Exists(own))


def _begin(round: Round, translation: Translation, check_item: CheckItem | None = None) -> Review:
    exposure.record(round.volunteer_id, [translation.sentence])
    now = timezone.now()
    return Review.objects.create(
        round=round,
        translation=translation,
        project_id=round.project_id,
        volunteer_id=round.volunteer_id,
        sentence=translation.sentence,
        check_item=check_item,
        step=(steps.scales(round.project) if check_item else round.project.protocol)[0],
        step_started_at=now,
        claim_expires_at=None if check_item else now + CLAIM_LASTS,
    )


def _quota(project: Project, translation: Translation) -> int:
    """Say how many raters it gets at once. Those drawn to measure agreement get several."""
    drawn = translation.sentence_id * _STRIDE % 100 < project.agreement_share
    first = translation.turn == Turn.UNCORRECTED
    return project.agreement_raters if drawn and first else translation.quota


def _balancing(round: Round, translations: list[Translation]) -> Translation:
    """Choose the system that this round has had least of, so a strict rater weighs on all.

    Ties are broken at random, so that no order gives the maker away.
    """
    if len(translations) == 1:
        return translations[0]

    def maker(translation: Translation) -> tuple[int, int | None]:
        return translation.system_id, translation.second_round_id and translation.version_id

    had = Counter(map(maker, Translation.objects.filter(reviews__round=round)))
    return min(translations, key=lambda each: (had[maker(each)], random.random()))


def renew(review: Review) -> None:
    """Extend a review's claim. One that has lapsed is taken again, since the work counts."""
    if review.check_item_id:
        return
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
    for pk, project_id in list(expired.values_list("pk", "project")):
        with transaction.atomic():
            changes.hold(project_id)
            if review := expired.select_for_update(no_key=True).filter(pk=pk).first():
                release(review)
                review.save(update_fields=["claim_expires_at"])


def recount(reviews: QuerySet[Review]) -> None:
    """Count their translations' claims afresh. The caller has the project to itself."""
    translations = Translation.objects.filter(pk__in=reviews.values("translation"))
    holds = (standing.earning() & ~standing.failed()) | ~Q(claim_expires_at=None)
    holding = Review.objects.filter(holds, translation=OuterRef("pk"))
    claims = holding.values("translation").annotate(count=Count("pk")).values("count")
    translations.update(claims=Coalesce(Subquery(claims), 0))
    _cover(Translation.objects.filter(sentence__in=reviews.values("sentence")))


def _count(review: Review, change: int) -> None:
    Translation.objects.filter(pk=review.translation_id).update(claims=F("claims") + change)
    _cover(Translation.objects.filter(sentence=review.sentence_id))


def _cover(translations: QuerySet[Translation]) -> None:
    """Update `covered`. Locked rows are skipped, since whoever holds one is about to do so."""
    free = translations.select_for_update(skip_locked=True, no_key=True).values("pk")
    claimed = Translation.objects.filter(sentence=OuterRef("sentence"), claims__gt=0)
    Translation.objects.filter(pk__in=free).update(covered=Exists(claimed))
