"""The tutorial. It stores nothing: each page carries the answers so far."""

from collections.abc import Mapping

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from feedback.accounts import signup
from feedback.models import CheckItem, Review
from feedback.rounds import forms, quality_checks
from feedback.rounds.tutorial import EXERCISES, LANGUAGES
from feedback.rounds.workflow import NEXT_STEP, Step
from feedback.scales import SCALES
from translation.engine.text.normalise import normalise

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
    verdict = None
    while review.step in SCALES and (given := _GRADES.get(answers.get(review.step, ""))):
        grade, reason = getattr(exercise, review.step)
        close = abs(given - grade) <= CheckItem.TOLERANCE
        verdict = {"given": given, "grade": grade, "reason": reason, "close": close}
        setattr(review, review.step, given)
        review.step = NEXT_STEP[review.step]
    raised = _correct(review, answers) if review.step == Step.CORRECTION else ()
    return {
        "number": number,
        "count": len(EXERCISES),
        "exercise": exercise,
        "review": review,
        "translation": review.translation,
        "step": review.step,
        "source_language": LANGUAGES[0],
        "target_language": LANGUAGES[1],
        "source": None if review.step == Step.INTELLIGIBILITY else exercise.source,
        "scale": SCALES.get(review.step),
        "draft": review.correction or exercise.output,
        "doubts": raised,
        "verdict": None if review.correction else verdict,
    }


def _correct(review: Review, answers: Mapping[str, str]) -> tuple[quality_checks.Doubt, ...]:
    text = normalise(answers.get(Step.CORRECTION, "")[: forms.MAX_CORRECTION_CHARACTERS])
    review.correction = text
    raised = quality_checks.about(review, text) if text else ()
    if text and {doubt.name for doubt in raised} <= set(answers.get("asked", "").split()):
        review.step = Step.DONE
    return raised
