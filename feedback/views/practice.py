"""The tutorial. It stores nothing: each page carries the answers so far."""

from collections.abc import Mapping

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from feedback import steps
from feedback.accounts import signup
from feedback.models import CheckItem, Review
from feedback.rounds import quality_checks
from feedback.rounds.tutorial import EXERCISES, LANGUAGES
from feedback.steps.correction import CORRECTION, MAX_CORRECTION_CHARACTERS
from translation.engine.text.normalise import normalise

_PROTOCOL = [*steps.SCALES.values(), CORRECTION]
_GRADES = {str(grade): grade for grade in range(1, 6)}


def exercise(request: HttpRequest, number: int = 1) -> HttpResponse:
    if not 1 <= number <= len(EXERCISES):
        raise Http404
    page = context(number, request.POST.dict()) | {"may_sign_up": signup.may_sign_up(request)}
    return render(request, "feedback/tutorial.html", page)


def context(number: int, sent: Mapping[str, str]) -> dict[str, object]:
    exercise = EXERCISES[number - 1]
    review = exercise.as_review()
    answers = {**sent, sent.get("step", ""): sent.get("unchanged", sent.get("answer", ""))}
    verdict, ratings = None, {}
    for scale, (grade, reason) in zip(steps.SCALES, exercise.ratings, strict=True):
        if not (given := _GRADES.get(answers.get(scale, ""))):
            break
        close = abs(given - grade) <= CheckItem.TOLERANCE
        verdict = {"given": given, "grade": grade, "reason": reason, "close": close}
        ratings[scale] = given
        setattr(review, scale, given)
    due = _PROTOCOL[len(ratings)]
    review.step = due.name
    raised = () if due.judges_output else _correct(review, answers)
    return {
        "number": number,
        "count": len(EXERCISES),
        "exercise": exercise,
        "review": review,
        "translation": review.translation,
        "protocol": _PROTOCOL,
        "step": review.step,
        "due": due,
        "source_language": LANGUAGES[0],
        "target_language": LANGUAGES[1],
        "source": exercise.source if due.shows_source else None,
        "ratings": ratings,
        "draft": review.correction or exercise.output,
        "failed_checks": raised,
        "verdict": None if review.correction else verdict,
    }


def _correct(review: Review, answers: Mapping[str, str]) -> tuple[quality_checks.QualityCheck, ...]:
    text = normalise(answers.get(CORRECTION.name, "")[:MAX_CORRECTION_CHARACTERS])
    review.correction = text
    raised = quality_checks.about(review, text) if text else ()
    if text and {check.name for check in raised} <= set(answers.get("asked", "").split()):
        review.step = Review.Step.DONE
    return raised
