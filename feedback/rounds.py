"""A round, step by step. Each step is answered once, in order, and then it is locked."""

from enum import Enum, auto

from django.db import transaction
from django.utils import timezone

from feedback import pool, scores
from feedback.models import Flag, Review, Round, Volunteer
from translation import versions
from translation.models import Project

Step = Review.Step
NEXT_STEP: dict[str, Step] = {
    Step.INTELLIGIBILITY: Step.ACCURACY,
    Step.ACCURACY: Step.CORRECTION,
    Step.CORRECTION: Step.DONE,
}


class ExcludedError(Exception):
    """A curator has excluded this volunteer."""


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()  # the same answer again, as from a double click
    LOCKED = auto()  # another answer to a step that already has one
    OUT_OF_TURN = auto()


@transaction.atomic
def start(project: Project, volunteer: Volunteer, size: int) -> Round | None:
    """The volunteer's unfinished round, or a new one, or None if no sentence is left for them."""
    _admitted(volunteer.pk)
    round, created = Round.objects.get_or_create(
        project=project, volunteer=volunteer, finished_at=None, defaults={"size": size}
    )
    if created and pool.claim(round) is None:
        transaction.set_rollback(True)
        return None
    return round


def current_review(round: Round) -> Review | None:
    return round.reviews.select_related("translation", "sentence").filter(finished_at=None).first()


@transaction.atomic
def answer(
    round: Round, review_id: int, step: str, value: int | str, active_seconds: float | None = None
) -> tuple[Outcome, Review]:
    """Store a rating or the correction, if this is the step that the review waits for."""
    author = _admitted(round.volunteer_id)
    review = _locked(round, review_id)
    if review.step != step:
        stored = getattr(review, step)
        if not stored:
            return Outcome.OUT_OF_TURN, review
        return Outcome.REPEATED if stored == value else Outcome.LOCKED, review

    now = timezone.now()
    elapsed = (now - review.step_started_at).total_seconds()
    setattr(review, step, value)
    setattr(review, f"{step}_seconds", elapsed)
    if active_seconds is not None:
        setattr(review, f"{step}_active_seconds", min(active_seconds, elapsed))
    review.step, review.step_started_at = NEXT_STEP[step], now
    if review.step == Step.DONE:
        pool.keep(review)
        scores.add_point(review)
        _move_on(review)
        if author.trusted:
            versions.request_updates(round.project)
    else:
        pool.renew(review)
        review.save()
    return Outcome.STORED, review


@transaction.atomic
def flag(round: Round, review_id: int, reason: str, comment: str) -> bool:
    """Report the sentence and, unless its review is over, put another in its place."""
    _admitted(round.volunteer_id)
    review = _locked(round, review_id)
    _, created = Flag.objects.get_or_create(
        sentence_id=review.sentence_id,
        volunteer_id=review.volunteer_id,
        defaults={"reason": reason, "comment": comment},
    )
    if review.finished_at is None:
        review.step = Step.FLAGGED
        pool.release(review)
        _move_on(review)
    if created and Review.objects.filter(sentence=review.sentence_id, step=Step.DONE).exists():
        versions.request_updates(round.project)
    return created


def _admitted(volunteer_id: int) -> Volunteer:
    """Locked, so that a curator's decision comes wholly before or wholly after what follows."""
    volunteer = Volunteer.objects.select_for_update(no_key=True).get(pk=volunteer_id)
    if volunteer.excluded:
        raise ExcludedError
    return volunteer


def _locked(round: Round, review_id: int) -> Review:
    return round.reviews.select_for_update(no_key=True).get(pk=review_id)


def _move_on(review: Review) -> None:
    """Close the review and claim the next one only now, so that it is from the newest model."""
    review.finished_at = timezone.now()
    review.save()
    round = review.round
    round.corrected = round.reviews.filter(step=Step.DONE).count()
    if round.corrected >= round.size or pool.claim(round) is None:
        round.finished_at = review.finished_at
    round.save(update_fields=["corrected", "finished_at"])
