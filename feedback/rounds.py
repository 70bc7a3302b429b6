"""A round, step by step. Each step is answered once, in order, and then it is locked."""

import random
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from django.db import transaction
from django.db.models import BigAutoField, QuerySet
from django.utils import timezone

from feedback import consequences, doubts, pool, prepared, scores, standing
from feedback.doubts import Doubt
from feedback.models import Flag, Review, Round, Volunteer
from feedback.standing import Standing
from translation import changes, versions
from translation.models import Project

Step = Review.Step
NEXT_STEP: dict[str, Step] = {
    Step.INTELLIGIBILITY: Step.ACCURACY,
    Step.ACCURACY: Step.CORRECTION,
    Step.CORRECTION: Step.DONE,
}
_MOST_ID = BigAutoField.MAX_BIGINT
_PROGRESS = ["step", "step_started_at", "claim_expires_at", "finished_at"]


class ExcludedError(Exception):
    """A curator has excluded this volunteer."""


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()  # the same answer again, as from a double click
    LOCKED = auto()  # another answer to a step that already has one
    OUT_OF_TURN = auto()
    DOUBTED = auto()  # not stored until its author has had a second look


class Measured(NamedTuple):
    """What a browser with JavaScript reports about a step."""

    active_seconds: float | None = None
    uncovered: float | None = None


class Result(NamedTuple):
    outcome: Outcome
    review: Review
    due: Review | None = None  # the round's open review, where that is known without asking
    doubts: tuple[Doubt, ...] = ()


UNMEASURED = Measured()


@transaction.atomic
def start(project: Project, volunteer: Volunteer, size: int) -> Round | None:
    """The volunteer's unfinished round, or a new one, or None if no sentence is left for them."""
    _admit(project.pk, volunteer.pk)
    rounds = project.rounds.filter(volunteer=volunteer)
    if round := rounds.filter(finished_at=None).first():
        return round
    has_checks = pool.check_items(project, volunteer.pk).exists()
    check_after = random.randrange(1, size) if has_checks else None
    round = project.rounds.create(volunteer=volunteer, size=size, check_after=check_after)
    if pool.claim(round) is None:
        transaction.set_rollback(True)
        return None
    return round


def find(volunteer_id: int, round_id: int) -> Round | None:
    return next(iter(_own_round(volunteer_id, round_id)), None) if round_id <= _MOST_ID else None


def current_review(round: Round) -> Review | None:
    return next(iter(_open_review(round.pk)), None)


@transaction.atomic
def answer(
    round: Round,
    review_id: int,
    step: str,
    value: int | str,
    measured: Measured = UNMEASURED,
    asked: Collection[str] = doubts.CHECKS,
) -> Result:
    """Store a rating or the correction, if this is the step that the review waits for.

    A correction is held back while it raises a doubt that its author has not been `asked` about.
    """
    author = _admit(round.project_id, round.volunteer_id)
    review = _locked(round, review_id)
    if review.step != step:
        stored = getattr(review, step)
        if not stored:
            return Result(Outcome.OUT_OF_TURN, review)
        return Result(Outcome.REPEATED if stored == value else Outcome.LOCKED, review)
    if step == Step.CORRECTION:
        raised = doubts.about(review, str(value))
        if any(doubt.name not in asked for doubt in raised):
            return Result(Outcome.DOUBTED, review, review, raised)

    fields = _fill_in(review, value, measured)
    if author.reads_sources and step != Step.CORRECTION:
        review.blind = False
        fields.append("blind")
    if review.step == Step.DONE:
        (pool.release if author.failed else pool.keep)(review)
        scores.add_point(review)
        if author.trusted:
            versions.request_updates(round.project)
    elif review.step != Step.CHECKED:
        pool.renew(review)
        prepared.save(review, [*fields, *_PROGRESS])
        return Result(Outcome.STORED, review, review)
    return Result(Outcome.STORED, review, _move_on(review, fields))


def _fill_in(review: Review, value: int | str, measured: Measured) -> list[str]:
    """Answer the present step and go to the next. Returns the fields of the answer."""
    step, now = review.step, timezone.now()
    elapsed = (now - review.step_started_at).total_seconds()
    fields: dict[str, object] = {step: value, f"{step}_seconds": elapsed}
    if measured.active_seconds is not None:
        fields[f"{step}_active_seconds"] = min(measured.active_seconds, elapsed)
    if measured.uncovered is not None and step != Step.CORRECTION:
        fields[f"{step}_uncovered"] = min(int(measured.uncovered), len(review.translation.unknown))
    for name, content in fields.items():
        setattr(review, name, content)
    checked = step == Step.ACCURACY and review.check_item_id
    review.step, review.step_started_at = Step.CHECKED if checked else NEXT_STEP[step], now
    return list(fields)


@transaction.atomic
def skip(round: Round, review_id: int) -> None:
    """Put another sentence in its place. Any ratings that were given stand."""
    _admit(round.project_id, round.volunteer_id)
    _give_up(_locked(round, review_id), Step.SKIPPED)


def flag(round: Round, review_id: int, reason: str, comment: str) -> bool:
    """Report the sentence and, unless its review is over, put another in its place."""
    with transaction.atomic():
        author = _admit(round.project_id, round.volunteer_id)
        review = _locked(round, review_id)
        _, created = Flag.objects.get_or_create(
            sentence_id=review.sentence_id,
            volunteer_id=review.volunteer_id,
            defaults={"reason": reason, "comment": comment},
        )
        _give_up(review, Step.FLAGGED)
    if created and author.has_standing:
        consequences.follow(round.project_id)
    return created


def _admit(project_id: int, volunteer_id: int) -> Standing:
    """Take the locks that every step begins with, so that no decision can come between."""
    changes.hold(project_id)
    author = standing.locked(project_id, volunteer_id)
    if author.excluded:
        raise ExcludedError
    return author


def _locked(round: Round, review_id: int) -> Review:
    found = _locked_review(round.pk, review_id) if abs(review_id) <= _MOST_ID else []
    if not found:
        raise Review.DoesNotExist
    found[0].round = round
    return found[0]


def _give_up(review: Review, ending: Step) -> None:
    if review.finished_at is None:
        review.step = ending
        pool.release(review)
        _move_on(review, [])


def _move_on(review: Review, fields: list[str]) -> Review | None:
    """Close the review and claim the next one only now, so that it is from the newest model."""
    review.finished_at = timezone.now()
    prepared.save(review, [*fields, *_PROGRESS])
    round, following = review.round, None
    round.corrected = _steps(round.pk).count(Step.DONE)
    if round.check_after == round.corrected and not round.reviews.exclude(check_item=None).exists():
        following = pool.claim_check(round)
    if following is None and round.corrected < round.size:
        following = pool.claim(round)
    if following is None:
        round.finished_at = review.finished_at
    prepared.save(round, ["corrected", "finished_at"])
    return following


@prepared.rows
def _own_round(volunteer_id: int, round_id: int) -> QuerySet[Round]:
    return Round.objects.filter(pk=round_id, volunteer=volunteer_id).select_related("project")


@prepared.rows
def _open_review(round_id: int) -> QuerySet[Review]:
    return _with_texts().filter(round=round_id, finished_at=None)


@prepared.rows
def _locked_review(round_id: int, review_id: int) -> QuerySet[Review]:
    locked = _with_texts().select_for_update(no_key=True, of=["self"])
    return locked.filter(pk=review_id, round=round_id)


@prepared.rows
def _steps(round_id: int) -> QuerySet[Review, str]:
    return Review.objects.filter(round=round_id).values_list("step", flat=True)


def _with_texts() -> QuerySet[Review]:
    return Review.objects.select_related("translation", "sentence")
