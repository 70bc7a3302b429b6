"""A round, step by step. Each step is answered once, in order, and then it is locked."""

import random
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from feedback import standing, steps
from feedback.assignment import pool
from feedback.corrections import leaderboard
from feedback.models import Flag, Review, Round, Volunteer
from feedback.moderation import consequences, trials
from feedback.rounds import fresh_translations, quality_checks, silent_checks
from feedback.rounds.quality_checks import QualityCheck
from feedback.standing import Standing
from feedback.steps.base import Measured, StepType
from translation.models import Project, Sentence, System, Translation
from translation.models.systems import system_kinds
from translation.projects import changes
from translation.training.held_out import is_independent
from translation.versions import registry

Step = Review.Step
_PROGRESS = ["step", "step_started_at", "claim_expires_at", "finished_at"]


class ExcludedError(Exception):
    """A curator has excluded this volunteer."""


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()  # the same answer again, as from a double click
    LOCKED = auto()  # another answer to a step that already has one
    OUT_OF_TURN = auto()
    RETIRED = auto()  # a curator has taken it out of the pool, and another is in its place
    HELD_BACK = auto()  # not stored until its author has had a second look


class Result(NamedTuple):
    outcome: Outcome
    review: Review
    due: Review | None = None  # the round's open review, where that is known without asking
    failed_checks: tuple[QualityCheck, ...] = ()


UNMEASURED = Measured()


@transaction.atomic
def start(project: Project, volunteer: Volunteer, size: int) -> Round | None:
    """Resume the volunteer's round, or begin one. Returns None if no sentence is left."""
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
    own = Round.objects.filter(pk=round_id, volunteer=volunteer_id)
    return next(iter(own.select_related("project")), None)


def current_review(round: Round) -> Review | None:
    """Return the review that is due, first replacing one that has left the pool."""
    review = _with_texts().filter(round=round, finished_at=None).first()
    if review is None or not _is_taken_out(review):
        return review
    skip(round, review.pk)
    return current_review(round)


def _is_taken_out(review: Review) -> bool:
    """Say whether to abandon a review. A correction is worth having even of withdrawn output."""
    if not steps.due(review).judges_output:
        return review.sentence.status != Sentence.Status.ACTIVE
    return not review.translation.in_pool


def as_shown(review: Review) -> Translation:
    """Return the output for the page. Unknown words are marked only if all systems tell them."""
    shown = review.shown
    outside = Q(kind__in=system_kinds(marks_unknown_words=False))
    if shown.unknown and System.objects.filter(outside, project=review.project_id).exists():
        return Translation(text=shown.text)
    return shown


def answer(
    round: Round,
    review_id: int,
    step: str,
    value: int | str,
    measured: Measured = UNMEASURED,
    asked: Collection[str] = quality_checks.CHECKS,
) -> Result:
    """Store a rating or the correction, if this is the step that the review waits for.

    A correction is held back while it fails a check that its author has not been `asked` about.
    """
    with transaction.atomic():
        author = _admit(round.project_id, round.volunteer_id)
        result = _answer(
            author, _locked(round, review_id), steps.STEPS[step], value, measured, asked
        )
    if result.outcome == Outcome.STORED and result.review.has_correction:
        _follow_stranger(author, round)
    return result


def _follow_stranger(author: Standing, round: Round) -> None:
    """Act on the result of their checks. At a round's end, look for planted words too."""
    if author.vouched_for:
        return
    if trials.outcome(round.project_id, round.volunteer_id) != author.trial:
        consequences.follow(round.project_id, round.volunteer_id)
    elif round.finished_at and author.has_standing:
        registry.request_updates(round.project)


def _answer(
    author: Standing,
    review: Review,
    step: StepType,
    value: int | str,
    measured: Measured,
    asked: Collection[str],
) -> Result:
    if review.finished_at is None and _is_taken_out(review):
        _give_up(author, review, Step.SKIPPED)
        return Result(Outcome.RETIRED, review)
    if review.step != step.name:
        stored = step.answer(review)
        if not stored:
            return Result(Outcome.OUT_OF_TURN, review)
        return Result(Outcome.REPEATED if stored == value else Outcome.LOCKED, review)
    if not step.judges_output:
        raised = quality_checks.about(review, str(value))
        if any(check.name not in asked for check in raised):
            return Result(Outcome.HELD_BACK, review, review, raised)

    fields = _fill_in(review, step, value, measured)
    if author.reads_sources and step.judges_output:
        review.blind = False
        fields.append("blind")
    if review.step == Step.DONE:
        (pool.release if author.failed else pool.keep)(review)
        leaderboard.add_point(review)
    elif review.step != Step.CHECKED:
        pool.renew(review)
        review.save(update_fields=[*fields, *_PROGRESS])
        return Result(Outcome.STORED, review, review)
    if review.has_correction:
        review.independent = is_independent(review.output, review.correction)
        review.passed = None if author.vouched_for else silent_checks.judge(review)
        fields += ["independent", "passed"]
    following = _move_on(author, review, fields)
    if author.trusted and review.has_correction:
        registry.request_updates(review.round.project)
    return Result(Outcome.STORED, review, following)


def _fill_in(review: Review, step: StepType, value: int | str, measured: Measured) -> list[str]:
    """Answer the present step and go to the next. Returns the fields of the answer."""
    now = timezone.now()
    values = step.values(review, value, (now - review.step_started_at).total_seconds(), measured)
    for name, content in values.items():
        setattr(review, name, content)
    left = (each.name for each in steps.of(review, review.round.project) if not each.answer(review))
    review.step = next(left, Step.CHECKED if review.check_item_id else Step.DONE)
    review.step_started_at = now
    return list(values)


@transaction.atomic
def skip(round: Round, review_id: int) -> None:
    """End a review and put another sentence in its place. Any ratings that were given stand."""
    author = _admit(round.project_id, round.volunteer_id)
    _give_up(author, _locked(round, review_id), Step.SKIPPED)


def flag(round: Round, review_id: int, reason: str, comment: str) -> bool:
    """Report the sentence and, unless its review is over, put another in its place."""
    with transaction.atomic():
        author = _admit(round.project_id, round.volunteer_id)
        review = _locked(round, review_id)
        is_blind = review.finished_at is None and not steps.has_shown_source(review)
        if review.kind == Review.Kind.DAMAGED and is_blind:
            _give_up(author, review, Step.SKIPPED)  # all that they have seen is our own damage
            return False
        _, created = Flag.objects.get_or_create(
            sentence_id=review.sentence_id,
            volunteer_id=review.volunteer_id,
            defaults={"reason": reason, "comment": comment},
        )
        _give_up(author, review, Step.FLAGGED)
    if created and author.has_standing:
        consequences.follow(round.project_id)
    return created


def _admit(project_id: int, volunteer_id: int) -> Standing:
    """Take the locks that every step begins with, so that no decision can come between."""
    changes.hold(project_id)
    author = standing.of(project_id, volunteer_id, lock=True)
    if author.excluded:
        raise ExcludedError
    return author


def _locked(round: Round, review_id: int) -> Review:
    reviews = _with_texts().select_for_update(no_key=True, of=["self"])
    review = reviews.get(pk=review_id, round=round.pk)
    review.round = round
    return review


def _give_up(author: Standing, review: Review, ending: Step) -> None:
    if review.finished_at is None:
        review.step = ending
        pool.release(review)
        _move_on(author, review, [])


def _move_on(author: Standing, review: Review, fields: list[str]) -> Review | None:
    """Close the review and claim the next one only now, so that it is from the newest model."""
    review.finished_at = timezone.now()
    review.save(update_fields=[*fields, *_PROGRESS])
    round, following = review.round, None
    round.corrected = round.reviews.filter(step=Step.DONE).count()
    if round.check_after == round.corrected and not round.reviews.exclude(check_item=None).exists():
        following = pool.claim_check(round)
    if following is None and round.corrected < round.size:
        following = pool.claim(round)
        # A second round and the share for agreement need the ratings that these would cost.
        if (
            following
            and not following.translation.quota
            and steps.collects_corrections(round.project)
        ):
            if fresh_translations.is_due(author, round, review):
                fresh_translations.ask_for(following)
            elif silent_checks.is_due(author, review):
                silent_checks.damage(following)
    if following is None:
        round.finished_at = review.finished_at
    round.save(update_fields=["corrected", "finished_at"])
    return following


def _with_texts() -> QuerySet[Review]:
    return Review.objects.select_related("translation", "sentence")
